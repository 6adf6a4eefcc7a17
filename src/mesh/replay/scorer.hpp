#pragma once

#include <cstdint>
#include <vector>

#include "sonde/replay.hpp"

namespace sonde::mesh {

/// Adds up a replay's scores, round by round.
class Scorer {
 public:
  Scorer(const Trace& trace, ReplaySummary& summary);

  /// Notes the failures of a warm-up round: those that began there have no delay to score.
  void pass_over(const TraceRound& round);
  void score(const ReplayedRound& round);
  void finish();

 private:
  /// A pair's current run of failures.
  struct Outage {
    std::uint32_t length = 0;
    std::uint32_t delay = 0;
    bool is_scored = true;

    void extend(bool flagged) {
      if (!flagged && delay == length) ++delay;
      ++length;
    }
    void close(FlaggingDelay& total);
  };

  struct History {
    std::uint32_t unprobed = 0;
    Outage any;
    Outage alone;
  };

  /// Calls `visit(index, history, failed, alone)` for each pair of the round.
  template <typename Visit>
  void for_each_pair(const TraceRound& round, Visit visit);

  const Endpoints& endpoints_;
  ReplaySummary& summary_;
  PairSet seen_;
  std::vector<History> histories_;
};

}  // namespace sonde::mesh
