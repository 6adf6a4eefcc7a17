#pragma once

#include <cstddef>
#include <vector>

#include "sonde/trace.hpp"

namespace sonde {

/// What to leave out of a trace, in this order. The defaults leave out nothing.
struct TraceFilter {
  /// Sources with fewer results than this in the whole trace.
  std::size_t min_source_results = 0;
  /// Rounds that hold less than this share of the pairs ever seen.
  double min_round_share = 0;
  /// In each round, the sources and targets of which at least 98% of the results failed.
  bool curate = false;
};

struct FilterSummary {
  std::size_t sources = 0;
  std::size_t rounds = 0;
  std::size_t results = 0;  ///< left out for any reason
};

/// Throws InputError if nothing would be left.
FilterSummary filter_trace(Trace& trace, const TraceFilter& filter);

struct TraceDescription {
  struct Round {
    double time = 0;
    std::size_t results = 0;
    std::size_t failures = 0;
  };

  std::size_t sources = 0;
  std::size_t targets = 0;
  std::size_t pairs = 0;  ///< that have a result in some round
  std::vector<Round> rounds;
  /// How many results have each duration, from 1 on. A result's duration is the number of rounds,
  /// its own included, until its pair has the other status or no result.
  std::vector<std::size_t> ok_durations;
  std::vector<std::size_t> failed_durations;
};

TraceDescription describe(const Trace& trace);

}  // namespace sonde
