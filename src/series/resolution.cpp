#include "series/resolution.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "series/statistics.hpp"
#include "sonde/segmentation.hpp"

namespace sonde::series {

Resolution resolution_of(std::span<const double> values) {
  // Only values that soon give way count, or a staircase without noise would hide its own steps.
  std::vector<double> moves;
  moves.reserve(values.size());
  std::size_t repeats = 0;
  each_run(values, [&](std::size_t begin, std::size_t end) {
    if (begin == 0 || end - begin >= kMinSpan) return;
    repeats += end - begin - 1;
    moves.push_back(std::abs(values[begin] - values[begin - 1]));
  });
  if (moves.empty()) return {};
  const double finest = std::ranges::min(moves);
  const double share = static_cast<double>(repeats) / static_cast<double>(repeats + moves.size());
  // Where events are rare, even short repeats may be.
  const bool is_stepped = repeats > 0 || 2 * moves.size() < values.size() / kMinSpan;
  return {finest, is_stepped ? quantile(std::move(moves), std::min(share, 0.5)) : 0};
}

}  // namespace sonde::series
