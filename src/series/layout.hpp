#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/table.hpp"
#include "sonde/series.hpp"

namespace sonde::series {

/// What the columns of a table of series hold.
struct Layout {
  std::optional<std::size_t> time;
  std::vector<std::size_t> names;  ///< together, they say which series a row belongs to
  std::vector<std::size_t> values;
  std::vector<std::string> titles;        ///< of the columns of values
  std::vector<std::string> wanted_names;  ///< the series to keep; all, if empty
  std::vector<std::string> notes;

  /// The name of the series in the `value`-th column of values, in rows with that name.
  std::string series_name(const std::string& row_name, std::size_t value) const;
  bool wants(const std::string& series) const;
};

/// Tells the columns apart by their names and their first rows. Moves past a row of units under
/// the header.
Layout find_layout(io::TableReader& table, const SeriesTableOptions& options);

/// For a reader that cannot go back over its rows: `spelling` with nothing left to detect, as the
/// first rows show it. Refuses a table whose first rows leave it in doubt.
Spelling settled_spelling(const io::TableReader& table, const Layout& layout, Spelling spelling);

[[noreturn]] void refuse_unknown_series(const io::TableReader& table, const std::string& name);

/// The name of the series that the current row belongs to.
std::string row_name(const io::TableReader& table, const Layout& layout);

}  // namespace sonde::series
