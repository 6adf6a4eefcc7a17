#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sonde/estimator.hpp"
#include "sonde/scores.hpp"
#include "sonde/trace.hpp"

namespace sonde {

/// How many probes a round may have: a share of the pairs on offer, or a count.
struct Budget {
  double share = 0.1;
  std::size_t count = 0;  ///< if not 0, it replaces the share

  /// Reads "10%" or "0.1" as a share and "500" as a count.
  static Budget parse(std::string_view text);
  std::string text() const;
  std::size_t allowance(std::size_t offered) const;
};

/// One scored round, in the order of `truth.pairs`.
struct ReplayedRound {
  const TraceRound& truth;
  std::span<const float> beliefs;
  const std::vector<bool>& probed;
  bool are_probabilities;
};

struct ReplayOptions {
  EstimatorOptions estimator = {};
  Budget budget = {};
  /// Rounds that are shown whole and not scored.
  std::size_t warmup = 0;
  /// Called after each scored round.
  std::function<void(const ReplayedRound&)> on_round = {};
};

struct ReplaySummary {
  std::string method;
  Budget budget;
  std::uint64_t seed = 0;
  std::size_t probes = 0;
  /// Spent inside the method, on the scored rounds.
  double seconds = 0;
  Confusion pooled;
  Confusion unprobed;
  std::vector<Confusion> rounds;
  /// On unprobed pairs; unset for a method that gives no probabilities.
  std::optional<Calibration> calibration;
  /// The most rounds in a row that a pair was on offer and not probed.
  std::size_t longest_unprobed = 0;
  /// Failures of 20 rounds or more.
  FlaggingDelay lasting;
  /// Those of one pair alone: under half of its row and of its column fail.
  FlaggingDelay lasting_alone;
  /// The times of the scored rounds in which the method saw the whole mesh change.
  std::vector<double> changes;
  /// The method's own view of its accuracy, if it keeps one.
  std::optional<Audit> audit;
};

/// Refuses a replay that would mean nothing, with what would put it right. Returns what a reader of
/// its scores should know.
std::vector<std::string> check_replay(const Trace& trace, const ReplayOptions& options);

/// Treats the trace as the truth, lets a method probe its share of each round, and scores it.
ReplaySummary replay(const Trace& trace, const ReplayOptions& options = {});

}  // namespace sonde
