#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/json_lines.hpp"
#include "io/lines.hpp"
#include "io/names.hpp"

namespace sonde::io {

constexpr std::size_t kMaxColumns = 100'000;

using Cells = std::span<const std::string_view>;

/// The names that a column may go by, best first.
using Aliases = std::vector<std::string>;

/// Finds a column whatever the case, spaces and punctuation of its name, and with or without a
/// unit in brackets: "Latency (ms)" answers to "latency".
std::optional<std::size_t> find_column(Cells header, const Aliases& aliases);

/// A column that a reader looks for.
struct ColumnSpec {
  Aliases aliases;
  std::string flag;        ///< the option that names another column, for messages
  std::string given = {};  ///< that option's value; if set, it replaces the aliases
  bool required = true;

  Aliases names() const { return given.empty() ? aliases : Aliases{given}; }
};

/// Reads a table as people save it: commas, semicolons, tabs or bars; quoted cells; title rows
/// above the header; empty rows; a repeated header, as left by joining files. It reads
/// JSON Lines too.
///
/// Cells are views into the read buffer. A callback parser such as libcsv copies each one, and
/// knows no line numbers.
class TableReader {
 public:
  /// The header is the first row that has the required columns. With no `columns`, it is the first
  /// full row of words; a table that starts with data gets the names "1", "2", ...
  explicit TableReader(const std::string& path, std::vector<ColumnSpec> columns = {})
      : TableReader(LineReader(path), std::move(columns)) {}
  TableReader(LineReader lines, std::vector<ColumnSpec> columns);

  /// Where the constructor's `columns[index]` is. Always set for a required or given one.
  std::optional<std::size_t> position(std::size_t index) const { return positions_[index]; }
  Cells header() const { return header_; }
  bool has_header() const { return has_header_; }
  char separator() const { return separator_; }
  const std::string& name() const { return lines_.name(); }

  /// The first rows of data, for readers that tell columns apart by what they hold.
  std::vector<std::vector<std::string>> sample() const;

  /// Moves to the next row of data. False at the end.
  bool next();

  /// A cell of the current row, trimmed and unquoted; empty if the row stops short of it.
  std::string_view operator[](std::size_t column) const {
    return column < cells_.size() ? cells_[column] : std::string_view();
  }
  /// How many cells the current row has.
  std::size_t width() const { return cells_.size(); }
  std::size_t line_number() const { return line_number_; }

  [[noreturn]] void refuse_line(std::size_t line, std::string_view problem) const {
    lines_.refuse_line(line, problem);
  }
  /// Refuses the current row: `file:7: column "status" holds "maybe"; expected ok or fail`.
  [[noreturn]] void refuse_cell(std::size_t column, std::string_view expected) const;

 private:
  struct Line {
    std::string text;
    std::size_t number;
  };

  struct Json {
    JsonLineParser parser;
    std::vector<JsonLineParser::Field> fields;
    NameIndex keys;
    bool takes_every_key = false;
  };

  bool next_line(std::string_view& line);
  void split_quoted(std::string_view line);
  void read_ahead(std::size_t lines);
  void find_named_header(const std::vector<ColumnSpec>& columns);
  /// Returns how many cells it gives a row.
  std::size_t choose_separator();
  void find_worded_header();
  void adopt_header(std::vector<std::string> names, std::size_t lines_used);
  void find_json_keys(const std::vector<ColumnSpec>& columns);
  void split_json(std::string_view line, std::size_t number);
  bool next_json();
  std::vector<std::vector<std::string>> json_sample() const;

  LineReader lines_;
  std::deque<Line> ahead_;  // read to find the header, and not yet returned
  Line current_{};
  std::size_t line_number_ = 0;
  char separator_ = ',';
  bool has_header_ = true;
  std::vector<std::string> names_;
  std::vector<std::string_view> header_;
  std::vector<std::optional<std::size_t>> positions_;
  std::vector<std::string_view> cells_;
  std::vector<std::string> unquoted_;
  std::unique_ptr<Json> json_;  // set for JSON Lines
};

}  // namespace sonde::io
