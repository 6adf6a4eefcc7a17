#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sonde/pairs.hpp"
#include "sonde/spelling.hpp"

namespace sonde {

/// One round's results, in the order of `pairs`.
struct TraceRound {
  double time = 0;  ///< seconds since the Unix epoch
  PairSet pairs;
  std::vector<bool> failed;
  std::vector<float> values;  ///< empty if the trace has none

  Result result(Pair pair, std::size_t index) const {
    return values.empty() ? Result{pair, failed[index]}
                          : Result{pair, failed[index], values[index]};
  }
};

/// Probe results over time. Names are sorted, so the order of a file's rows makes no difference.
struct Trace {
  Endpoints endpoints;
  std::vector<TraceRound> rounds;
  std::size_t rows_without_result = 0;  ///< left out: neither a status nor a value to judge
  std::size_t rows_replaced = 0;        ///< by a later result for the same pair and round
};

/// What a trace's own header and cells do not settle.
struct TraceFormat {
  enum class One { kByColumnName, kOk, kFail };

  std::string time_column;
  std::string source_column;
  std::string target_column;
  std::string status_column;
  std::string value_column;
  /// What a status of 1 or true means; 0, -1 and false mean the other.
  One one_means = One::kByColumnName;
  /// A value above this is a failure, whatever the status.
  std::optional<double> fail_above;
  /// The length of a round in seconds. With 0, each distinct time is one.
  double round = 0;
  Spelling spelling;
};

/// Reads a table of time, source, target, status and perhaps value. "-" is standard input.
Trace read_trace(const std::string& path, const TraceFormat& format = {});

/// Every pair that has a result in some round.
PairSet pairs_seen(const Trace& trace);

/// Reads a table of source and target. Names that `endpoints` lacks are added to it.
PairSet read_pairs(const std::string& path, Endpoints& endpoints);

/// Reads a table of a name and then its labels, such as site and rack, onto the sources and targets
/// of that name. Returns how many endpoints it names none for.
std::size_t read_labels(const std::string& path, Endpoints& endpoints);

}  // namespace sonde
