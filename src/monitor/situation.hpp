#pragma once

#include <array>
#include <span>
#include <vector>

#include "monitor/presence.hpp"
#include "monitor/roster.hpp"
#include "monitor/round.hpp"
#include "sonde/diagnosis.hpp"

namespace sonde::monitor {

/// A mesh as it stands, for judging.
struct Situation {
  const MeshConfig& config;
  const Roster& roster;
  Round round;
  Moment now;
  std::span<const Presence> presence;
  /// The sources that take part in this round's plan.
  const std::vector<bool>& planned;
  /// By side, the endpoints in a maintenance window.
  const std::array<std::vector<bool>, 2>& resting;
  /// What the estimator suspects.
  std::span<const Fault> faults;

  /// Whether something last measured in that round, or never for 0, has gone a whole one
  /// unmeasured.
  bool is_stale(std::uint64_t measured) const {
    return measured == 0 || measured + 2 <= round.number;
  }
};

}  // namespace sonde::monitor
