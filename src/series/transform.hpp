#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sonde/segmentation.hpp"

namespace sonde::series {

/// The points that are segmented: transformed, with the missing ones left out.
struct Points {
  std::vector<double> values;
  std::vector<std::uint32_t> origins;  ///< where each begins in the input
};

constexpr double kLargestValue = 1e100;  // squares, and sums of them, stay finite

/// Refuses a series whose times are out of order or do not match its values, or that is too large.
void check_shape(const Series& series);

Points transformed(const Series& series, Transform transform, std::size_t smoothing);

}  // namespace sonde::series
