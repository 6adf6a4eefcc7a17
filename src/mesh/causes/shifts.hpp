#pragma once

#include <array>
#include <span>
#include <vector>

#include "mesh/archive.hpp"
#include "mesh/causes/reading.hpp"
#include "mesh/layout.hpp"

namespace sonde::mesh::causes {

/// How far an endpoint moves the signals of all its pairs in this round, as a loaded host adds
/// latency. From round to round a shift stays, or is drawn anew around 0, or jumps; each endpoint
/// learns how often it does which.
struct Shift {
  enum Way { kStays, kReturns, kJumps, kWayCount };
  using Ways = std::array<float, kWayCount>;

  float mean = 0;
  float variance = 0;
  float calm_variance = 0;  ///< given that it did not jump
  float last_mean = 0;
  float last_variance = 0;
  float wander = 0;  ///< the variance of a shift drawn anew; 0 until it has one
  Ways prior = {};
  Ways posterior = {};
  Ways counts = {};
  /// This round's evidence: the sum of the readings' precisions, and of precision times residual.
  float precision = 0;
  float pull = 0;

  void infer();
};

/// The shifts of all sources and targets, and one of the whole mesh.
class Shifts {
 public:
  void move(const Move& move);
  /// `noise` is the variance of a usual signal, for endpoints that have no past.
  void begin_round(float noise);
  /// One sweep of reweighted least squares, under errors with heavy tails.
  void fit(std::span<const Reading> readings);
  void learn();

  const Shift& mesh() const { return mesh_.front(); }
  const Shift& source(std::size_t index) const { return sources_[index]; }
  const Shift& target(std::size_t index) const { return targets_[index]; }
  float total(Pair pair) const {
    return mesh().mean + sources_[pair.source].mean + targets_[pair.target].mean;
  }

  void persist(Archive& archive) { archive(mesh_, sources_, targets_, usual_ways_, rounds_); }

 private:
  template <typename Index>
  void fit_side(std::span<const Reading> readings, std::vector<Shift>& side, Index index);

  std::vector<Shift> mesh_ = {Shift{}};
  std::vector<Shift> sources_;
  std::vector<Shift> targets_;
  Shift::Ways usual_ways_ = {0.45F, 0.5F, 0.05F};
  float rounds_ = 0;
};

}  // namespace sonde::mesh::causes
