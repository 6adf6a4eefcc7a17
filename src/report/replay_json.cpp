#include <cmath>

#include "io/times.hpp"
#include "report/json.hpp"
#include "report/rates.hpp"
#include "report/replay.hpp"

namespace sonde::report {
namespace {

Json confusion_json(const Confusion& counts) {
  Json json = {{"tp", counts.tp}, {"fp", counts.fp}, {"fn", counts.fn}, {"tn", counts.tn}};
  json["wrong"] = counts.wrong();
  for (const Rate& rate : kRates) json[rate.key] = (counts.*rate.of)();
  if (std::isnan(counts.mcc())) json["mcc"] = 0.0;  // the usual convention, and always a number
  return json;
}

Json delay_json(const FlaggingDelay& delay) {
  return {{"failures", delay.failures}, {"missed", delay.missed}, {"mean_delay", delay.mean()}};
}

Json calibration_json(const Calibration& calibration) {
  Json bins = Json::array();
  for (const auto& bin : calibration.bins) {
    bins.push_back({{"count", bin.count},
                    {"failures", bin.failures},
                    {"expected_failures", bin.expected_failures}});
  }
  return {{"error", calibration.error()},
          {"failed_when_sure", calibration.failed_when_sure()},
          {"bins", bins}};
}

Json run_json(const ReplaySummary& run) {
  Json json = {{"method", run.method},
               {"budget", run.budget.text()},
               {"seed", run.seed},
               {"probes", run.probes}};
  json.update(confusion_json(run.pooled));
  json["seconds"] = run.seconds;
  json["unprobed"] = confusion_json(run.unprobed);
  for (const Rate& rate : kRates) {
    const Spread spread = per_round({&run, 1}, rate);
    json["per_round"][rate.key] = {{"mean", spread.mean}, {"sd", spread.sd}};
  }
  json["longest_unprobed"] = run.longest_unprobed;
  json["lasting"] = delay_json(run.lasting);
  json["lasting_alone"] = delay_json(run.lasting_alone);
  json["changes"] = Json::array();
  for (const double time : run.changes) json["changes"].push_back(io::format_time(time));
  if (run.calibration) json["calibration"] = calibration_json(*run.calibration);
  if (run.audit) {
    json["audit"] = {{"probes", run.audit->probes},
                     {"failures", run.audit->failures},
                     {"wrong", run.audit->wrong},
                     {"wrong_if_repeated", run.audit->wrong_if_repeated},
                     {"squared_error", run.audit->squared_error}};
  }
  return json;
}

}  // namespace

std::string replay_json(const Trace& trace, std::span<const ReplaySummary> runs,
                        std::span<const std::string> notes) {
  Json json = {{"sources", trace.endpoints.sources.size()},
               {"targets", trace.endpoints.targets.size()},
               {"rounds", trace.rounds.size()},
               {"scored_rounds", runs.front().rounds.size()},
               {"notes", notes}};
  for (const ReplaySummary& run : runs) json["results"].push_back(run_json(run));
  return json_line(json);
}

}  // namespace sonde::report
