#pragma once

#include <cstdint>

#include "series/ar_cost.hpp"
#include "series/partition.hpp"

namespace sonde::series {

/// The breaks with the shortest code, in quadratic time.
Breaks search_exact(const ArCost& cost);

/// Nearly always the same breaks, in nearly linear time.
Breaks search_fast(const ArCost& cost);

/// The best breaks that a genetic algorithm comes upon.
Breaks search_genetic(const ArCost& cost, std::uint64_t seed);

}  // namespace sonde::series
