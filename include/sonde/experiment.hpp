#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "sonde/replay.hpp"

namespace sonde {

struct Tuning {
  PaperOptions options;
  /// What was chosen, as flags; empty if the method has nothing to tune.
  std::string flags;
};

/// Chooses the parameters that Table 3 of Feng and Germain marks for the method. It sees only the
/// warm-up rounds: their first half is shown whole, and their second half scores each candidate.
Tuning tune(const Trace& trace, const ReplayOptions& options);

struct ExperimentOptions {
  /// Its method and smoothing are set row by row, and its seed is that of the first repeat.
  ReplayOptions replay = {};
  std::size_t repeats = 10;
  bool tune = false;
  /// Called with the share done, from any thread.
  std::function<void(double)> on_progress = {};
};

/// One method on one form of the trace.
struct ExperimentRow {
  std::string method;
  bool smooth = false;
  bool curated = false;
  Budget budget;
  std::string tuned_flags = {};
  std::vector<ReplaySummary> repeats = {};
};

struct Experiment {
  struct Table {
    int number;  ///< in the paper
    std::string title;
    std::vector<std::size_t> rows;  ///< positions in Experiment::rows
  };

  std::size_t warmup = 0;
  std::vector<ExperimentRow> rows;
  /// Table 4 is of running times, and the others of scores.
  std::vector<Table> tables;
  std::vector<std::string> notes;
};

/// The evaluation of Feng and Germain, Tables 4 to 10, with Sonde's own methods as extra rows.
Experiment run_experiment(const Trace& trace, const ExperimentOptions& options = {});

}  // namespace sonde
