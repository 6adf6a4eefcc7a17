#include "probe/remote.hpp"

#include <fstream>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "net/json.hpp"

namespace sonde::probe {
namespace {

std::string read_token(const std::string& path) {
  std::string token;
  std::ifstream(path) >> token;
  return token;
}

}  // namespace

Remote::Remote(RemoteOptions options) : options_(std::move(options)) {
  const std::optional<net::Url> url = net::parse_url(options_.url);
  if (!url)
    refuse("{} is not an http or https URL", io::quoted(net::without_secrets(options_.url)));
  if (!options_.ca_file.empty() && !std::ifstream(options_.ca_file)) {
    refuse("cannot read {}", options_.ca_file);
  }
  if (options_.token_file.empty()) return;
  if (read_token(options_.token_file).empty()) {
    refuse("cannot read a token from {}", options_.token_file);
  }
  if (!url->secure && !net::is_loopback(url->server.host)) {
    refuse("a token is sent only over https, or to a loopback address");
  }
}

net::HttpRequest Remote::request(std::string_view path, std::string json) const {
  net::HttpRequest request{.url = net::join_url(options_.url, path),
                           .json = std::move(json),
                           .ca_file = options_.ca_file};
  if (!options_.token_file.empty()) {
    request.headers.push_back("Authorization: Bearer " + read_token(options_.token_file));
  }
  return request;
}

std::string Remote::problem(const net::HttpReply& reply) const {
  const net::Json body =
      reply.body.size() < 4096 ? net::Json::parse(reply.body, nullptr, false) : net::Json();
  const char* const key = body.contains("error") ? "error" : "message";  // Sonde's, or Kubernetes'
  const bool explained = body.contains(key) && body[key].is_string();
  return fmt::format("{}: {}", net::without_secrets(options_.url),
                     explained ? body[key].get<std::string>() : reply.problem());
}

}  // namespace sonde::probe
