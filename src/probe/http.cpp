#include <algorithm>

#include "io/text.hpp"
#include "probe/kinds.hpp"

namespace sonde::probe {
namespace {

constexpr std::size_t kMaxBodyBytes = 1U << 20U;

Outcome judge(const net::HttpReply& reply, const std::vector<int>& statuses,
              const std::string& expect) {
  if (reply.reason != Reason::kNone) return {reply.reason, reply.error};
  const bool wanted = statuses.empty() ? reply.status >= 200 && reply.status < 400
                                       : std::ranges::count(statuses, reply.status) > 0;
  if (!wanted) return {Reason::kStatus, "HTTP status " + std::to_string(reply.status)};
  if (reply.body.find(expect) == std::string::npos) {
    return {Reason::kContent, "the body lacks " + io::quoted(expect)};
  }
  return {};
}

}  // namespace

net::Pending start_http(Context& context, const Job& job, Done done) {
  const Spec& spec = job.spec;
  const bool has_scheme = job.address.find("://") != std::string::npos;
  net::HttpRequest request{
      .url = has_scheme ? job.address : "http://" + net::parse_host_port(job.address)->text(),
      .headers = spec.headers,
      .timeout = spec.timeout,
      .ca_file = spec.ca_file,
      .verify = spec.verify,
      .family = spec.family,
      .fresh_connection = true,  // a kept connection would hide a host that accepts no new ones
      .max_body = kMaxBodyBytes};
  request.headers.push_back("Sonde-Source: " + net::url_encoded(job.source));
  return context.http.send(std::move(request), [done = std::move(done), statuses = spec.statuses,
                                                expect = spec.expect](const net::HttpReply& reply) {
    done(judge(reply, statuses, expect));
  });
}

}  // namespace sonde::probe
