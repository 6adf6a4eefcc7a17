#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/random.hpp"
#include "sonde/pairs.hpp"

namespace sonde::mesh {

/// A pair that one of the paper's three heuristics may pick.
struct Candidate {
  Pair pair;
  std::uint32_t slot;  ///< in the layout
};

// Each moves `count` candidates, or all there are, out of `pool`. Ties are broken at random, and a
// pair with no margin (NaN) is as uncertain as can be.

std::vector<Candidate> take_random(std::vector<Candidate>& pool, std::size_t count, Random& random);

std::vector<Candidate> take_uncertain(std::vector<Candidate>& pool, std::size_t count,
                                      const std::vector<float>& margins, Random& random);

std::vector<Candidate> take_confident(std::vector<Candidate>& pool, std::size_t count,
                                      const std::vector<float>& margins, Random& random);

/// The candidates' pairs, in order.
std::vector<Pair> pairs_of(const std::vector<Candidate>& candidates);

}  // namespace sonde::mesh
