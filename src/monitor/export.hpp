#pragma once

#include <limits>
#include <string>
#include <vector>

#include "io/output.hpp"

namespace sonde::monitor {

struct ExportOptions {
  std::string place{};  ///< a data directory, or a configuration that names one
  std::string mesh{};   ///< may be empty if the history has only one
  double from = 0;
  double until = std::numeric_limits<double>::max();
};

/// Writes every stored result as a trace, under the start of the round in which it was measured.
void export_trace(const ExportOptions& options, io::Output& out);

/// How a target's time was spent, in seconds, averaged over its sources.
struct Availability {
  std::string target;
  double measured_up = 0;
  double measured_down = 0;
  double inferred_up = 0;
  double inferred_down = 0;
  double unknown = 0;
  /// In maintenance, or failing through the fault of a source or of the whole mesh.
  double excused = 0;
};

std::vector<Availability> availability(const ExportOptions& options);
void export_availability(const ExportOptions& options, io::Output& out);

}  // namespace sonde::monitor
