#pragma once

#include <span>
#include <vector>

#include "series/fit.hpp"

namespace sonde::series {

/// The model and tests of a piece of `coding`. What refers to the input is left to the caller.
Segment describe_segment(const Coding& coding, const Piece& piece, const SegmentOptions& options);

/// A stretch of a series, as much of it as a comparison needs.
struct Side {
  double points = 0;
  double level = 0;  ///< at the break
  double slope = 0;
  double deviation = 0;
  std::span<const double> reflections;
};

/// What clearly differs between two stretches, the clearest first. If nothing does on its own, it
/// is whatever comes nearest.
std::vector<Difference> differences_between(const Side& before, const Side& after);

}  // namespace sonde::series
