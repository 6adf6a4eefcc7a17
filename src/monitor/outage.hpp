#pragma once

#include <optional>

#include "monitor/evidence.hpp"
#include "monitor/incident.hpp"
#include "monitor/situation.hpp"

namespace sonde::monitor {

/// Watches for nearly every pair failing at once. No endpoint is accused while that is suspected,
/// so a suspicion must soon be proven or dropped.
class Outage {
 public:
  /// Takes the evidence as just weighed, and describes the outage in case there is one.
  Finding judge(const Situation& mesh, const Evidence& evidence, bool ends_round);

  bool is_suspected() const { return suspected_from_.has_value(); }
  bool is_proven() const { return is_proven_; }
  /// Whether real successes show that there is none.
  bool has_ended() const { return !is_suspected() && good_rounds_ >= 2; }

 private:
  std::optional<double> suspected_from_;  // in rounds
  double since_ = 0;
  int good_rounds_ = 0;
  bool is_proven_ = false;
};

}  // namespace sonde::monitor
