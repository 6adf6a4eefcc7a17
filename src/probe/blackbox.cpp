#include <fmt/core.h>

#include "io/numbers.hpp"
#include "probe/kinds.hpp"

namespace sonde::probe {
namespace {

/// The exporter takes this off the time that it is given.
constexpr double kExporterMargin = 0.5;

std::optional<double> sample(std::string_view page, std::string_view metric) {
  const std::string start = fmt::format("\n{} ", metric);
  const std::size_t at = page.find(start);
  if (at == std::string_view::npos) return std::nullopt;
  page.remove_prefix(at + start.size());
  return io::parse_plain_number(page.substr(0, page.find_first_of(" \r\n")));
}

}  // namespace

Outcome judge_blackbox(const net::HttpReply& reply, double timeout) {
  if (!reply.succeeded()) return {Reason::kLocal, "blackbox_exporter: " + reply.problem()};
  const std::string page = fmt::format("\n{}", reply.body);
  const std::optional<double> success = sample(page, "probe_success");
  if (!success) return {Reason::kLocal, "the exporter's reply has no probe_success"};
  const double latency = sample(page, "probe_duration_seconds").value_or(-1);
  if (*success == 1) return {Reason::kNone, "", latency};
  if (sample(page, "probe_ip_protocol") == 0) return {Reason::kDns, "", latency};
  if (sample(page, "probe_failed_due_to_regex") == 1) return {Reason::kContent, "", latency};
  if (const double status = sample(page, "probe_http_status_code").value_or(0); status >= 300) {
    return {Reason::kStatus, fmt::format("HTTP status {:.0f}", status), latency};
  }
  return {latency >= 0.95 * timeout ? Reason::kTimeout : Reason::kFailed, "", latency};
}

net::Pending start_blackbox(Context& context, const Job& job, Done done) {
  const double timeout = job.spec.timeout;
  const std::string path =
      fmt::format("/probe?module={}&target={}", net::url_encoded(job.spec.module),
                  net::url_encoded(job.address));
  return context.http.send({.url = net::join_url(job.spec.exporter, path),
                            .headers = {fmt::format("X-Prometheus-Scrape-Timeout-Seconds: {}",
                                                    timeout + kExporterMargin)},
                            .timeout = timeout + 2 * kExporterMargin,
                            .max_body = 1U << 20U},
                           [done = std::move(done), timeout](const net::HttpReply& reply) {
                             done(judge_blackbox(reply, timeout));
                           });
}

}  // namespace sonde::probe
