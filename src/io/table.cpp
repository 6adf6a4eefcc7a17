#include "io/table.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/errors.hpp"
#include "io/numbers.hpp"
#include "io/pieces.hpp"
#include "io/text.hpp"
#include "io/times.hpp"

namespace sonde::io {
namespace {

// A comma comes last, since between the others it may be a decimal mark.
constexpr std::array kSeparators = {'\t', ';', '|', ','};
constexpr std::size_t kLinesAhead = 100;

using Row = std::vector<std::string>;

/// Splits a line by RFC 4180, adding to `row`. A line that ends inside quotes leaves `in_quotes`
/// set, and the next call carries on with that cell.
void split_line(std::string_view line, char separator, Row& row, bool& in_quotes) {
  if (in_quotes) {
    row.back() += '\n';
  } else {
    row.emplace_back();
  }
  bool may_open = !in_quotes;  // only spaces have come in this cell
  for (std::size_t at = 0; at < line.size() && row.size() <= kMaxColumns; ++at) {
    if (in_quotes && line.substr(at, 2) == "\"\"") {
      row.back() += line[at++];
    } else if (line[at] == '"' && (in_quotes || may_open)) {
      in_quotes = !in_quotes;
      may_open = false;
    } else if (line[at] == separator && !in_quotes) {
      row.emplace_back();
      may_open = true;
    } else {
      row.back() += line[at];
      may_open = may_open && is_space(line[at]);
    }
  }
}

Row split_alone(std::string_view line, char separator) {
  Row row;
  bool in_quotes = false;
  split_line(line, separator, row, in_quotes);
  for (std::string& cell : row) cell = std::string(trim(cell));
  return row;
}

std::string simplified(std::string_view name) {
  std::string simple;
  for (const char c : name) {
    if (absl::ascii_isalnum(c) || !absl::ascii_isascii(c)) simple += absl::ascii_tolower(c);
  }
  return simple;
}

bool is_number_or_date(const std::string& cell) {
  const DateReadings date = parse_date(cell, absl::UTCTimeZone());
  return parse_number(cell, '.') || parse_number(cell, ',') || date.day_first || date.month_first;
}

std::size_t filled_cells(const Row& row) {
  return row.size() - static_cast<std::size_t>(std::ranges::count(row, std::string()));
}

/// A Prometheus series in a header, such as {job="a"}, has a brace too, but no quote after it.
bool starts_json(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('{')) return false;
  line = trim(line.substr(1));
  return line.empty() || line.starts_with('"');
}

}  // namespace

