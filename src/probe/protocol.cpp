#include "probe/protocol.hpp"

#include <cmath>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "net/json.hpp"

namespace sonde::probe {
namespace {

using net::array_at;
using net::flag_at;
using net::Json;
using net::number_at;
using net::text_at;

double in_microseconds(double seconds) { return std::max(0.0, std::round(seconds * 1e6) / 1e6); }

std::uint64_t count_at(const Json& object, const char* key) {
  return static_cast<std::uint64_t>(number_at(object, key));
}

Json write_report(const Report& report) {
  const Outcome& outcome = report.outcome;
  Json json = Json::object();
  json["mesh"] = report.mesh;
  json["target"] = report.target;
  json["status"] = status_word(outcome.reason);
  json["age"] = in_microseconds(report.age);
  if (outcome.latency >= 0) json["latency"] = in_microseconds(outcome.latency);
  if (!outcome.ok()) json["reason"] = name_of(outcome.reason).word;
  if (!outcome.detail.empty()) json["detail"] = outcome.detail;
  return json;
}

Reason read_reason(const Json& json) {
  const std::string status = text_at(json, "status");
  if (status == "ok") return Reason::kNone;
  if (status == "none") return Reason::kLocal;
  if (status != "fail") refuse("the status {} is not ok, fail or none", io::quoted(status));
  // A newer agent may know more reasons.
  const Reason reason = net::reason_named(text_at(json, "reason", "")).value_or(Reason::kFailed);
  return reason == Reason::kNone ? Reason::kFailed : reason;
}

std::vector<Report> read_reports(const Json& json) {
  const Json& results = array_at(json, "results");
  if (results.size() > kMaxReports) refuse("send {} results at a time, or fewer", kMaxReports);
  std::vector<Report> reports;
  for (const Json& result : results) {
    Outcome outcome{read_reason(result),
                    net::without_secrets(text_at(result, "detail", "")).substr(0, kMaxDetailBytes),
                    number_at(result, "latency", -1)};
    reports.push_back({text_at(result, "mesh", ""), text_at(result, "target"), std::move(outcome),
                       number_at(result, "age")});
  }
  return reports;
}

Json write_spec(const Spec& spec) {
  return {{"kind", spec.kind},
          {"timeout", spec.timeout},
          {"max_latency", spec.max_latency},
          {"family", spec.family},
          {"expect", spec.expect},
          {"statuses", spec.statuses},
          {"headers", spec.headers},
          {"ca_file", spec.ca_file},
          {"verify", spec.verify},
          {"query", spec.query},
          {"record", spec.record},
          {"command", spec.command},
          {"warning_is_ok", spec.warning_is_ok}};
}

Spec read_spec(const Json& json) {
  Spec spec{.kind = text_at(json, "kind"),
            .timeout = number_at(json, "timeout"),
            .max_latency = number_at(json, "max_latency", 0),
            .family = static_cast<net::Family>(std::min(2.0, number_at(json, "family", 0))),
            .expect = text_at(json, "expect", ""),
            .ca_file = text_at(json, "ca_file", ""),
            .verify = flag_at(json, "verify", true),
            .query = text_at(json, "query", ""),
            .record = static_cast<net::RecordType>(std::min(2.0, number_at(json, "record", 0))),
            .command = text_at(json, "command", ""),
            .warning_is_ok = flag_at(json, "warning_is_ok", false)};
  for (const Json& status : array_at(json, "statuses")) {
    if (status.is_number_integer()) spec.statuses.push_back(status.get<int>());
  }
  for (const Json& header : array_at(json, "headers")) {
    if (header.is_string()) spec.headers.push_back(header.get<std::string>());
  }
  return spec;
}

}  // namespace

std::string_view status_word(Reason reason) {
  if (reason == Reason::kNone) return "ok";
  return reason == Reason::kLocal ? "none" : "fail";
}

std::string write_call(const Call& call) {
  Json json = {{"source", call.source}, {"session", call.session}, {"oldest", call.oldest},
               {"first", call.first},   {"wait", call.wait},       {"wants_work", call.wants_work}};
  Json& results = json["results"] = Json::array();
  for (const Report& report : call.reports) results.push_back(write_report(report));
  return net::dump_json(json);
}

Call read_call(std::string_view json) {
  const Json call = net::parse_json(json);
  return {text_at(call, "source"),          text_at(call, "session"), count_at(call, "oldest"),
          count_at(call, "first"),          read_reports(call),       number_at(call, "wait", 0),
          flag_at(call, "wants_work", true)};
}

std::string write_answer(const Answer& answer) {
  Json specs = Json::object();
  Json tasks = Json::array();
  for (const Task& task : answer.tasks) {
    if (!specs.contains(task.mesh)) specs[task.mesh] = write_spec(*task.spec);
    Json& json = tasks.emplace_back(Json::object());
    json["mesh"] = task.mesh;
    json["target"] = task.target;
    json["address"] = task.address;
    json["delay"] = in_microseconds(task.delay);
    json["expires"] = in_microseconds(task.expires);
  }
  Json json = {
      {"received", answer.received}, {"stored", answer.stored}, {"interval", answer.interval}};
  json["probes"] = std::move(specs);
  json["tasks"] = std::move(tasks);
  return net::dump_json(json);
}

Answer read_answer(std::string_view json) {
  const Json reply = net::parse_json(json);
  Answer answer{count_at(reply, "received"), count_at(reply, "stored"),
                number_at(reply, "interval")};
  std::map<std::string, std::shared_ptr<const Spec>> specs;
  for (const Json& task : array_at(reply, "tasks")) {
    const std::string mesh = text_at(task, "mesh");
    std::shared_ptr<const Spec>& spec = specs[mesh];
    if (!spec) {
      spec = std::make_shared<Spec>(
          read_spec(net::object_at(net::object_at(reply, "probes"), mesh.c_str())));
    }
    answer.tasks.push_back({mesh, spec, text_at(task, "target"), text_at(task, "address"),
                            number_at(task, "delay"), number_at(task, "expires")});
  }
  return answer;
}

Posting read_posting(std::string_view json) {
  const Json body = net::parse_json(json);
  Posting posting{text_at(body, "source"), read_reports(body), {}};
  for (const Json& result : array_at(body, "results")) posting.ids.push_back(text_at(result, "id"));
  return posting;
}

}  // namespace sonde::probe
