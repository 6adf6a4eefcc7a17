#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "io/text.hpp"
#include "io/times.hpp"
#include "report/evaluation.hpp"
#include "report/json.hpp"
#include "report/text_table.hpp"

namespace sonde::report {
namespace {

using Round = TraceDescription::Round;

double observation_rate(const TraceDescription& description, const Round& round) {
  return static_cast<double>(round.results) /
         static_cast<double>(description.sources * description.targets);
}

double failure_rate(const Round& round) {
  return static_cast<double>(round.failures) / static_cast<double>(round.results);
}

Round total(const TraceDescription& description) {
  Round sum;
  for (const Round& round : description.rounds) {
    sum.results += round.results;
    sum.failures += round.failures;
  }
  return sum;
}

double overall_observation_rate(const TraceDescription& description) {
  return observation_rate(description, total(description)) /
         static_cast<double>(description.rounds.size());
}

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string share_up_to(const std::vector<std::size_t>& durations, std::size_t longest) {
  if (durations.empty()) return "-";
  const auto end = durations.begin() + std::min(longest, durations.size());
  return percent(std::accumulate(durations.begin(), end, 0.0) /
                 std::accumulate(durations.begin(), durations.end(), 0.0));
}

std::vector<std::string> rate_row(const char* name, double overall, std::vector<double> rates) {
  std::ranges::sort(rates);
  return {name, percent(overall), percent(rates.front()), percent(rates[rates.size() / 2]),
          percent(rates.back())};
}

}  // namespace

std::string description_text(const TraceDescription& description) {
  std::vector<double> observed;
  std::vector<double> failed;
  for (const Round& round : description.rounds) {
    observed.push_back(observation_rate(description, round));
    failed.push_back(failure_rate(round));
  }
  const Round all = total(description);
  TextTable rates(
      {{"rate", TextTable::Align::kLeft}, {"overall"}, {"lowest round"}, {"median"}, {"highest"}});
  rates.add_row(
      rate_row("observed, of sources × targets", overall_observation_rate(description), observed));
  rates.add_row(rate_row("failed, of results", failure_rate(all), failed));

  TextTable durations({{"rounds"}, {"ok"}, {"failed"}});
  const std::size_t longest =
      std::max(description.ok_durations.size(), description.failed_durations.size());
  for (std::size_t decade = 1; decade <= longest; decade *= 10) {
    for (const std::size_t length : {decade, 2 * decade, 5 * decade}) {
      if (length > longest) break;
      durations.add_row({io::with_commas(length), share_up_to(description.ok_durations, length),
                         share_up_to(description.failed_durations, length)});
    }
  }
  return fmt::format(
      "{} × {}, with {} seen\n{} in {}, from {} to {}\n\n{}\n"
      "Results whose status goes on for at most this many rounds\n{}",
      io::counted(description.sources, "source"), io::counted(description.targets, "target"),
      io::counted(description.pairs, "pair"), io::counted(all.results, "result"),
      io::counted(description.rounds.size(), "round"),
      io::format_time(description.rounds.front().time),
      io::format_time(description.rounds.back().time), rates.render(), durations.render());
}

std::string description_json(const TraceDescription& description) {
  Json rounds = Json::array();
  for (const Round& round : description.rounds) {
    rounds.push_back({{"time", io::format_time(round.time)},
                      {"results", round.results},
                      {"failures", round.failures},
                      {"observation_rate", observation_rate(description, round)},
                      {"failure_rate", failure_rate(round)}});
  }
  const Round all = total(description);
  return json_line(
      {{"sources", description.sources},
       {"targets", description.targets},
       {"pairs", description.pairs},
       {"results", all.results},
       {"failures", all.failures},
       {"observation_rate", overall_observation_rate(description)},
       {"failure_rate", failure_rate(all)},
       {"durations", {{"ok", description.ok_durations}, {"fail", description.failed_durations}}},
       {"rounds", rounds}});
}

}  // namespace sonde::report
