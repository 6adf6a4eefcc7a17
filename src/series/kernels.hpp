#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace sonde::series {

/// A running median ignores whatever lasts this many points or fewer, and keeps what lasts longer.
constexpr std::size_t kMedianReach = 9;

/// The median of each point and kMedianReach on either side. Near the ends, it is that of the
/// first or last whole window, which there must be.
std::vector<double> running_median(std::span<const double> values);

/// The sum of products of two arrays of one length.
double dot(std::span<const double> a, std::span<const double> b);

/// The sums of values[t] * values[t + lag], for lags 0 .. max_lag.
std::vector<double> lagged_products(std::span<const double> values, std::size_t max_lag);

/// What the autoregression fails to predict, for each point that has enough before it.
std::vector<double> prediction_errors(std::span<const double> values,
                                      std::span<const double> coefficients);

}  // namespace sonde::series
