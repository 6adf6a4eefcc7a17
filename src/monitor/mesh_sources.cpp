// A mesh's dealings with its sources: the work that they get and the results that they bring.

#include <algorithm>

#include "monitor/mesh.hpp"

namespace sonde::monitor {
namespace {

/// A result from before the round still speaks for the present if it is this fresh, in rounds.
constexpr double kFreshAge = 0.5;
/// Work must start this far before the end of its round, in rounds.
constexpr double kLastCall = 0.02;

}  // namespace

bool Mesh::is_absent(std::uint32_t source, Moment now) const {
  const Member& member = config_.sources[source];
  return presence_[source].quiet_for(member, now.steady) > patience_for(member, config_.round);
}

std::size_t Mesh::hold_back(std::size_t allowance, Moment now) {
  planned_.assign(roster_.source_count(), false);
  shares_.assign(roster_.source_count(), 0);
  const auto share_for = [&](std::size_t pairs) {
    return pairs == 0 ? 0 : (allowance * pairs + plan_.pairs - 1) / plan_.pairs;
  };
  std::size_t unplanned_pairs = 0;
  for (std::uint32_t source = 0; source < roster_.source_count(); ++source) {
    const Member& member = config_.sources[source];
    planned_[source] = member.absence == 0 && !is_absent(source, now) &&
                       (member.via != Via::kAgent || presence_[source].was_heard());
    if (planned_[source] || member.via == Via::kPush) continue;
    shares_[source] = share_for(roster_.pairs().row_size(source));
    unplanned_pairs += roster_.pairs().row_size(source);
  }
  return held_back_ = share_for(unplanned_pairs);
}

/// The pairs that are always probed, then the targets in doubt, then the others in turn.
std::vector<Pair> Mesh::share_of(std::uint32_t source, std::size_t count) {
  std::vector<Pair> share;
  std::vector<bool> taken(roster_.target_count());
  const auto take = [&](std::uint32_t target) {
    if (taken[target] || !roster_.pairs().contains({source, target})) return;
    taken[target] = true;
    share.push_back({source, target});
  };
  for (const Pair& pair : std::ranges::equal_range(roster_.always(), source, {}, &Pair::source)) {
    if (share.size() < count) take(pair.target);
  }
  const std::span<const Record> records = evidence().records(kTargets);
  const std::size_t first = random_.below(records.size());
  for (std::size_t step = 0; step < records.size() && 2 * share.size() + 1 < count; ++step) {
    const std::size_t target = (first + step) % records.size();
    if (records[target].failing_since > 0) take(target);
  }
  // Sources start at different places, so that those that come together do not meet at one target.
  const std::size_t offset = std::size_t{source} * taken.size() / roster_.source_count();
  for (std::size_t step = 0; step < taken.size() && share.size() < count; ++step) {
    take((offset + cursors_[source]++) % taken.size());
  }
  return share;
}

void Mesh::schedule_share(std::uint32_t source, Moment now) {
  const std::size_t count = std::min(std::exchange(shares_[source], 0), held_back_);
  if (count == 0) return;
  held_back_ -= count;
  const double last_start =
      start_ + plan_.slot * static_cast<double>(plan_.batches - 1) + plan_.spread;
  // A batch job should not hold its node for a whole round.
  const double window =
      config_.sources[source].absence > 0 ? 0 : std::max(0.0, last_start - now.steady);
  for (const Pair& pair : share_of(source, count))
    schedule_.add(pair, now.steady + window * random_.uniform());
}

std::vector<probe::Task> Mesh::take_work(std::uint32_t source, Moment now) {
  const double expires = end() - kLastCall * round_.length - now.steady;
  if (!in_round_ || expires <= kLastCall * round_.length) return {};
  schedule_share(source, now);
  std::vector<probe::Task> tasks;
  for (const auto& [target, start] : schedule_.take(source)) {
    const double delay = std::max(0.0, start - now.steady);
    presence_[source].note_due(now.steady + delay + config_.probe.timeout);
    tasks.push_back({config_.name, specs_[source], roster_.target_name(target),
                     config_.targets[target].address, delay, expires});
  }
  probes_ += tasks.size();
  totals_.probes += tasks.size();
  return tasks;
}

bool Mesh::probe_now(Pair pair, Moment now) {
  if (borrowed_ > plan_.allowance / 2) return false;
  ++borrowed_;
  schedule_.add(pair, now.steady);
  return true;
}

Mesh::Receipt Mesh::report(std::uint32_t source, const probe::Report& report, Moment now) {
  const std::optional<std::uint32_t> target = roster_.target(report.target);
  if (!in_round_ || !target || !roster_.pairs().contains({source, *target}) ||
      report.age > kOldestResult) {
    return Receipt::kIgnored;
  }
  const probe::Outcome& outcome = report.outcome;
  if (!outcome.observed()) {
    presence_[source].note_error(outcome.detail);
    ++totals_.unobserved;
    return Receipt::kNoObservation;
  }
  Sample sample{{source, *target},
                static_cast<float>(now.steady - report.age - start_),
                static_cast<float>(outcome.latency),
                outcome.reason};
  sample.late = sample.at < 0 && report.age > kFreshAge * round_.length;
  if (!sample.late) {
    float& latest = latest_.try_emplace(key_of(sample.pair), sample.at).first->second;
    sample.late = sample.at < latest;
    latest = std::max(latest, sample.at);
  }
  recorder_.add(sample);
  if (sample.late) {
    ++totals_.late_results;
    return Receipt::kLate;
  }
  ++(sample.failed() ? totals_.failed : totals_.ok);
  recent_.back().samples.push_back(sample);
  presence_[source].note_observation(round_.number);
  targets_[*target].observed_round = round_.number;
  if (sample.failed()) targets_[*target].last_failure = outcome.detail;
  return Receipt::kPresent;
}

}  // namespace sonde::monitor
