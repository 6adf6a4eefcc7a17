#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>

#include "sonde/segmentation.hpp"

namespace sonde::series {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The fewest points from which each order is estimated (Davis, Lee and Rodriguez-Yam 2006).
constexpr std::array<double, kMaxOrder + 1> kMinSpanOfOrder = {
    10, 10, 12, 14, 16, 18, 20, 25, 25, 25, 25, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50};

/// The terms of a code length, for a series of unit variance. A segment of n points and order p,
/// with Burg's reflection coefficients k and innovation variance v, costs
///
///     segment_nats + order_nats[p] + (p + b)/2 log n
///       + weight * (n/2 log v - 1/2 sum_j j log(1 - k_j^2)),
///
/// and the whole adds count_nats(breaks). Every criterion is a choice of these terms, so that
/// every search serves every criterion.
struct Code {
  int max_order = kMaxOrder;
  double segment_nats = 0;
  std::array<double, kMaxOrder + 1> order_nats{};
  double base_parameters = 2;     ///< b: the level and the variance
  double lost_points = 0;         ///< taken off the n that multiplies log v
  double trend_nats = kInfinity;  ///< the price of a straight line in place of a level
  double weight = 1;              ///< what a nat of fit is worth

  double added_noise = 0;  ///< the variance of white noise imagined on top of the series
  double log_hard_floor = -kInfinity;  ///< log v is never less
  double log_soft_floor = -kInfinity;  ///< below it, log v falls at kSoftSlope of its usual rate
  /// Must be increasing and concave from 1 on.
  std::function<double(std::size_t breaks)> count_nats;
};

constexpr double kSoftSlope = 0.1;

}  // namespace sonde::series
