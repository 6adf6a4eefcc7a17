#include "io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/errors.hpp"
#include "io/columns.hpp"
#include "io/names.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "series/layout.hpp"
#include "series/statistics.hpp"
#include "sonde/series.hpp"

namespace sonde {
namespace {

/// A table's columns, read whole.
struct Columns {
  std::vector<double> times;
  std::vector<std::uint32_t> name_numbers;
  io::NameIndex names;
  std::vector<std::vector<double>> values;
};

Columns read_columns(io::TableReader& table, const series::Layout& layout,
                     const Spelling& spelling) {
  std::optional<io::TimeColumn> times;
  if (layout.time) times.emplace(table, *layout.time, spelling);
  std::vector<io::NumberColumn> numbers;
  numbers.reserve(layout.values.size());
  for (const std::size_t column : layout.values) numbers.emplace_back(table, column, spelling);

  Columns columns;
  columns.values.resize(numbers.size());
  while (table.next()) {
    if (times) columns.times.push_back(times->read());
    if (!layout.names.empty()) {
      columns.name_numbers.push_back(columns.names.number(series::row_name(table, layout)));
    }
    for (std::size_t at = 0; at < numbers.size(); ++at) {
      columns.values[at].push_back(numbers[at].read());
    }
  }
  if (times) times->finish_in_order(columns.times);
  for (std::size_t at = 0; at < numbers.size(); ++at) numbers[at].finish(columns.values[at]);
  return columns;
}

void sort_by_time(Series& series) {
  const auto undated = std::ranges::count_if(series.times, [](double t) { return std::isnan(t); });
  if (undated == 0 && std::ranges::is_sorted(series.times)) return;
  std::vector<std::size_t> order(series.times.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t row) { return std::isnan(series.times[row]); });
  if (undated > 0) {
    series.notes.push_back(fmt::format("dropped {} with no time", io::counted(undated, "row")));
  }
  const auto time_of = [&](std::size_t row) { return series.times[row]; };
  if (!std::ranges::is_sorted(order, {}, time_of)) {
    std::ranges::stable_sort(order, {}, time_of);
    series.notes.emplace_back("sorted the rows by time; indices count them in that order");
  }
  for (std::vector<double>* column : {&series.times, &series.values}) {
    std::vector<double> sorted(order.size());
    std::ranges::transform(order, sorted.begin(), [&](std::size_t row) { return (*column)[row]; });
    *column = std::move(sorted);
  }
}

void note_spacing(Series& series) {
  if (series.times.size() < 3) return;
  const double usual = series::usual_step(series.times);
  std::size_t repeated = 0;
  std::size_t uneven = 0;
  double longest = 0;
  for (std::size_t at = 1; at < series.times.size(); ++at) {
    const double step = series.times[at] - series.times[at - 1];
    repeated += step == 0 ? 1 : 0;
    uneven += step > 0 && std::abs(step - usual) > usual / 4 ? 1 : 0;
    longest = std::max(longest, step);
  }
  if (repeated > 0) {
    series.notes.push_back(fmt::format("kept {} with the time of the row before, in file order",
                                       io::counted(repeated, "row")));
  }
  if (uneven > 0) {
    series.notes.push_back(fmt::format(
        "times are uneven ({} unlike the usual {}, the longest {}); took the points as consecutive",
        io::counted(uneven, "step"), io::format_duration(usual), io::format_duration(longest)));
  }
}

/// A series for each name and each column of values.
std::vector<Series> split_by_name(const Columns& columns, const series::Layout& layout) {
  const std::vector<std::string>& titles = layout.titles;
  std::vector<Series> all;
  for (const std::string& name : columns.names.names()) {
    for (std::size_t at = 0; at < titles.size(); ++at) {
      all.push_back({layout.series_name(name, at), {}});
    }
  }
  for (std::size_t row = 0; row < columns.name_numbers.size(); ++row) {
    for (std::size_t at = 0; at < titles.size(); ++at) {
      Series& series = all[columns.name_numbers[row] * titles.size() + at];
      series.values.push_back(columns.values[at][row]);
      if (!columns.times.empty()) series.times.push_back(columns.times[row]);
    }
  }
  return all;
}

}  // namespace

std::vector<Series> read_series(const std::string& path, const SeriesTableOptions& options) {
  io::TableReader table(path);
  const series::Layout layout = series::find_layout(table, options);
  Columns columns = read_columns(table, layout, options.spelling);
  if (columns.values[0].empty()) refuse("{}: the table has a header and no rows", table.name());

  std::vector<Series> all;
  if (layout.names.empty()) {
    for (std::size_t at = 0; at < layout.titles.size(); ++at) {
      all.push_back({layout.titles[at], std::move(columns.values[at])});
      if (at + 1 < layout.titles.size()) all.back().times = columns.times;
    }
    all.back().times = std::move(columns.times);
  } else {
    all = split_by_name(columns, layout);
  }
  for (const std::string& name : layout.wanted_names) {
    if (std::ranges::find(all, name, &Series::name) == all.end()) {
      series::refuse_unknown_series(table, name);
    }
  }
  std::erase_if(all, [&](const Series& series) { return !layout.wants(series.name); });
  for (Series& series : all) {
    sort_by_time(series);
    note_spacing(series);
  }
  all.front().notes.insert(all.front().notes.begin(), layout.notes.begin(), layout.notes.end());
  return all;
}

}  // namespace sonde