std::optional<std::size_t> find_column(Cells header, const Aliases& aliases) {
  const auto as_typed = [](std::string_view name) { return std::string(name); };
  const auto without_unit = [](std::string_view name) {
    return simplified(name.substr(0, name.find_first_of("([")));
  };
  for (const std::string& alias : aliases) {
    const std::string simple = simplified(alias);
    auto found = std::ranges::find(header, alias, as_typed);
    if (found == header.end()) found = std::ranges::find(header, simple, simplified);
    if (found == header.end()) found = std::ranges::find(header, simple, without_unit);
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

TableReader::TableReader(LineReader lines, std::vector<ColumnSpec> columns)
    : lines_(std::move(lines)) {
  read_ahead(kLinesAhead);
  if (ahead_.empty()) refuse_line(1, "the file is empty; expected a header and rows");
  for (ColumnSpec& column : columns) column.required = column.required || !column.given.empty();
  if (starts_json(ahead_.front().text)) {
    find_json_keys(columns);
  } else if (columns.empty()) {
    find_worded_header();
  } else {
    find_named_header(columns);
  }
  for (const ColumnSpec& column : columns) {
    const auto position = positions_.emplace_back(find_column(header_, column.names()));
    if (position && std::ranges::count(header_, header_[*position]) > 1) {
      refuse_line(line_number_,
                  fmt::format("two columns are called {}; rename one", quoted(header_[*position])));
    }
  }
}

void TableReader::read_ahead(std::size_t lines) {
  std::size_t filled = 0;
  std::size_t bytes = 0;
  for (std::string_view line; filled < lines && bytes < kMaxLineBytes && lines_.next(line);) {
    const bool blank = line.find_first_not_of(" \t\r,;|\"") == std::string_view::npos;
    if (blank && ahead_.empty()) continue;
    ahead_.push_back({std::string(line), lines_.line_number()});
    filled += blank ? 0 : 1;
    bytes += line.size() + sizeof(Line);
  }
}

void TableReader::find_named_header(const std::vector<ColumnSpec>& columns) {
  // The row that comes closest is the one to complain about.
  std::size_t best_index = 0;
  std::pair<std::size_t, std::size_t> best_score;
  const ColumnSpec* best_lacks = nullptr;
  for (std::size_t index = 0; index < ahead_.size(); ++index) {
    for (const char separator : kSeparators) {
      Row row = split_alone(ahead_[index].text, separator);
      const std::vector<std::string_view> cells(row.begin(), row.end());
      const auto has = [&](const ColumnSpec& column) {
        return find_column(cells, column.names()).has_value();
      };
      const auto lacks = std::ranges::find_if(
          columns, [&](const ColumnSpec& column) { return column.required && !has(column); });
      if (lacks == columns.end()) {
        separator_ = separator;
        adopt_header(std::move(row), index + 1);
        return;
      }
      const std::pair<std::size_t, std::size_t> score(std::ranges::count_if(columns, has),
                                                      ahead_.size() - index);
      if (score > best_score) {
        best_score = score;
        best_index = index;
        best_lacks = &*lacks;
      }
    }
  }
  expect(best_lacks != nullptr, "a row that is no header lacks a column");
  const std::string remedy =
      best_lacks->flag.empty() ? "" : fmt::format("; name it with {}", best_lacks->flag);
  refuse_line(ahead_[best_index].number,
              fmt::format("expected a header with a column {}, found {}{}",
                          quoted(best_lacks->names()[0]), quoted(ahead_[best_index].text), remedy));
}

std::size_t TableReader::choose_separator() {
  // The separator is the one that gives the most rows one width. Among those rows must be the
  // header, if there is one: a comma that splits "1,5" but not "load" is a decimal mark.
  std::size_t best_votes = 0;
  std::size_t width = 1;
  for (const char separator : kSeparators) {
    std::map<std::size_t, std::size_t> votes;
    bool splits_words = false;
    for (const Line& line : ahead_) {
      const Row row = split_alone(line.text, separator);
      if (row.size() == 1) continue;
      ++votes[row.size()];
      splits_words =
          splits_words || &line == &ahead_.front() || !std::ranges::all_of(row, is_number_or_date);
    }
    for (const auto& [cells, count] : votes) {
      if (splits_words && count > best_votes && 3 * count > ahead_.size()) {
        best_votes = count;
        width = cells;
        separator_ = separator;
      }
    }
  }
  if (width == 1) separator_ = '\t';
  return width;
}

void TableReader::find_worded_header() {
  const std::size_t width = choose_separator();
  // A header may leave one cell empty, above a column of row numbers or times. A title fills one.
  const std::size_t full = width > 2 ? width - 1 : width;
  std::optional<std::size_t> header;
  std::size_t data = 0;
  bool names_groups =
      false;  // the header so far has a gap, as "Host,,Load" above the real names has
  for (bool header_is_full = false; data < ahead_.size(); ++data) {
    const Row row = split_alone(ahead_[data].text, separator_);
    const std::size_t filled = filled_cells(row);
    if (row.size() < width || filled == 0 || std::ranges::all_of(row, is_missing)) continue;
    const bool is_data = header_is_full
                             ? std::ranges::any_of(row, is_number_or_date)
                             : is_number_or_date(row[0]) || is_number_or_date(row[width - 1]);
    if (is_data) break;
    const bool is_header = !header_is_full || width == 1 || (names_groups && filled == width);
    if (is_header) header = data;
    names_groups = is_header && filled < width && !row[0].empty();
    header_is_full = header_is_full || filled >= full;
  }
  has_header_ = header.has_value();
  if (header) {
    adopt_header(split_alone(ahead_[*header].text, separator_), *header + 1);
    return;
  }
  Row numbered;
  while (numbered.size() < width) numbered.push_back(std::to_string(numbered.size() + 1));
  adopt_header(std::move(numbered), data);
}

void TableReader::adopt_header(Row names, std::size_t lines_used) {
  line_number_ = ahead_[lines_used == 0 ? 0 : lines_used - 1].number;
  if (names.size() > kMaxColumns) {
    refuse_line(line_number_, fmt::format("there are over {} columns", with_commas(kMaxColumns)));
  }
  ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(lines_used));
  names_ = std::move(names);
  header_.assign(names_.begin(), names_.end());
}

std::vector<Row> TableReader::sample() const {
  if (json_) return json_sample();
  std::vector<Row> rows;
  for (const Line& line : ahead_) {
    Row row = split_alone(line.text, separator_);
    if (filled_cells(row) == 0 || (has_header_ && row == names_)) continue;
    row.resize(header_.size());
    rows.push_back(std::move(row));
  }
  return rows;
}

bool TableReader::next_line(std::string_view& line) {
  if (ahead_.empty()) {
    const bool found = lines_.next(line);
    current_.number = lines_.line_number();
    return found;
  }
  current_ = std::move(ahead_.front());
  ahead_.pop_front();
  line = current_.text;
  return true;
}

void TableReader::split_quoted(std::string_view line) {
  unquoted_.clear();
  bool in_quotes = false;
  split_line(line, separator_, unquoted_, in_quotes);
  for (std::size_t bytes = line.size(); in_quotes; bytes += line.size() + 1) {
    if (bytes > kMaxLineBytes || !next_line(line)) {
      refuse_line(line_number_, "a quote opens here and never closes");
    }
    split_line(line, separator_, unquoted_, in_quotes);
  }
  for (const std::string& cell : unquoted_) cells_.push_back(trim(cell));
}

bool TableReader::next() {
  if (json_) return next_json();
  for (std::string_view line; next_line(line);) {
    line_number_ = current_.number;
    cells_.clear();
    if (line.find('"') == std::string_view::npos) {
      for_each_piece(line, separator_,
                     [&](std::string_view cell) { cells_.emplace_back(trim(cell)); });
    } else {
      split_quoted(line);
    }

    while (cells_.size() > header_.size() && cells_.back().empty()) cells_.pop_back();
    if (std::ranges::all_of(cells_, &std::string_view::empty)) continue;
    if (cells_.size() > header_.size()) {
      refuse_line(line_number_, fmt::format("the row has {} cells; expected {}, as in the header",
                                            cells_.size(), header_.size()));
    }
    if (!has_header_ || !std::ranges::equal(cells_, header_)) return true;
  }
  return false;
}

void TableReader::refuse_cell(std::size_t column, std::string_view expected) const {
  const std::string_view cell = (*this)[column];
  refuse_line(line_number_,
              fmt::format("column {} {}; expected {}", quoted(header_[column]),
                          cell.empty() ? "is empty" : "holds " + quoted(cell), expected));
}

}  // namespace sonde::io
