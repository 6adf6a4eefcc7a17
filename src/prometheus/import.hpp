#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "io/output.hpp"
#include "prometheus/client.hpp"

namespace sonde::prometheus {

struct ImportOptions {
  enum class Shape {
    kByQuery,  ///< a trace if the query has probe_success or labels are named, and otherwise series
    kTrace,    ///< time,source,target,status, from samples that are 1 for ok and 0 for failed
    kSeries,   ///< time,name,value
  };

  Server server = {};
  Query query = {};
  Shape shape = Shape::kByQuery;
  /// Several labels are joined with a slash. With none, the usual ones are tried.
  std::vector<std::string> source_labels = {};
  std::vector<std::string> target_labels = {};
  /// Called with the share done.
  std::function<void(double)> on_progress = {};
};

struct ImportSummary {
  std::size_t series = 0;
  std::size_t samples = 0;
  std::vector<std::string> notes;
};

/// Writes a query's samples as CSV, in order of time. The caller commits `out`.
ImportSummary import(const ImportOptions& options, io::Output& out);

}  // namespace sonde::prometheus
