#pragma once

#include <array>
#include <span>
#include <vector>

#include "mesh/causes/rows.hpp"

namespace sonde::mesh::causes {

/// Learns how common each kind of pair is in the mesh, and how much more or less so at each source
/// and target. A pair's prior is the product, so one that is seldom probed takes after its
/// neighbours.
class KindPriors {
 public:
  KindPriors();

  void move(const Move& move);
  /// One step of expectation-maximisation. A large mesh takes only some of its rows each round.
  void learn(const Scene& scene, RowLoader& loader);
  void describe(std::span<Traits> sources, std::span<Traits> targets) const;

  float share(std::size_t kind) const { return mesh_[kind]; }

  void persist(Archive& archive) { archive(mesh_, sources_, targets_); }

 private:
  /// How many probed pairs are of each kind.
  using Counts = std::array<float, kKinds>;

  Counts mesh_ = {};  // as shares
  std::vector<Counts> sources_;
  std::vector<Counts> targets_;
};

}  // namespace sonde::mesh::causes
