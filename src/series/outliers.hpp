#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace sonde::series {

struct Cleaning {
  std::vector<std::size_t> replaced;  ///< in order
  /// For consecutive blocks, a multiple of the innovations' variance. Jumps and outliers add
  /// nothing.
  std::vector<double> block_variances;
};

constexpr std::size_t kVarianceBlock = 16;

/// Replaces outliers, and bursts too short to be segments, by ordinary noise. Jumps that hold stay.
Cleaning replace_outliers(std::span<double> values, double resolution);

}  // namespace sonde::series
