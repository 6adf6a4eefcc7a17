#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "io/names.hpp"
#include "io/table.hpp"

namespace sonde::mesh {

/// The most sources, and the most targets, that a file may name.
constexpr std::size_t kMaxEndpoints = 1'000'000;

io::ColumnSpec source_column(std::string given = {});
io::ColumnSpec target_column(std::string given = {});

/// The number of the name in the current row's `column`.
std::uint32_t read_name(const io::TableReader& table, std::size_t column, io::NameIndex& names);

}  // namespace sonde::mesh
