#include "monitor/config.hpp"

#include <absl/strings/ascii.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/errors.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "monitor/credentials.hpp"
#include "monitor/settings.hpp"

namespace sonde::monitor {
namespace {

probe::Commands read_commands(const Setting& setting) {
  probe::Commands commands;
  for (const auto& [name, line] : setting.entries()) {
    std::vector<std::string>& words = commands[name];
    for (const Setting& word : line.items()) {
      if (word.is_map()) word.refuse("put a placeholder in quotes, as in \"{address}\"");
      words.push_back(word.text());
    }
    if (words.empty() || words[0].find('{') != std::string::npos ||
        (words.size() == 1 && words[0].find(' ') != std::string::npos)) {
      line.refuse("expected a list: a fixed program, then its arguments (there is no shell)");
    }
  }
  return commands;
}

double read_size(const Setting& setting, double fallback) {
  if (!setting) return fallback;
  constexpr std::array<std::pair<std::string_view, double>, 6> kUnits = {
      {{"mb", 1e6}, {"gb", 1e9}, {"tb", 1e12}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}}};
  const std::string text = absl::AsciiStrToLower(setting.text());
  for (const auto& [unit, bytes] : kUnits) {
    if (!text.ends_with(unit)) continue;
    const auto count = io::parse_plain_number(io::trim(text.substr(0, text.size() - unit.size())));
    if (count && *count * bytes >= 10e6 && *count < 1e9) return *count * bytes;
  }
  setting.refuse("expected a size of 10MB or more, such as 500MB or 10GB");
}

void read_listener(const Setting& file, Config& config) {
  const Setting listen = file["listen"];
  if (listen) {
    const auto place = net::parse_host_port(listen.text());
    if (!place || !place->port ||
        (place->host != "localhost" && !net::SocketAddress::of(place->host, 0))) {
      listen.refuse("expected an IP address and a port, such as 127.0.0.1:9470 or \"[::]:9470\"");
    }
    config.listen = *place;
  }
  if (const Setting tls = file["tls"]) {
    tls.allow({"certificate", "key"});
    config.tls = {tls.required("certificate").path(), tls.required("key").path()};
    tls.blame([&] { net::check_tls_files(*config.tls); });
  }
  if (const Setting tokens = file["tokens"]) {
    config.tokens_file = tokens.path();
    tokens.blame([&] { return Tokens(config.tokens_file); });
  }
  if (!net::is_loopback(config.listen.host) && (!config.tls || config.tokens_file.empty())) {
    listen.refuse(
        "an address other than loopback needs tls and tokens; `sonde credentials` makes them");
  }
}

/// The address that Kubernetes gives every pod. It needs no name server.
std::string api_server_of_pod(const Setting& setting) {
  const char* const host = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* const port = std::getenv("KUBERNETES_SERVICE_PORT");
  if (host == nullptr || port == nullptr) setting.refuse("outside a pod, api_server is needed");
  return fmt::format("https://{}:{}", net::HostPort{host, {}}.text(), port);
}

Cluster read_cluster(const Setting& setting, const Config& config) {
  setting.allow({"agents", "audience", "review_every", "api_server", "account_dir"});
  if (setting["agents"] && config.tokens_file.empty()) {
    setting["agents"].refuse("needs tokens at the top level; without them nobody is checked");
  }
  const std::string url =
      setting["api_server"] ? read_url(setting["api_server"]) : api_server_of_pod(setting);
  const std::string folder = setting["account_dir"]
                                 ? setting["account_dir"].path()
                                 : "/var/run/secrets/kubernetes.io/serviceaccount";
  Cluster cluster = setting.blame([&] {
    return Cluster{probe::Remote({url, folder + "/token", folder + "/ca.crt"}),
                   read_text_file(folder + "/namespace"), "", ""};
  });
  std::erase(cluster.own_namespace, '\n');
  cluster.agents_account = setting["agents"].text("");
  cluster.audience = setting["audience"].text("sonde");
  cluster.review_every = setting["review_every"].duration(cluster.review_every);
  return cluster;
}

}  // namespace

bool Selector::picks(const Endpoint& endpoint) const {
  const auto names_it = [&](const std::string& pattern) {
    return pattern == endpoint.name || ::fnmatch(pattern.c_str(), endpoint.name.c_str(), 0) == 0;
  };
  return (names.empty() || std::ranges::any_of(names, names_it)) &&
         std::ranges::includes(endpoint.labels, labels);
}

void check_name(const std::string& name) {
  if (name.empty() || name.size() > 255 || io::printable(name) != name || io::trim(name) != name) {
    refuse("{} cannot be a name: use 1 to 255 printable characters, with no space at either end",
           io::quoted(name));
  }
}

std::string read_url(const Setting& setting) {
  if (!net::parse_url(setting.text())) setting.refuse("expected an http or https URL");
  return setting.text();
}

Config read_config(const std::string& path) {
  const Setting file = Setting::load(path);
  file.allow({"listen", "tls", "tokens", "data_dir", "retention", "alertmanagers", "webhooks",
              "heartbeats", "commands", "kubernetes", "meshes"});
  Config config;
  read_listener(file, config);
  if (const Setting cluster = file["kubernetes"]) config.cluster = read_cluster(cluster, config);
  config.data_dir = file["data_dir"]
                        ? file["data_dir"].path()
                        : (std::filesystem::path(path).parent_path() / "sonde-data").string();
  const Setting retention = file["retention"];
  retention.allow({"age", "size"});
  config.retention.age = retention["age"].duration(config.retention.age);
  config.retention.bytes = read_size(retention["size"], config.retention.bytes);
  for (const Setting& url : file["alertmanagers"].items())
    config.alertmanagers.push_back(read_url(url));
  for (const Setting& url : file["webhooks"].items()) config.webhooks.push_back(read_url(url));
  for (const Setting& url : file["heartbeats"].items()) config.heartbeats.push_back(read_url(url));
  config.commands = read_commands(file["commands"]);
  for (const Setting& item : file.required("meshes").items()) {
    MeshConfig mesh = read_mesh(item, config);
    if (std::ranges::count(config.meshes, mesh.name, &MeshConfig::name) > 0) {
      item.refuse(fmt::format("two meshes are named {}", io::quoted(mesh.name)));
    }
    config.meshes.push_back(std::move(mesh));
  }
  if (config.meshes.empty()) file["meshes"].refuse("expected at least one mesh");
  return config;
}

probe::Commands read_agent_config(const std::string& path) {
  const Setting file = Setting::load(path);
  file.allow({"commands"});
  return read_commands(file["commands"]);
}

}  // namespace sonde::monitor
