#include "monitor/latencies.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sonde::monitor {
namespace {

/// Added before the logarithm is taken, so that jitter under a millisecond is small on any pair.
constexpr float kFloorSeconds = 0.004;
constexpr float kTick = 1.0F / 1024;
/// A pair's usual latency is the mean of this many results. After that it creeps.
constexpr std::uint16_t kFirstResults = 9;
/// With fewer results than this in a round, a source cannot be told from its targets.
constexpr std::size_t kFewestOfSource = 3;

struct Keyed {
  std::uint32_t key;
  float value;
};

/// For each key under `count`, the median of its values; NaN if it has under `fewest`.
std::vector<float> medians_by_key(std::span<const Keyed> items, std::size_t count,
                                  std::size_t fewest) {
  std::vector<std::size_t> starts(count + 1);
  for (const Keyed& item : items) ++starts[item.key];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<float> values(items.size());
  for (const Keyed& item : items) values[--starts[item.key]] = item.value;
  std::vector<float> medians(count, NAN);
  for (std::size_t key = 0; key < count; ++key) {
    const std::size_t size = starts[key + 1] - starts[key];
    if (size >= fewest)
      medians[key] = median_in_place(std::span(values).subspan(starts[key], size));
  }
  return medians;
}

/// Where each endpoint was before, or -1.
std::vector<int> old_places(const std::vector<Endpoint>& before,
                            const std::vector<Endpoint>& after) {
  std::vector<int> places(before.size());
  std::iota(places.begin(), places.end(), 0);
  return carried_over(places, before, after, -1);
}

}  // namespace

void Latencies::change_endpoints(const Endpoints& before, const Endpoints& after) {
  const std::vector<int> columns = old_places(before.targets, after.targets);
  std::vector<Usual> usual;
  usual.reserve(after.sources.size() * after.targets.size());
  for (const int row : old_places(before.sources, after.sources)) {
    for (const int column : columns)
      usual.push_back(row < 0 || column < 0 ? Usual()
                                            : usual_[row * before.targets.size() + column]);
  }
  usual_ = std::move(usual);
  tracks_ = {carried_over(tracks_[kSources], before.sources, after.sources),
             carried_over(tracks_[kTargets], before.targets, after.targets)};
}

void Latencies::add(std::span<const Sample> samples, double time, const Marks& changed) {
  std::vector<Reading> readings;
  readings.reserve(samples.size());
  for (const Sample& sample : samples) {
    if (sample.failed() || sample.latency < 0) continue;
    const auto usual = static_cast<float>(usual_[place(sample.pair)].ticks);
    readings.push_back({sample.pair, std::log(sample.latency + kFloorSeconds) - kTick * usual});
  }
  const std::span known(readings.begin(), std::ranges::partition(readings, [&](const Reading& one) {
                                            return usual_[place(one.pair)].results > 1;
                                          }).begin());
  add_to_sources(known, time);

  // A source that is slower or faster than it was says nothing about its targets.
  std::vector<Keyed> items;
  items.reserve(known.size());
  for (const auto& [pair, value] : known) {
    const double strayed = std::abs(tracks_[kSources][pair.source].level());
    if (!changed[kSources][pair.source] && strayed < kLeastLatencyStep)
      items.push_back({pair.target, value});
  }
  const std::vector<float> medians = medians_by_key(items, tracks_[kTargets].size(), 1);
  for (std::size_t target = 0; target < medians.size(); ++target) {
    if (!std::isnan(medians[target])) tracks_[kTargets][target].add(time, medians[target]);
  }
  for (const Reading& reading : readings) {
    const auto [source, target] = reading.pair;
    learn(reading, medians[target], changed[kSources][source] || changed[kTargets][target]);
  }
}

void Latencies::add_to_sources(std::span<const Reading> readings, double time) {
  std::vector<Keyed> items;
  items.reserve(readings.size());
  for (const auto& [pair, value] : readings)
    items.push_back(
        {pair.source, value - static_cast<float>(tracks_[kTargets][pair.target].level())});
  const std::vector<float> moves = medians_by_key(items, tracks_[kSources].size(), kFewestOfSource);
  std::vector<float> sorted = moves;
  std::erase_if(sorted, [](float move) { return std::isnan(move); });
  if (sorted.size() < 2) return;
  // As far as three sources in four moved alike, it was the targets that moved.
  std::ranges::sort(sorted);
  const std::size_t quarter = sorted.size() / 4;
  const float shared = std::clamp(0.0F, sorted[quarter], sorted[sorted.size() - 1 - quarter]);
  for (std::size_t source = 0; source < moves.size(); ++source) {
    if (!std::isnan(moves[source])) tracks_[kSources][source].add(time, moves[source] - shared);
  }
}

void Latencies::learn(const Reading& reading, float median, bool is_changed) {
  Usual& usual = usual_[place(reading.pair)];
  if (is_changed && usual.results > 1) return;
  double move = 0;
  if (usual.results < kFirstResults) {
    const Track& track = tracks_[kTargets][reading.pair.target];
    move = reading.value - (is_changed ? track.level() : track.usual());
    // The first result may have met cold caches, and gives way to the second. Stalls count little.
    if (usual.results > 0) move = std::min(move, 0.5) / usual.results;
    ++usual.results;
  } else if (std::abs(reading.value - median) > kTick) {
    // As many of a target's pairs creep up as down, so they cannot hide a change of the target.
    move = std::copysign(2 * kTick, reading.value - median);
  }
  usual.ticks =
      static_cast<std::int16_t>(std::clamp(usual.ticks + std::round(move / kTick), -32e3, 32e3));
}

std::vector<Pair> Latencies::pairs_of(Side side, std::uint32_t endpoint) const {
  std::vector<Pair> pairs(tracks_[side == kSources ? kTargets : kSources].size());
  for (std::uint32_t other = 0; other < pairs.size(); ++other)
    pairs[other] = side == kSources ? Pair{endpoint, other} : Pair{other, endpoint};
  return pairs;
}

void Latencies::accept(Side side, std::uint32_t endpoint) {
  for (const Pair pair : pairs_of(side, endpoint)) usual_[place(pair)] = {};
  // A target's pairs are learnt again about its new level. A source's are learnt about 0.
  tracks_[side][endpoint].keep_last(side == kTargets ? 30 : 0);
}

std::function<double(double)> Latencies::in_seconds(Side side, std::uint32_t endpoint) const {
  double sum = 0;
  double count = 0;
  for (const Pair pair : pairs_of(side, endpoint)) {
    const Usual usual = usual_[place(pair)];
    if (usual.results == 0) continue;
    sum += double{kTick} * usual.ticks;
    if (side == kSources) sum += tracks_[kTargets][pair.target].level();
    ++count;
  }
  return [offset = sum / std::max(count, 1.0)](double value) {
    return std::max(std::exp(value + offset) - kFloorSeconds, 0.0);
  };
}

}  // namespace sonde::monitor
