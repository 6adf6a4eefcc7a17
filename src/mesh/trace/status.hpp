#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/table.hpp"
#include "sonde/trace.hpp"

namespace sonde::mesh {

/// The names that a status column may go by.
io::Aliases status_aliases();

/// Reads statuses in their many spellings: ok and fail, up and down, true and false, 1 and 0.
class StatusColumn {
 public:
  StatusColumn(const io::TableReader& table, std::size_t column, TraceFormat::One one_means);

  /// Whether the current row's probe failed; unset if the cell is empty.
  std::optional<bool> read() {
    const std::string_view cell = table_[column_];
    for (const auto& [spelling, failed] : met_) {
      if (spelling == cell) return failed;
    }
    return met_.emplace_back(cell, interpret(cell)).second;
  }

 private:
  std::optional<bool> interpret(std::string_view cell) const;

  const io::TableReader& table_;
  std::size_t column_;
  TraceFormat::One one_means_;
  std::vector<std::pair<std::string, std::optional<bool>>> met_;
};

}  // namespace sonde::mesh
