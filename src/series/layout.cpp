#include "series/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "base/errors.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/times.hpp"

namespace sonde::series {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// What the first cells of a column look like.
struct Look {
  std::size_t numbers = 0;
  std::size_t dates = 0;
  std::size_t words = 0;
  std::size_t distinct = 0;
  bool rises = true;   // as times and row numbers do
  bool counts = true;  // 0, 1, 2, ... or 1, 2, 3, ...
  bool is_unix = true;

  // A stray word among numbers is an error to point out, and does not make a column of names.
  bool is_numeric() const { return numbers >= words + dates; }
  bool is_full(const Rows& rows) const { return numbers + dates + words == rows.size(); }
};

Look look_at(std::span<const std::vector<std::string>> rows, std::size_t column) {
  Look look;
  std::set<std::string_view> seen;
  std::optional<double> last;
  for (const auto& row : rows) {
    const std::string& cell = row[column];
    if (io::is_missing(cell)) continue;
    seen.insert(cell);
    std::optional<double> number = io::parse_number(cell, '.');
    if (!number) number = io::parse_number(cell, ',');
    if (!number) {
      const io::DateReadings date = io::parse_date(cell, absl::UTCTimeZone());
      ++(date.day_first || date.month_first ? look.dates : look.words);
      continue;
    }
    ++look.numbers;
    look.rises = look.rises && (!last || *number >= *last);
    look.counts = look.counts && (last ? *number == *last + 1 : *number == 0 || *number == 1);
    look.is_unix =
        look.is_unix && io::unix_seconds(*number) > 5e8 && io::unix_seconds(*number) < 4e9;
    last = number;
  }
  look.distinct = seen.size();
  return look;
}

/// What cells that may be read two ways have shown.
struct Votes {
  bool first = false;  // a cell could only be read that way
  bool second = false;
  bool matters = false;

  void add(std::optional<double> first_way, std::optional<double> second_way) {
    first = first || (first_way && !second_way);
    second = second || (second_way && !first_way);
    matters = matters || first_way != second_way;
  }
  bool is_open() const { return matters && !first && !second; }
};

std::size_t named_column(const io::TableReader& table, const std::string& name) {
  if (const auto found = io::find_column(table.header(), {name})) return *found;
  refuse("{}: there is no column {}; the header is {}", table.name(), io::quoted(name),
         io::quoted(fmt::format("{}", fmt::join(table.header(), ", "))));
}

std::optional<std::size_t> find_time(const io::TableReader& table, const std::vector<Look>& looks) {
  const auto dated = std::ranges::find_if(
      looks, [](const Look& look) { return look.dates > look.numbers + look.words; });
  const auto named = io::find_column(
      table.header(), {"time", "timestamp", "datetime", "date", "ts", "epoch", "unixtime"});
  if (named && looks[*named].dates > 0) return named;
  if (dated != looks.end()) return dated - looks.begin();
  if (looks.size() == 1) return std::nullopt;
  if (named) return named;
  const Look& first = looks[0];
  const bool is_unix = first.numbers > 1 && first.is_numeric() && first.rises && first.is_unix;
  return is_unix ? std::optional<std::size_t>(0) : std::nullopt;
}

/// The column that is called a name, even if it holds numbers; past the last, if there is none.
std::size_t find_name(const io::TableReader& table, const std::string& given) {
  if (!given.empty()) return named_column(table, given);
  const io::Cells header = table.header();
  if (header.size() == 1) return 1;
  return io::find_column(header, {"series", "name", "site", "host", "instance"})
      .value_or(header.size());
}

/// Whether the first column only numbers or labels the rows.
bool is_row_label(const io::TableReader& table, const Look& first) {
  const bool has_label_name =
      table.header()[0].empty() ||
      io::find_column(table.header().first(1),
                      {"t", "i", "index", "row", "step", "year", "month", "week", "day", "hour"});
  return first.numbers > 1 && first.rises && (first.counts || has_label_name);
}

/// Whether the first row only gives units: it has no value, and has words above columns of values.
bool starts_with_units(const Rows& rows) {
  if (rows.size() < 2) return false;
  bool has_unit = false;
  for (std::size_t column = 0; column < rows[0].size(); ++column) {
    const Look first = look_at(std::span(rows).first(1), column);
    const Look rest = look_at(std::span(rows).subspan(1), column);
    const auto repeats = [&](const auto& row) { return row[column] == rows[0][column]; };
    if (first.numbers + first.dates > 0) return false;
    if (first.words > 0 && std::any_of(rows.begin() + 1, rows.end(), repeats)) return false;
    has_unit = has_unit || (first.words > 0 && rest.numbers + rest.dates > rest.words);
  }
  return has_unit;
}

}  // namespace

