#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "series/ar_cost.hpp"

namespace sonde::series {

/// The first points of all segments but the first, in order.
using Breaks = std::vector<std::size_t>;

/// The segments that these breaks cut 0 .. size into.
std::vector<Span> spans_between(const Breaks& breaks, std::size_t size);

/// What is to be minimised: the segments' costs, plus a term for their number.
struct Objective {
  std::size_t size = 0;
  std::function<void(std::span<const Span>, std::span<Choice>)> evaluate;
  std::function<double(std::size_t breaks)> count_nats;

  double nats(const Breaks& breaks) const;
};

/// Refers to `cost`, which must outlive it.
Objective objective_of(const ArCost& cost, int max_order = kMaxOrder);

/// The best subset of `candidates`, which are in order, by dynamic programming.
///
/// With a `beam`, at most that many starts of the last segment stay under consideration, which
/// makes the time linear. That is a heuristic: a segment's cost is not a sum over its points, so
/// even PELT's pruning can lose the optimum. Without one, the result is the optimum.
Breaks best_partition(const Objective& objective, const Breaks& candidates, std::size_t beam = 0);

}  // namespace sonde::series
