#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "mesh/archive.hpp"
#include "mesh/causes/kernel.hpp"

namespace sonde::mesh::causes {

/// A logistic regression that merges the models' forecasts and calibrates them. It is trained only
/// on forecasts made before their results were seen, by a Newton step per batch.
class Blend {
 public:
  Blend();

  const Features& weights() const { return state_.weights; }
  float probability(const Features& features) const;
  /// The most that any probability should be. Pairs that seem sure to fail are seldom probed, so
  /// the regression learns little of them; this bounds them by how often they did fail.
  float ceiling() const;

  void add(const Features& features, bool failed) { examples_.push_back({features, failed}); }
  /// Learns from the examples added since the last call.
  void step();
  /// Lets older rounds count for less.
  void end_round();

  void persist(Archive& archive) { archive(state_); }

 private:
  struct Example {
    Features features;
    bool failed;
  };

  struct State {
    Features weights;
    std::array<double, kFeatureCount * kFeatureCount> curvature;
    double sure_forecasts;
    double sure_misses;
  };

  State state_ = {};
  std::vector<Example> examples_;
};

}  // namespace sonde::mesh::causes
