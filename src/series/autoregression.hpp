#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace sonde::series {

/// Burg's reflection coefficients, for more than `order` values, about their mean.
std::vector<double> burg(std::span<const double> values, int order);

/// The same at the order, up to `max_order`, that codes the values in the fewest nats.
std::vector<double> best_reflections(std::span<const double> values, int max_order);

/// The coefficients of the autoregression that has these reflection coefficients.
std::vector<double> coefficients_of(std::span<const double> reflections);

/// The share of the variance that it leaves unexplained.
double unexplained(std::span<const double> reflections);

/// Its autocorrelations at lags 0 .. `max_lag`.
std::vector<double> autocorrelations_of(std::span<const double> reflections, std::size_t max_lag);

/// The smallest modulus among the roots of 1 - c1 z - c2 z^2 - ...; empty if it has none.
std::optional<double> smallest_root(std::span<const double> coefficients);

}  // namespace sonde::series
