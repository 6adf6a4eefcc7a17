#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mesh/causes/rows.hpp"
#include "mesh/ledger.hpp"

namespace sonde::mesh::causes {

/// A pair that may be worth probing.
struct Candidate {
  Pair pair;
  float worth;  ///< to the pair itself
  float lever;  ///< as the kernel's kLever, if it is among the best for an endpoint; otherwise 0
};

/// The pairs that can still be chosen.
struct OpenPairs {
  const PairSet& offer;
  const Ledger& ledger;          ///< those taken
  std::span<const Pair> barred;  ///< others to leave out, in order
};

/// The `count` pairs that have waited longest, and at least `least_age` rounds, in order. Each
/// one's worth is its age plus a fraction.
std::vector<Candidate> find_oldest(const Scene& scene, const OpenPairs& open, std::size_t count,
                                   float least_age);

/// The `count` pairs of most worth to themselves, and a few for each source and target that would
/// tell most about it; in order, and none twice. `bar` carries the least worth that made the
/// cut from one call to the next, which saves time and changes nothing.
std::vector<Candidate> find_worthiest(const Scene& scene, const OpenPairs& open, std::size_t count,
                                      float salt, float& bar);

/// Keeps the `count` candidates of most worth, in their order, and returns the least of them.
float keep_best(std::vector<Candidate>& candidates, std::size_t count);

}  // namespace sonde::mesh::causes
