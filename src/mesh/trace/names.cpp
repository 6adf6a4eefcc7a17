#include "mesh/trace/names.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/text.hpp"

namespace sonde::mesh {

io::ColumnSpec source_column(std::string given) {
  return {{"source", "src", "from", "origin", "prober"}, "--source-column", std::move(given)};
}

io::ColumnSpec target_column(std::string given) {
  return {{"target", "destination", "dest", "dst", "to"}, "--target-column", std::move(given)};
}

std::uint32_t read_name(const io::TableReader& table, std::size_t column, io::NameIndex& names) {
  const std::string_view cell = table[column];
  if (cell.empty()) table.refuse_cell(column, "a name");
  const std::uint32_t number = names.number(cell.front() == '\'' ? io::name_in_cell(cell) : cell);
  if (number >= kMaxEndpoints) {
    table.refuse_cell(column, fmt::format("at most {} names", io::with_commas(kMaxEndpoints)));
  }
  return number;
}

}  // namespace sonde::mesh
