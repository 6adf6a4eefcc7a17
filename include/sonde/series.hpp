#pragma once

#include <string>
#include <vector>

#include "sonde/spelling.hpp"

namespace sonde {

/// Measurements of one quantity, in order of time.
struct Series {
  std::string name;
  std::vector<double> values;           ///< NaN where one is missing
  std::vector<double> times = {};       ///< seconds since the Unix epoch; empty if there are none
  std::vector<std::string> notes = {};  ///< what was done to the input, for the user
};

struct SeriesTableOptions {
  std::vector<std::string> columns = {};  ///< the series wanted; all, if empty
  std::string time_column = {};           ///< empty to recognise it
  std::string name_column = {};           ///< empty to recognise it
  Spelling spelling = {};
};

/// Reads a table with an optional time column, then either a numeric column per series, or a name
/// column and a value column. Rows are put in order of time. "-" is standard input.
std::vector<Series> read_series(const std::string& path, const SeriesTableOptions& options = {});

}  // namespace sonde
