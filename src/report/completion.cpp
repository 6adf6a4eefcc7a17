#include "report/completion.hpp"

#include <array>

#include "io/text.hpp"
#include "io/times.hpp"
#include "report/json.hpp"
#include "report/mesh_tables.hpp"
#include "report/text_table.hpp"

namespace sonde::report {
namespace {

const char* kind_name(Fault::Kind kind) {
  constexpr std::array kNames = {"source", "target", "group", "mesh", "pair"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Json pair_json(const Endpoints& endpoints, Pair pair) {
  return {{"source", endpoints.sources[pair.source].name},
          {"target", endpoints.targets[pair.target].name}};
}

Json result_json(const Endpoints& endpoints, const Result& result) {
  Json json = pair_json(endpoints, result.pair);
  json["status"] = result.failed ? "fail" : "ok";
  return json;
}

Json fault_list(std::span<const Fault> faults) {
  Json list = Json::array();
  for (const Fault& fault : faults) {
    list.push_back({{"kind", kind_name(fault.kind)},
                    {"subject", fault.subject},
                    {"probability", fault.probability},
                    {"severity", fault.severity}});
  }
  return list;
}

std::string unterminated(const Json& json) {
  std::string text = json_line(json);
  text.pop_back();
  return text;
}

/// "3 of 9 probes from a failed".
std::string tally(std::span<const Result> probes, std::uint32_t Pair::* end, Pair pair,
                  const std::string& phrase) {
  std::size_t count = 0;
  std::size_t failures = 0;
  for (const Result& probe : probes) {
    if (probe.pair.*end != pair.*end) continue;
    ++count;
    failures += probe.failed ? 1 : 0;
  }
  return fmt::format("{} of {} {} failed", failures, io::counted(count, "probe"), phrase);
}

}  // namespace

void write_completion_json(io::Output& out, Completion& completion, double time) {
  Estimator& estimator = completion.estimator();
  out.print(R"({{"time":"{}",)", io::format_time(time));
  if (Diagnosis* diagnosis = estimator.diagnosis()) {
    out.print(R"("faults":{},)", unterminated(fault_list(diagnosis->faults(0.5F))));
  }
  out.write(R"("estimates":[)");
  const char* separator = "";
  completion.for_each([&](const Estimate& estimate) {
    Json json = pair_json(estimator.endpoints(), estimate.pair);
    json["probed"] = estimate.probed;
    json["probability"] = estimator.gives_probabilities() ? Json(estimate.belief) : Json();
    json["verdict"] = verdict(estimate.belief);
    out.print("{}{}", std::exchange(separator, ","), unterminated(json));
  });
  out.write("]}\n");
}

std::string next_probes_json(const Endpoints& endpoints, std::span<const Pair> pairs) {
  Json list = Json::array();
  for (const Pair pair : pairs) list.push_back(pair_json(endpoints, pair));
  return json_line({{"next", list}});
}

std::string faults_text(std::span<const Fault> faults) {
  if (faults.empty()) return "No source, target or group is likely to be at fault.\n";
  constexpr auto kLeft = TextTable::Align::kLeft;
  TextTable table({{"kind", kLeft}, {"subject", kLeft}, {"at fault"}, {"pairs it breaks"}});
  for (const Fault& fault : faults) {
    table.add_row({kind_name(fault.kind), fault.subject,
                   fmt::format("{:.1f}%", 100 * fault.probability),
                   fmt::format("{:.0f}%", 100 * fault.severity)});
  }
  return table.render();
}

std::string faults_json(std::span<const Fault> faults) {
  return json_line({{"faults", fault_list(faults)}});
}

std::string explanation_text(const Endpoints& endpoints, Pair pair,
                             const Explanation& explanation) {
  const std::string source = io::printable(endpoints.sources[pair.source].name);
  const std::string target = io::printable(endpoints.targets[pair.target].name);
  std::string text =
      fmt::format("{} -> {}: {}, with a {:.1f}% chance of failure.\n", source, target,
                  verdict(explanation.probability), 100 * explanation.probability);
  if (explanation.last_result) {
    text += fmt::format("It {} when last probed, {}.\n",
                        explanation.last_result->failed ? "failed" : "worked",
                        explanation.age == 0 ? "in the last round"
                                             : io::counted(*explanation.age, "round") + " ago");
  } else {
    text += "It has never been probed.\n";
  }
  text += fmt::format("In the last round {}, and {}.\n",
                      tally(explanation.probes, &Pair::source, pair, "from " + source),
                      tally(explanation.probes, &Pair::target, pair, "to " + target));
  return explanation.causes.empty() ? text : text + '\n' + faults_text(explanation.causes);
}

std::string explanation_json(const Endpoints& endpoints, Pair pair,
                             const Explanation& explanation) {
  Json json = pair_json(endpoints, pair);
  json["probability"] = explanation.probability;
  json["age"] = explanation.age ? Json(*explanation.age) : Json();
  json["last_status"] =
      explanation.last_result ? result_json(endpoints, *explanation.last_result)["status"] : Json();
  json["causes"] = fault_list(explanation.causes);
  json["probes"] = Json::array();
  for (const Result& probe : explanation.probes) {
    json["probes"].push_back(result_json(endpoints, probe));
  }
  return json_line(json);
}

}  // namespace sonde::report
