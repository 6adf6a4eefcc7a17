#include "monitor/outage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/text.hpp"

namespace sonde::monitor {
namespace {

constexpr double kNearlyAll = 0.8;
/// A round with this share of successes has witnesses enough to say what else is failing.
constexpr double kWorkingShare = 0.3;
/// A suspicion that no such round has ended in this many is proof.
constexpr double kLongestDoubt = 3;

/// Of the endpoints probed lately, those whose last probe failed.
struct Failing {
  Failing(std::span<const Record> records, const Situation& mesh) {
    for (const Record& record : records) {
      if (mesh.is_stale(record.last_round)) continue;
      ++probed;
      if (record.failing_since > 0) since.push_back(record.failing_since);
    }
    std::ranges::sort(since);
  }

  double share() const { return static_cast<double>(since.size()) / std::max(probed, 1); }

  int probed = 0;
  std::vector<double> since;
};

}  // namespace

Finding Outage::judge(const Situation& mesh, const Evidence& evidence, bool ends_round) {
  const Failing sources(evidence.records(kSources), mesh);
  const Failing targets(evidence.records(kTargets), mesh);
  const double share = std::min(sources.share(), targets.share());
  const Tally round = evidence.round_tally();
  const double results = round.failures + round.successes;
  const bool round_fails = round.failures >= 2 && round.failures >= kNearlyAll * results;
  // Under a small budget, the round's results show it long before most endpoints have been probed.
  const bool is_down = (share >= kNearlyAll || round_fails) &&
                       targets.since.size() >= std::clamp(mesh.roster.target_count() / 2, 2U, 20U);
  const double position = static_cast<double>(mesh.round.number) +
                          (ends_round ? 1 : (mesh.now.wall - mesh.round.start) / mesh.round.length);
  if (is_down && !suspected_from_) {
    suspected_from_ = position;
    since_ = targets.since[targets.since.size() / 10];
  }
  const double lasted = position - suspected_from_.value_or(position);
  const bool is_verdict = ends_round && results > 0;
  if (is_verdict) good_rounds_ = round.successes >= kWorkingShare * results ? good_rounds_ + 1 : 0;
  if ((!is_down && share < 0.5) || (is_verdict && good_rounds_ > 0 && lasted >= 1))
    suspected_from_.reset();
  is_proven_ = is_suspected() &&
               ((is_down && round_fails && lasted >= 1) || (is_verdict && lasted >= kLongestDoubt));

  const auto all_rest = [](const std::vector<bool>& side) {
    return std::ranges::count(side, false) == 0;
  };
  return {.part = {},
          .since = since_,
          .in_maintenance = std::ranges::any_of(mesh.resting, all_rest),
          .stale = targets.probed == 0,
          .summary = fmt::format("nearly every pair failed at once; {} of {} probed are failing",
                                 targets.since.size(), io::counted(targets.probed, "target"))};
}

}  // namespace sonde::monitor
