#include "prometheus/client.hpp"

#include <absl/strings/escaping.h>
#include <simdjson.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <future>
#include <thread>

#include "base/errors.hpp"
#include "io/lines.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"

namespace sonde::prometheus {
namespace {

constexpr Milliseconds kMaxSteps = 10'000;  // the server refuses over 11,000
constexpr std::size_t kFewSamples = 200'000;
constexpr std::size_t kMaxBodyBytes = std::size_t{256} << 20U;

std::string read_secret(const std::string& path) {
  io::LineReader lines(path);
  std::string_view line;
  if (!lines.next(line) || io::trim(line).empty() ||
      io::printable(io::trim(line)) != io::trim(line)) {
    lines.refuse_line(1, "expected the credential on this line");
  }
  return std::string(io::trim(line));
}

std::string seconds(Milliseconds time) {
  return fmt::format("{:.3f}", static_cast<double>(time) / 1000);
}

std::string chunk_path(const Query& query, Milliseconds first, Milliseconds last) {
  if (is_plain_selector(query.expression)) {
    // Releases differ on whether a window includes its left end, so it reaches just past it.
    const std::string window =
        fmt::format("{}[{}ms]", io::trim(query.expression), last - first + 1);
    return fmt::format("/api/v1/query?query={}&time={}", net::url_encoded(window), seconds(last));
  }
  return fmt::format("/api/v1/query_range?query={}&start={}&end={}&step={}ms",
                     net::url_encoded(query.expression), seconds(first), seconds(last), query.step);
}

std::string error_in(const net::HttpReply& reply) {
  simdjson::dom::parser parser;
  std::string_view error;
  return parser.parse(reply.body)["error"].get(error) == simdjson::SUCCESS ? std::string(error)
                                                                           : "";
}

/// Whether a shorter stretch might succeed.
bool was_too_much(const net::HttpReply& reply) {
  if (reply.succeeded()) return false;
  const std::string error = error_in(reply);
  return reply.cut_short || error.find("too many samples") != std::string::npos ||
         error.find("query timed out") != std::string::npos;
}

bool may_pass(const net::HttpReply& reply) {
  if (reply.reason != net::Reason::kNone) return reply.reason != net::Reason::kTls;
  return reply.status == 429 || (reply.status >= 500 && !was_too_much(reply));
}

Sample parse_sample(simdjson::dom::array pair) {
  const double time = pair.at(0).get_double();
  std::string_view text = pair.at(1).get_string();
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::optional<double> value = io::parse_plain_number(text);
  if (!value || std::abs(time) > 1e12) throw simdjson::simdjson_error(simdjson::NUMBER_ERROR);
  return {std::llround(1000 * time), *value};
}

}  // namespace

Client::Client(Server server) : server_(std::move(server)) {
  const std::optional<net::Url> url = net::parse_url(server_.url);
  if (!url) refuse("{} is not an http or https URL", io::quoted(net::without_secrets(server_.url)));
  if (!server_.ca_file.empty() && !std::ifstream(server_.ca_file))
    refuse("cannot read {}", server_.ca_file);
  if (!server_.token_file.empty()) {
    headers_.push_back(fmt::format("Authorization: Bearer {}", read_secret(server_.token_file)));
  }
  if (!server_.basic_auth_file.empty()) {
    const std::string secret = read_secret(server_.basic_auth_file);
    if (secret.find(':') == std::string::npos)
      refuse("{}:1: expected user:password", server_.basic_auth_file);
    headers_.push_back(fmt::format("Authorization: Basic {}", absl::Base64Escape(secret)));
  }
  if (headers_.size() > 1) refuse("give --token-file or --basic-auth-file, not both");
  if (!headers_.empty() && !url->secure && !net::is_loopback(url->server.host)) {
    refuse("credentials are sent only over https, or to a loopback address");
  }
}

void Client::fetch(const Query& query, const Take& take) {
  // A chunk is a count of units: of milliseconds for stored samples, and otherwise of steps.
  const bool is_raw = is_plain_selector(query.expression);
  const Milliseconds unit = is_raw ? 1 : query.step;
  Milliseconds most_units = is_raw ? 7 * 86'400'000 : kMaxSteps;
  Milliseconds units = is_raw ? 600'000 : 100;
  std::future<void> taking;  // of one chunk, while the server works on the next
  for (Milliseconds first = (query.start + unit - 1) / unit * unit; first <= query.end;) {
    units = std::min(units, (query.end - first) / unit + 1);
    const Milliseconds last = first + (units - 1) * unit;
    const net::HttpReply reply = get(chunk_path(query, first, last));
    if (was_too_much(reply) && last - first >= 1000) {
      most_units = units = (units + 1) / 2;
      continue;
    }
    if (!reply.succeeded()) fail(reply);
    std::vector<TimeSeries> chunk = parse(reply.body, first, last);
    first = last + unit;
    std::size_t samples = 0;
    for (const TimeSeries& series : chunk) samples += series.samples.size();
    if (samples < kFewSamples) units = std::min(4 * units, most_units);
    if (taking.valid()) taking.get();
    taking = std::async(std::launch::async, std::cref(take), std::move(chunk), last);
  }
  if (taking.valid()) taking.get();
}

net::HttpReply Client::get(const std::string& path) const {
  constexpr int kRetries = 3;
  for (int retry = 0;; ++retry) {
    net::HttpReply reply = net::fetch({.url = net::join_url(server_.url, path),
                                       .headers = headers_,
                                       .timeout = server_.timeout,
                                       .ca_file = server_.ca_file,
                                       .max_body = kMaxBodyBytes});
    if (retry == kRetries || !may_pass(reply)) return reply;
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::ldexp(server_.first_pause, retry)));
  }
}

