#include "mesh/trace/stagger.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace sonde::mesh {
namespace {

constexpr double kMinute = 60;
constexpr double kHour = 60 * kMinute;
constexpr double kDay = 24 * kHour;
constexpr std::array kLengths = {1.0,          2.0,          5.0,         10.0,        15.0,
                                 30.0,         kMinute,      2 * kMinute, 5 * kMinute, 10 * kMinute,
                                 15 * kMinute, 30 * kMinute, kHour,       2 * kHour,   3 * kHour,
                                 6 * kHour,    12 * kHour,   kDay,        7 * kDay,    30 * kDay};

/// Calls `visit(time, previous)` for each result, with the time of its pair's last one, or NaN.
template <typename Visit>
void for_each_revisit(const Trace& trace, Visit visit) {
  const PairSet seen = pairs_seen(trace);
  std::vector<double> latest(seen.size(), NAN);
  for (const TraceRound& round : trace.rounds) {
    round.pairs.for_each([&](Pair pair, std::size_t /*index*/) {
      visit(round.time, std::exchange(latest[*seen.index_of(pair)], round.time));
    });
  }
}

}  // namespace

bool is_staggered(const Trace& trace) {
  const auto is_narrow = [&](const TraceRound& round) {
    const Pair first = round.pairs[0];
    const bool one_source = first.source + 1 == round.pairs.source_limit();
    bool one_target = round.pairs.size() <= trace.endpoints.sources.size();
    if (one_target) {
      round.pairs.for_each(
          [&](Pair pair, std::size_t) { one_target &= pair.target == first.target; });
    }
    return (one_source && trace.endpoints.sources.size() > 1) ||
           (one_target && trace.endpoints.targets.size() > 1);
  };
  return 2 * std::ranges::count_if(trace.rounds, is_narrow) > std::ssize(trace.rounds);
}

std::vector<double> round_lengths(const Trace& trace) {
  std::vector<double> gaps;
  for_each_revisit(trace, [&](double time, double previous) {
    if (!std::isnan(previous)) gaps.push_back(time - previous);
  });
  double usual = trace.rounds.back().time - trace.rounds.front().time;
  if (!gaps.empty()) {
    const auto middle = gaps.begin() + std::ssize(gaps) / 2;
    std::ranges::nth_element(gaps, middle);
    usual = *middle;
  }
  // Jitter should not turn a minute into two.
  const auto* const first = std::ranges::lower_bound(kLengths, 0.9 * usual);
  return {std::min(first, kLengths.end() - 1), kLengths.end()};
}

std::vector<std::size_t> binned_sizes(const Trace& trace, double length) {
  std::vector<std::size_t> sizes;
  double current = NAN;
  for_each_revisit(trace, [&](double time, double previous) {
    const double bin = std::floor(time / length);
    if (bin != std::exchange(current, bin)) sizes.push_back(0);
    if (bin != std::floor(previous / length)) ++sizes.back();
  });
  return sizes;
}

}  // namespace sonde::mesh
