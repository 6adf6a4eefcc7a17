#pragma once

#include <algorithm>
#include <cmath>

namespace sonde::mesh::causes {

/// Sets how hard to search for lasting failures of single pairs. Counting only wrong verdicts, one
/// would rather probe a flaky pair than look for a rare outage, but an operator must hear of the
/// outage. So its urgency is raised or lowered until the expected delay is about a sweep's.
class Vigil {
 public:
  /// What a round of an unseen lasting failure costs, in wrong verdicts.
  float urgency() const { return urgency_; }

  /// Notes a probe that ended a wait of `age` rounds, in each of which the pair could have broken
  /// with the chance `hazard`.
  void add(float age, float hazard) {
    failures_ += hazard * age;
    delays_ += hazard * age * age / 2;
  }

  /// `sweep` is the rounds that a sweep takes, or 0 if there was no allowance. `prone` is the share
  /// of pairs that are prone to lasting failures; where there are next to none, no search pays.
  void end_round(float sweep, float prone) {
    if (sweep > 0 && failures_ > 0) {
      const auto lateness = static_cast<float>(delays_ / failures_) / (kLateness * sweep / 2);
      urgency_ *= std::clamp(std::sqrt(lateness), 0.9F, 1.1F);
    }
    const float scope = prone / kNegligibleShare;
    urgency_ = std::clamp(urgency_, 1.0F, std::clamp(scope * scope, 1.0F, 100.0F));
    failures_ = delays_ = 0;
  }

 private:
  static constexpr float kLateness = 1.1F;  // the aim, as a multiple of a sweep's delay
  static constexpr float kNegligibleShare = 0.006F;

  double failures_ = 0;
  double delays_ = 0;
  float urgency_ = 8;
};

}  // namespace sonde::mesh::causes
