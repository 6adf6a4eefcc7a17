#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "series/cycles.hpp"
#include "sonde/series.hpp"

namespace sonde::series {

/// What a forecaster would have known at a point.
struct Situation {
  double level = 0;  ///< of the regime so far
  double slope = 0;
  std::array<double, 3> averages{};  ///< over about 3, 12 and 48 points of the regime
  double recent_move = 0;            ///< the size of a step lately
  double usual_move = 0;             ///< the same over a longer time
};

/// The recent past of a series, ready to forecast from.
struct History {
  std::vector<double> values;         ///< with each missing one the same as the last
  std::vector<double> times;          ///< empty if there are none
  std::vector<double> adjusted;       ///< without the cycle
  std::vector<double> lines;          ///< each regime's level and trend, with hindsight
  std::vector<Situation> situations;  ///< of the adjusted values
  std::optional<Cycle> cycle;
  double step = 0;
  std::size_t first = 0;         ///< where it begins in the series
  std::size_t regime_start = 0;  ///< in `values`

  /// An adjusted value with the cycle put back, as it would be `ahead` points after `origin`.
  double restored(double value, std::size_t origin, std::size_t ahead) const;
};

/// The series must have a value. The history ends with its last one.
History history_of(const Series& series);

}  // namespace sonde::series
