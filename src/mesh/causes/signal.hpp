#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mesh/archive.hpp"
#include "sonde/pairs.hpp"

namespace sonde::mesh::causes {

/// Turns a result into one number, its signal, and learns at what signal probes start to fail.
/// The signal is the value, on a scale that is linear up to the usual size and logarithmic beyond.
/// A result with no value gets a low or a high signal by its status.
class Signal {
 public:
  /// The first values that are not 0 fix the scale.
  void set_scale(std::span<const Result> results);
  float of(const Result& result) const;

  void begin_round();
  /// Learns the threshold from this round's signals so far, of which `failures` failed. It reorders
  /// them.
  void find_threshold(std::span<float> signals, std::size_t failures);
  float threshold() const { return now_.threshold; }

  /// Notes the signals of a pair that was probed in both directions.
  void compare_directions(float forth, float back);
  /// The variance of the difference between a pair's two directions, or infinity while unknown.
  /// `noise` is the variance to fall back on while there are few comparisons.
  float asymmetry(float noise) const;

  void persist(Archive& archive) { archive(now_); }

 private:
  struct State {
    float scale = 0;
    float threshold = 0;
    float threshold_weight = 0;
    float differences = 0;
    float comparisons = 0;
  };

  State now_;
  State at_start_;  // of the round
};

}  // namespace sonde::mesh::causes