Layout find_layout(io::TableReader& table, const SeriesTableOptions& options) {
  const io::Cells header = table.header();
  Layout layout;
  Rows rows = table.sample();
  if (table.has_header() && starts_with_units(rows) && table.next()) {
    layout.notes.push_back(fmt::format("took line {} for units", table.line_number()));
    rows = table.sample();
  }
  std::vector<Look> looks(header.size());
  for (std::size_t at = 0; at < header.size(); ++at) looks[at] = look_at(rows, at);

  layout.time = options.time_column.empty() ? find_time(table, looks)
                                            : named_column(table, options.time_column);
  const std::size_t name = find_name(table, options.name_column);
  for (const std::string& wanted : options.columns) {
    const auto column = io::find_column(header, {wanted});
    if (column) layout.values.push_back(*column);
    if (!column) layout.wanted_names.push_back(wanted);
  }

  const bool takes_all = layout.values.empty();
  for (std::size_t at = 0; at < header.size(); ++at) {
    const Look& look = looks[at];
    const bool names_rows = options.name_column.empty() && look.words > look.numbers + look.dates &&
                            look.is_full(rows) && 2 * look.distinct <= rows.size();
    if (at == layout.time || (header[at].empty() && look.distinct == 0)) continue;
    if (at == name || names_rows) {
      layout.names.push_back(at);
    } else if (takes_all && look.is_numeric() &&
               (at > 0 || header.size() == 1 || !is_row_label(table, look))) {
      layout.values.push_back(at);
    } else if (takes_all) {
      layout.notes.push_back(fmt::format("column {} labels the rows, and is not read as a series",
                                         io::quoted(header[at])));
    }
  }
  if (layout.values.empty()) {
    refuse("{}: expected a column of numbers; the header is {}", table.name(),
           io::quoted(fmt::format("{}", fmt::join(header, ", "))));
  }
  for (const std::size_t at : layout.values) {
    layout.titles.emplace_back(io::name_in_cell(header[at]));
  }
  return layout;
}

std::string Layout::series_name(const std::string& row_name, std::size_t value) const {
  if (names.empty()) return titles[value];
  return titles.size() == 1 ? row_name : fmt::format("{} {}", row_name, titles[value]);
}

bool Layout::wants(const std::string& series) const {
  return wanted_names.empty() || std::ranges::count(wanted_names, series) > 0;
}

Spelling settled_spelling(const io::TableReader& table, const Layout& layout, Spelling spelling) {
  Votes marks;
  Votes orders;
  for (const auto& row : table.sample()) {
    for (const std::size_t at : layout.values)
      marks.add(io::parse_number(row[at], '.'), io::parse_number(row[at], ','));
    if (!layout.time) continue;
    const io::DateReadings date = io::parse_date(row[*layout.time], absl::UTCTimeZone());
    orders.add(date.day_first, date.month_first);
  }
  if (spelling.decimal == Spelling::Decimal::kDetect) {
    if (marks.is_open() && table.separator() == ';') {
      refuse("{}: the first rows could have decimal points or commas; say which with --decimal",
             table.name());
    }
    const bool has_commas = marks.second || (!marks.first && table.separator() == ';');
    spelling.decimal = has_commas ? Spelling::Decimal::kComma : Spelling::Decimal::kPoint;
  }
  if (spelling.date_order == Spelling::DateOrder::kDetect) {
    if (orders.is_open()) {
      refuse(
          "{}: the first rows could have the day or the month first; say which with --date-order",
          table.name());
    }
    spelling.date_order =
        orders.second ? Spelling::DateOrder::kMonthFirst : Spelling::DateOrder::kDayFirst;
  }
  return spelling;
}

void refuse_unknown_series(const io::TableReader& table, const std::string& name) {
  refuse("{}: there is no column or series called {}", table.name(), io::quoted(name));
}

std::string row_name(const io::TableReader& table, const Layout& layout) {
  std::string name;
  for (const std::size_t column : layout.names) {
    if (column != layout.names.front()) name += ' ';
    name += io::name_in_cell(table[column]);
  }
  return name;
}

}  // namespace sonde::series
