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
};

/// Tells the columns apart by their names and their first rows.
Layout find_layout(const io::TableReader& table, const SeriesTableOptions& options);

/// The name of the series that the current row belongs to.
std::string row_name(const io::TableReader& table, const Layout& layout);

}  // namespace sonde::series
