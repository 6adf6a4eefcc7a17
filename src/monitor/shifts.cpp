#include "monitor/shifts.hpp"

#include <algorithm>
#include <cmath>

namespace sonde::monitor {
namespace {

constexpr std::size_t kMostWatchers = 256;
/// Each must read its whole track, which takes a third of a millisecond.
constexpr std::size_t kMostNewWatchers = 32;
/// A small mesh takes a few rounds for each point of its failure rate.
constexpr std::size_t kProbesPerPoint = 20;
constexpr std::size_t kMostRoundsPerPoint = 5;

/// For how many points a change may yet turn out to be a shift.
constexpr std::size_t kPatience = 30;

bool matters(Gauge gauge, const Track::Step& step) {
  if (gauge.kind != Kind::kMesh) return std::abs(step.size()) >= kLeastLatencyStep;
  return std::abs(step.size()) >= std::max(0.01, std::min(step.before, step.after) / 2);
}

/// Leaves out each point that is far above both its neighbours, and the last, which may be one.
/// Slow probes are common, and would make a detector wary.
std::vector<Track::Point> without_stalls(const std::vector<Track::Point>& points) {
  std::vector<Track::Point> kept;
  for (std::size_t at = 1; at + 1 < points.size(); ++at) {
    if (points[at].value < std::max(points[at - 1].value, points[at + 1].value) + 0.4)
      kept.push_back(points[at]);
  }
  return kept;
}

/// The index at which a step fits best, near `time` or after it.
std::size_t best_step(std::span<const Track::Point> points, double time) {
  const std::size_t near =
      std::ranges::lower_bound(points, time, {}, &Track::Point::time) - points.begin();
  const std::size_t first = near - std::min(near, 3 * kMinSpan);
  points = points.subspan(first);
  double total = 0;
  for (const Track::Point& point : points) total += point.value;
  double sum = 0;  // of the points before `at`, less their share of the total
  std::pair<double, std::size_t> best(0, points.size());
  for (std::size_t at = 1; at < points.size(); ++at) {
    sum += points[at - 1].value - total / static_cast<double>(points.size());
    best = std::max(best, {sum * sum / static_cast<double>(at * (points.size() - at)), at});
  }
  return first + best.second;
}

/// Whether a step dwarfs the usual move from point to point, and most of it is taken within a few
/// points of `at`, as it is not in a ramp or a wander.
bool is_plain(std::span<const Track::Point> points, std::size_t at, const Track::Step& step) {
  double moves = 0;
  for (std::size_t next = 1; next < points.size(); ++next)
    moves += std::abs(points[next].value - points[next - 1].value);
  if (std::abs(step.size()) < 2 * moves / static_cast<double>(points.size())) return false;
  constexpr std::size_t kReach = 4;
  double rise = 0;
  for (std::size_t apart = 0; apart < std::min(kReach, at); ++apart)
    rise += points[at + apart].value - points[at - 1 - apart].value;
  return rise / kReach / step.size() > 0.75;
}

}  // namespace

void Shifts::change_endpoints(const Endpoints& before, const Endpoints& after) {
  latencies_.change_endpoints(before, after);
  std::erase_if(watchers_, [](const auto& entry) { return entry.first.kind != Kind::kMesh; });
}

void Shifts::add(std::span<const Sample> samples, double time, const Marks& changed) {
  if (samples.empty()) return;
  latencies_.add(samples, time, changed);
  probes_ += samples.size();
  failures_ += std::ranges::count_if(samples, &Sample::failed);
  if (++rounds_ < kMostRoundsPerPoint && probes_ < kProbesPerPoint) return;
  failure_rate_.add(time, static_cast<double>(failures_) / static_cast<double>(probes_));
  probes_ = failures_ = rounds_ = 0;
}

const Track& Shifts::track(Gauge gauge) const {
  return gauge.kind == Kind::kMesh ? failure_rate_
                                   : latencies_.tracks(gauge.side())[gauge.endpoint];
}

std::function<double(double)> Shifts::units(Gauge gauge) const {
  if (gauge.kind != Kind::kMesh) return latencies_.in_seconds(gauge.side(), gauge.endpoint);
  return [](double share) { return share; };
}

std::vector<Gauge> Shifts::stirred(const Marks& changed) const {
  std::vector<Gauge> gauges;
  for (const Kind kind : {Kind::kTarget, Kind::kSource}) {
    for (Gauge gauge{kind}; gauge.endpoint < changed[gauge.side()].size(); ++gauge.endpoint) {
      if (track(gauge).is_stirred() && !changed[gauge.side()][gauge.endpoint])
        gauges.push_back(gauge);
    }
  }
  return gauges;
}

std::vector<Shift> Shifts::find(const Marks& changed) {
  std::vector<Gauge> gauges = stirred(changed);
  std::ranges::sort(gauges, std::greater(),
                    [&](Gauge gauge) { return std::abs(track(gauge).lean()); });
  gauges.resize(std::min(gauges.size(), kMostWatchers));
  gauges.insert(gauges.begin(), Gauge());

  std::map<Gauge, Watcher> earlier = std::exchange(watchers_, {});
  std::vector<Shift> shifts;
  std::size_t started = 0;
  for (const Gauge gauge : gauges) {
    watchers_.insert(earlier.extract(gauge));
    if (!watchers_.contains(gauge) && ++started > kMostNewWatchers) continue;
    if (const auto shift = catch_up(gauge, watchers_[gauge])) shifts.push_back(*shift);
  }
  std::ranges::sort(shifts, std::greater(),
                    [](const Shift& shift) { return std::abs(shift.step.size()); });
  return shifts;
}

std::optional<Shift> Shifts::catch_up(Gauge gauge, Watcher& watcher) const {
  const std::vector<Track::Point> points = without_stalls(track(gauge).points());
  for (const auto& [time, value] : points) {
    if (time <= watcher.seen_until) continue;
    watcher.seen_until = time;
    if (watcher.patience > 0) --watcher.patience;
    if (const std::optional<Change> change = watcher.detector.add(value, time)) {
      watcher.changed_at = change->time;
      watcher.patience = kPatience;
    }
  }
  // In a short and noisy track, the detector can take a plain step for correlation. So one that
  // has lasted twice as long counts without its word.
  const bool is_vouched = watcher.patience > 0;
  if (!is_vouched && (gauge.kind == Kind::kMesh || points.size() < 5 * kMinSpan))
    return std::nullopt;
  const std::size_t onset = best_step(
      points, is_vouched ? watcher.changed_at : points[points.size() - 3 * kMinSpan].time);
  if (points.size() - onset <= (is_vouched ? 1 : 2) * kMinSpan) return std::nullopt;
  const std::optional<Track::Step> step = track(gauge).step_at(points[onset].time);
  if (!step || !step->is_clear || !matters(gauge, *step)) return std::nullopt;
  if (!is_vouched && !is_plain(points, onset, *step)) return std::nullopt;
  watcher.patience = 0;
  return Shift{gauge, points[onset].time, *step};
}

std::vector<Gauge> Shifts::moved_with(double onset, bool upwards, const Marks& changed) const {
  std::vector<Gauge> gauges = stirred(changed);
  std::erase_if(gauges, [&](Gauge gauge) {
    if ((track(gauge).lean() > 0) != upwards) return true;
    const std::optional<Track::Step> step = track(gauge).step_at(onset);
    // A lower bar than a shift's own, or those just under it would come one by one.
    return !step || !step->is_clear || (upwards ? 1 : -1) * step->size() < 0.7 * kLeastLatencyStep;
  });
  return gauges;
}

void Shifts::undo(Gauge gauge, double onset) {
  watchers_.erase(gauge);
  (gauge.kind == Kind::kMesh ? failure_rate_ : latencies_.tracks(gauge.side())[gauge.endpoint])
      .forget_from(onset);
}

void Shifts::accept(Gauge gauge) {
  if (gauge.kind == Kind::kMesh) {
    failure_rate_.keep_last(20);
  } else {
    latencies_.accept(gauge.side(), gauge.endpoint);
  }
}

}  // namespace sonde::monitor
