#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace sonde::series {

enum class Jumps { kIgnore, kFollow };

/// A running mean over `window` points, which cancels a cycle of that length. To follow jumps, it
/// finds the largest step in every window or so, and does not average across it.
std::vector<double> slow_levels(std::span<const double> values, std::size_t window, Jumps jumps);

}  // namespace sonde::series
