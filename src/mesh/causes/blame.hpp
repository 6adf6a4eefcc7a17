#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "mesh/causes/kernel.hpp"
#include "mesh/causes/layer.hpp"
#include "sonde/diagnosis.hpp"

namespace sonde::mesh::causes {

/// A probe fails if any cause breaks it: the mesh, a labelled group, a link between groups, its
/// source, its target, or the pair itself. This shares out the blame for a round's failures by
/// belief propagation, one layer of causes at a time.
class Blame {
 public:
  enum class Role { kMesh, kSourceGroups, kTargetGroups, kLinks, kFoundLinks, kSources, kTargets };

  struct Tier {
    Role role;
    std::string label;  ///< such as "site", for the roles that come from one
    Layer layer;

    bool has_links() const { return role == Role::kLinks || role == Role::kFoundLinks; }
  };

  /// `found_sources` and `found_targets` are the groups that were found without labels.
  void set_endpoints(const Endpoints& endpoints, Partition found_sources, Partition found_targets);

  /// `density` is the share of all possible pairs that is on offer.
  void begin_round(float density);
  void forget_results();
  /// `own` is the chance that the pair would fail by itself.
  void add(const Result& result, float own);
  void propagate();
  /// Moves endpoints between the found groups, and weighs `results` again.
  void reassign(std::vector<std::uint32_t> sources, std::vector<std::uint32_t> targets,
                std::span<const Result> results);
  void learn();

  /// For the n-th failure added, the chance that no cause wider than its pair broke it.
  float wider_pass(std::size_t failure) const;
  /// For the n-th failure added, the chance that only its pair or its found block is to blame.
  float unexplained(std::size_t failure) const;

  const std::vector<Tier>& tiers() const { return tiers_; }
  const Layer& layer(Role role) const;
  /// Sets kPass and kReach.
  void describe(std::span<Traits> sources, std::span<Traits> targets) const;

  void persist(Archive& archive);

 private:
  std::size_t position(Role role) const;

  std::vector<Tier> tiers_;  // widest first, so that a group is blamed before its members
  std::vector<Pair> failures_;
  std::vector<float> own_pass_;
  std::vector<std::vector<float>> passes_;  // by tier and failure
  std::vector<float> others_pass_;
};

}  // namespace sonde::mesh::causes
