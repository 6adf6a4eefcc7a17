#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

#include "monitor/config.hpp"

namespace sonde::monitor {

/// Whether a source is doing its job. One that takes work and observes nothing is as quiet as one
/// that does not call. Times are steady.
class Presence {
 public:
  explicit Presence(double now = 0) : contact_(now) {}

  void note_contact(double now) {
    contact_ = now;
    heard_ = true;
  }
  /// It was given work whose result is due at `time`.
  void note_due(double time) { due_ = std::min(due_, time); }
  void note_observation(std::uint64_t round) {
    due_ = kNever;
    observed_round_ = round;
    error_.clear();
  }
  /// The server itself was stalled, so the quiet until now is not the source's.
  void excuse(double now) {
    contact_ = now;
    due_ = kNever;
  }
  void note_error(const std::string& error) { error_ = error; }

  /// The server's own sources cannot fail to call.
  double quiet_for(const Member& source, double now) const {
    const bool calls = source.via == Via::kAgent || source.via == Via::kPush;
    return std::max(0.0, now - std::min(due_, calls ? contact_ : kNever));
  }

  bool was_heard() const { return heard_; }
  /// The last round in which it observed something; 0 for none.
  std::uint64_t observed_round() const { return observed_round_; }
  /// Why its last probe was no observation, if it was not.
  const std::string& error() const { return error_; }

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  double contact_;
  double due_ = kNever;
  bool heard_ = false;
  std::uint64_t observed_round_ = 0;
  std::string error_;
};

/// For how long a source may be quiet before nothing is known of its pairs.
inline double patience_for(const Member& source, double round) {
  return source.absence > 0 ? source.absence : round;
}

}  // namespace sonde::monitor
