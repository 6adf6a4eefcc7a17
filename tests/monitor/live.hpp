#pragma once

// The real binary, serving on loopback.

#include <fmt/core.h>

#include <optional>
#include <string>
#include <vector>

#include "net/http_client.hpp"
#include "net/json.hpp"
#include "support/files.hpp"
#include "support/network.hpp"
#include "support/program.hpp"

namespace sonde::test {

class LiveServer {
 public:
  const std::string address = free_address();
  const std::string config_path = scratch_path(address + ".yml");
  const std::string data_dir = scratch_path(address + "-data");

  /// `yaml` is the configuration but for `listen` and `data_dir`. A folder of credentials turns on
  /// TLS and tokens.
  explicit LiveServer(const std::string& yaml, std::string credentials = "")
      : credentials_(std::move(credentials)) {
    configure(yaml);
    start();
  }

  void configure(const std::string& yaml) const {
    const std::string secure = fmt::format(
        "tls: {{certificate: {0}/server.crt, key: {0}/server.key}}\ntokens: {0}/tokens\n",
        credentials_);
    write_file(address + ".yml", fmt::format("listen: '{}'\ndata_dir: '{}'\n{}{}", address,
                                             data_dir, credentials_.empty() ? "" : secure, yaml));
  }

  void start() {
    process_.emplace(std::vector<std::string>{sonde_binary(), "serve", config_path});
    if (!eventually([&] { return call("/-/healthy").succeeded(); }))
      throw std::runtime_error(process_->output());
  }

  Daemon& process() { return *process_; }
  std::string url() const {
    return fmt::format("{}://{}", credentials_.empty() ? "http" : "https", address);
  }

  /// `token` names a file among the credentials, such as "read"; "" sends none.
  net::HttpReply call(const std::string& path, const std::string& json = "",
                      const std::string& token = "admin",
                      std::vector<std::string> headers = {}) const {
    if (!credentials_.empty() && !token.empty()) {
      headers.push_back("Authorization: Bearer " + read_file(token_file(token)).substr(0, 64));
    }
    return net::fetch({.url = url() + path,
                       .headers = headers,
                       .json = json,
                       .timeout = 30,
                       .ca_file = credentials_.empty() ? "" : credentials_ + "/server.crt"});
  }

  net::Json get(const std::string& path) const { return net::parse_json(call(path).body); }
  std::string token_file(const std::string& token) const {
    return fmt::format("{}/{}.token", credentials_, token);
  }

  /// A value in the first mesh's status, such as "/last_round/verdicts/ok"; -1 if there is none.
  double status(const char* pointer) const {
    return get("/api/v1/status").at("meshes").at(0).value(net::Json::json_pointer(pointer), -1.0);
  }

  bool await_rounds(int count) const {
    const double goal = status("/rounds") + count;
    return eventually([&] { return status("/rounds") >= goal; });
  }

  /// A command line that talks to this server.
  std::vector<std::string> command(std::vector<std::string> words,
                                   const std::string& token = "admin") const {
    words.insert(words.begin(), sonde_binary());
    words.insert(words.end(), {"--server", url()});
    if (!credentials_.empty()) {
      words.insert(words.end(),
                   {"--ca-file", credentials_ + "/server.crt", "--token-file", token_file(token)});
    }
    return words;
  }

 private:
  std::string credentials_;
  std::optional<Daemon> process_;
};

/// A configuration with one mesh, "m", of HTTP probes in rounds of half a second.
inline std::string web_mesh(const std::string& sources, const std::string& targets,
                            const std::string& more = "") {
  return fmt::format(
      "meshes:\n  - name: m\n    round: 500ms\n    probe: {{kind: http, timeout: 400ms}}\n"
      "    sources: [{}]\n    targets: [{}]\n{}\n",
      sources, targets, more);
}

/// Targets t0, t1... at the paths /t0, /t1... of one web server.
inline std::string web_targets(const WebServer& web, int count) {
  std::string list;
  for (int at = 0; at < count; ++at)
    list += fmt::format("{{name: t{0}, address: '{1}/t{0}'}}, ", at, web.url());
  return list;
}

}  // namespace sonde::test
