#pragma once

// What the parts of the monitor tell each other about a round.

#include <cstdint>

#include "net/reason.hpp"
#include "sonde/pairs.hpp"

namespace sonde::monitor {

using net::Reason;

/// A time on both clocks. Everything is scheduled by `steady`; `wall` only dates things.
struct Moment {
  double steady = 0;
  double wall = 0;
};

struct Round {
  std::uint64_t number = 0;
  double start = 0;  ///< wall time
  double length = 0;
};

/// An observation, filed under the round in which it arrived.
struct Sample {
  Pair pair;
  float at = 0;        ///< when the probe ended, in seconds from the start of that round
  float latency = -1;  ///< negative if not known
  Reason reason = Reason::kNone;
  bool late = false;  ///< too old to speak for the present: it goes to history alone

  bool failed() const { return reason != Reason::kNone; }
  Result result() const {
    Result found{pair, failed()};
    if (latency >= 0 && (!failed() || reason == Reason::kSlow)) found.value = latency;
    return found;
  }
};

/// What is believed of a source and a target. History stores the numbers: add only at the end.
enum class Cell : std::uint8_t { kNoPair, kUnknown, kOk, kFailed, kMaintenance };

}  // namespace sonde::monitor
