#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace sonde::series {

/// Exact for equal values, and accurate far from 0. There must be a value.
double mean(std::span<const double> values);

/// About the mean, over the count.
double variance(std::span<const double> values);

/// The value that `share` of the others lie below, interpolated. There must be a value.
double quantile(std::vector<double> values, double share);
double median(std::span<const double> values);

/// The median step between times that are in order, repeats aside; 0 if there is none.
double usual_step(std::span<const double> times);

/// Subtracts the mean, and returns it.
double remove_mean(std::span<double> values);

/// Subtracts the least-squares line from values whose mean is 0, and returns its slope.
double remove_slope(std::span<double> values);

/// Ranks from 1, with ties sharing their mean. Values equal in single precision tie.
std::vector<double> ranks(std::span<const double> values);

}  // namespace sonde::series
