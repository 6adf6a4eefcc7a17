#pragma once

#include <cstddef>
#include <span>

namespace sonde::series {

/// The steps in which data come, such as 1 for counts. Next to nothing for other data.
struct Resolution {
  double finest = 0;
  /// The more often a series stands still, the less a stretch of stillness means. This is the move
  /// that as many moves are smaller than as there are repeats, up to the median.
  double effective = 0;
};

Resolution resolution_of(std::span<const double> values);

/// Calls `visit(begin, end)` for each run of equal values.
template <typename Visit>
void each_run(std::span<const double> values, const Visit& visit) {
  for (std::size_t begin = 0, end = 0; begin < values.size(); begin = end) {
    for (++end; end < values.size() && values[end] == values[begin];) ++end;
    visit(begin, end);
  }
}

}  // namespace sonde::series
