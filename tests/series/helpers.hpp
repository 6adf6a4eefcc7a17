#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "series/simulate.hpp"
#include "sonde/segmentation.hpp"

namespace sonde::test {

using Values = std::vector<double>;
using Indices = std::vector<std::size_t>;

Values simulated(const std::vector<series::Regime>& regimes, std::uint64_t seed,
                 series::Noise noise = series::Noise::kNormal);

Indices breaks_of(const Series& series, const SegmentOptions& options = {});
Indices breaks_of(const Values& values, const SegmentOptions& options = {});

/// A series of up to `most` points, of one of the shapes that upset numerical code.
Values awkward(Random& random, std::size_t most = 90);

/// Runs R code with the values in `x`, and returns the numbers that it prints.
Values ask_r(const std::string& code, const Values& x);

}  // namespace sonde::test
