#pragma once

#include <cstddef>
#include <cstdint>

// Vector searches. They read whole vectors, so leave PairMemory::kPadding after every array.

namespace sonde::mesh::causes {

/// Writes the positions of the values above `bar`, and returns how many.
std::size_t find_above(const float* values, std::size_t count, float bar, std::uint32_t* found);

/// The same, each value against a bar of its own.
std::size_t find_above(const float* values, std::size_t count, const float* bars,
                       std::uint32_t* found);

/// The position of the first of the largest values.
std::size_t find_largest(const float* values, std::size_t count);

}  // namespace sonde::mesh::causes
