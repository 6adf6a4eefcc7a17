#pragma once

#include <string>

#include "cli/command.hpp"
#include "sonde/curation.hpp"
#include "sonde/estimator.hpp"
#include "sonde/trace.hpp"

namespace sonde::cli {

/// The trace that a command reads, and the options that say how.
struct TraceInput {
  std::string path;
  std::string labels;
  TraceFormat format;
  TraceFilter filter;

  void declare(Command& command);
  void declare_filters(Command& command);
  /// Reads it, and tells the user what was left out.
  Trace read() const;
};

/// The options of the methods, all but the choice of one.
void add_estimator_flags(Command& command, EstimatorOptions& options);
void add_paper_flags(Command& command, PaperOptions& options);

/// A method's name as the user typed it, checked and in lower case.
std::string parse_method(std::string_view name);

void add_replay(Command& program);
void add_complete(Command& program);
void add_describe(Command& program);
void add_experiment(Command& program);
void add_simulate_mesh(Command& simulate);

}  // namespace sonde::cli