void Client::fail(const net::HttpReply& reply) const {
  const std::string error = error_in(reply);
  const std::string message = fmt::format("{}: {}", net::without_secrets(server_.url),
                                          error.empty() ? reply.problem() : error.substr(0, 500));
  if (reply.status == 401 || reply.status == 403) {
    refuse("{}; it wants a valid --token-file or --basic-auth-file", message);
  }
  if (reply.status == 404 || reply.status / 100 == 3) {
    refuse("{}; --url is the address under which /api/v1 lies", message);
  }
  if (reply.status == 400 || reply.status == 422) refuse("{}", message);
  throw std::runtime_error(message);
}

std::vector<TimeSeries> Client::parse(const std::string& body, Milliseconds first,
                                      Milliseconds last) try {
  simdjson::dom::parser parser;
  const simdjson::dom::element reply = parser.parse(body);
  if (simdjson::dom::array warnings; reply["warnings"].get(warnings) == simdjson::SUCCESS) {
    for (const std::string_view warning : warnings) {
      if (std::ranges::count(warnings_, warning) == 0) warnings_.emplace_back(warning);
    }
  }
  std::vector<TimeSeries> chunk;
  for (const simdjson::dom::element result : simdjson::dom::array(reply["data"]["result"])) {
    if (result["histograms"].error() == simdjson::SUCCESS) {
      refuse("the query gives histograms; reduce them to numbers, as histogram_quantile does");
    }
    TimeSeries& series = chunk.emplace_back();
    for (const auto [name, value] : simdjson::dom::object(result["metric"])) {
      series.labels.emplace(name, std::string_view(value));
    }
    for (const simdjson::dom::array pair : simdjson::dom::array(result["values"])) {
      const Sample sample = parse_sample(pair);
      if (sample.time >= first && sample.time <= last) series.samples.push_back(sample);
    }
    if (series.samples.empty()) chunk.pop_back();
  }
  return chunk;
} catch (const simdjson::simdjson_error&) {
  refuse("{}: the reply is not that of Prometheus's query API", net::without_secrets(server_.url));
}

}  // namespace sonde::prometheus
