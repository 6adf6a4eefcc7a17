#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "mesh/archive.hpp"
#include "sonde/pairs.hpp"

namespace sonde::mesh::causes {

/// Sources, or targets, sorted into named groups.
struct Partition {
  std::vector<std::string> names;
  std::vector<std::uint32_t> group;  ///< of each endpoint

  /// All `count` endpoints in one group.
  static Partition whole(std::size_t count) { return {{"*"}, std::vector<std::uint32_t>(count)}; }
  std::vector<std::uint32_t> members(std::uint32_t of_group) const;
};

/// A cause's hidden state is the share of its pairs that it breaks: one of these.
constexpr std::size_t kStates = 8;
using States = std::array<float, kStates>;
constexpr States kSeverities = {0, 0.05F, 0.15F, 0.3F, 0.5F, 0.7F, 0.88F, 0.999F};

/// Causes that share out the pairs among them, one for each group of sources and group of targets.
/// The sources are a layer, and so are the targets, the links between sites, and the mesh as a
/// whole. Each cause is a hidden Markov model, whose transitions are learnt from its own past and,
/// while that is short, from its layer's.
class Layer {
 public:
  /// `rarity` scales the prior chance of a fault, which for an endpoint is 8%.
  explicit Layer(float rarity = 1) : rarity_(rarity) {}

  /// Groups keep their history by name. A group with no name is never at fault.
  void regroup(Partition sources, Partition targets);
  /// Moves endpoints between the same groups. The round's successes must then be counted anew.
  void reassign(std::vector<std::uint32_t> sources, std::vector<std::uint32_t> targets);

  const Partition& sources() const { return sources_; }
  const Partition& targets() const { return targets_; }
  std::size_t size() const { return causes_.size(); }
  std::uint32_t cause_of(Pair pair) const {
    return sources_.group[pair.source] * targets_.names.size() + targets_.group[pair.target];
  }
  bool is_named(std::size_t cause) const {
    const std::size_t columns = targets_.names.size();
    return !sources_.names[cause / columns].empty() && !targets_.names[cause % columns].empty();
  }

  /// Steps every chain into a new round.
  void advance();
  void forget_successes();
  /// A success is exact evidence, whatever the other causes do, so it only needs counting.
  void count_success(Pair pair) { ++successes_[cause_of(pair)]; }
  /// One step of belief propagation. `others_pass` holds, for each failure, the chance that nothing
  /// outside this layer broke it. `pass` gets the chance that its cause here did not, judged by all
  /// results but that one.
  void weigh(std::span<const Pair> failures, std::span<const float> others_pass,
             std::span<float> pass);
  /// Learns the transitions from the round's beliefs.
  void learn();

  /// For each cause, the chance that it lets a probe through. Padded for the kernel, as is the
  /// next.
  const std::vector<float>& pass() const { return pass_; }
  /// For each cause, its number of pairs times the squared relative variance of that chance.
  const std::vector<float>& reach() const { return reach_; }
  /// How many pairs a cause has, as a share of its sources times its targets.
  void set_density(float density) { density_ = density; }
  float fault_probability(std::size_t cause) const;

  void persist(Archive& archive);

 private:
  using Matrix = std::array<States, kStates>;

  struct Cause {
    States last;   // the belief at the end of the round before
    States prior;  // for this round
    States log_prior;
    States belief;  // given this round's results
    Matrix counts;  // of transitions, fading
  };

  States usual_states() const;
  Matrix transitions(const Cause& cause) const;
  void summarise();

  float rarity_;
  float density_ = 1;
  Partition sources_;
  Partition targets_;
  std::vector<Cause> causes_;
  Matrix pooled_ = {};
  std::vector<float> pass_;
  std::vector<float> reach_;

  // Of the round.
  struct Product {
    States log;
    States pending;  // a logarithm is taken only once in several failures
    std::uint32_t count;
  };
  std::vector<std::uint32_t> successes_;
  std::vector<Product> products_;
};

}  // namespace sonde::mesh::causes
