#include "monitor/client.hpp"

#include "base/errors.hpp"
#include "io/text.hpp"
#include "net/json_text.hpp"

namespace sonde::monitor {
namespace {

std::string ask(const probe::RemoteOptions& server, const std::string& path,
                const std::string& json = "") {
  const probe::Remote remote(server);
  net::HttpRequest request = remote.request(path, json);
  if (!json.empty()) request.timeout = 90;  // the server holds it until the probe ends
  const net::HttpReply reply = net::fetch(request);
  if (reply.succeeded()) return reply.body;
  const std::string problem = io::printable(remote.problem(reply));
  if (reply.status / 100 == 4) throw InputError(problem);
  throw std::runtime_error(problem);
}

}  // namespace

std::string ask_status(const probe::RemoteOptions& server) { return ask(server, "/api/v1/status"); }

std::string ask_explanation(const probe::RemoteOptions& server, const PairQuery& pair) {
  return ask(server,
             fmt::format("/api/v1/explain?mesh={}&source={}&target={}", net::url_encoded(pair.mesh),
                         net::url_encoded(pair.source), net::url_encoded(pair.target)));
}

std::string ask_probe(const probe::RemoteOptions& server, const PairQuery& pair) {
  return ask(server, "/api/v1/probe",
             fmt::format(R"({{"mesh":{},"source":{},"target":{}}})", net::json_string(pair.mesh),
                         net::json_string(pair.source), net::json_string(pair.target)));
}

}  // namespace sonde::monitor
