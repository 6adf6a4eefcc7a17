#pragma once

#include <cstddef>
#include <numbers>
#include <vector>

#include "series/code.hpp"
#include "series/resolution.hpp"

namespace sonde::series {

/// A series as a criterion codes it. The floors and the added noise are in the series' own units.
struct Coding {
  std::vector<double> values;
  Code code;
  std::vector<std::size_t> outliers = {};  ///< where `values` were replaced
};

Coding make_coding(Criterion criterion, std::vector<double> values, Resolution resolution);

/// The code length of the breaks' places as a set, each to within kMinSpan points. Unlike a list, a
/// set costs less for each break the more there are.
double placement_nats(std::size_t breaks, std::size_t points);

/// What placing one break to the very point adds to that: the logarithm of kMinSpan.
constexpr double kFinePlacementNats = std::numbers::ln10;
static_assert(kMinSpan == 10);

Coding mdl_coding(std::vector<double> values, Resolution resolution);
Coding nml_coding(std::vector<double> values, Resolution resolution);
Coding robust_coding(std::vector<double> values, Resolution resolution);

}  // namespace sonde::series
