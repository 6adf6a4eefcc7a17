#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "mesh/causes/factors.hpp"
#include "mesh/causes/layer.hpp"

namespace sonde::mesh::causes {

/// Finds, without labels, groups of sources and of targets that fail as blocks. An endpoint joins
/// the group whose blocks would best have explained its results, and whose members are nearest in
/// the low-rank fit. The fit gives the first hint of a group; the results make it exact and keep it
/// once the block has healed.
class Grouping {
 public:
  void move(const Move& move);

  Partition sources() const { return sources_.partition(); }
  Partition targets() const { return targets_.partition(); }

  /// Starts scoring a round's results against the beliefs of `blocks`.
  void begin_scoring(const Layer& blocks);
  /// `weight` is how far a failure is unexplained by anything else.
  void score(const Result& result, float weight);
  /// Returns whether any endpoint changed its group.
  bool regroup(const Factors& factors, float misfit, Random& random);

  void persist(Archive& archive) { archive(sources_.members, targets_.members); }

 private:
  static constexpr std::size_t kMaxGroups = 32;
  using Scores = std::array<float, kMaxGroups>;

  struct Member {
    Scores scores = {};  // the fading log likelihood of its results, were it in each group
    std::uint32_t group = 0;
  };

  struct Side {
    std::vector<Member> members;
    /// By whether it failed and the group at its other end: what a result adds to `scores`.
    std::array<std::array<Scores, kMaxGroups>, 2> gains;

    std::size_t group_count() const;
    Partition partition() const;
    bool regroup(std::span<const Factor> factors, std::span<const Factor> across, float misfit,
                 Random& random);
  };

  Side sources_ = {};
  Side targets_ = {};
};

}  // namespace sonde::mesh::causes
