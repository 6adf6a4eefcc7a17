#pragma once

#include <cstdint>

// The two open problems of the paper's section 8. Both learn from surprises: results that
// contradict the estimate that stood when they were asked for.

namespace sonde::mesh {

struct Surprises {
  double probes = 0;
  double count = 0;

  void add(bool is_surprise) {
    ++probes;
    count += is_surprise ? 1 : 0;
  }
};

/// A two-armed bandit that splits probes between uncertain and random pairs, by a softmax:
/// each arm's share goes with the square of its recent yield of surprises.
class SplitBandit {
 public:
  /// The share for uncertain pairs; `prior` until there is something to go on. A random
  /// probe's surprise counts `worth` times as much as an uncertain one's.
  double share(double prior, double worth) const;
  void learn(bool was_uncertain, bool is_surprise) {
    (was_uncertain ? uncertain_ : random_).add(is_surprise);
  }
  /// Lets a round pass, so that old yields count for less.
  void fade();

 private:
  Surprises uncertain_;
  Surprises random_;
};

/// Tells when the last round's estimate misjudges an unbiased sample far more often than it does
/// as a rule.
class ChangeDetector {
 public:
  bool is_change(Surprises sample) const;
  /// `was_whole`: every pair of the round was measured.
  void learn(Surprises sample, bool was_whole);

 private:
  double rounds_ = 0;  ///< learnt from
  double mean_ = 0;    ///< of the rate of surprises in a round
  double variance_ = 0;
  std::uint64_t was_whole_ = 0;  ///< not a bool, whose padding a checkpoint would copy
};

}  // namespace sonde::mesh
