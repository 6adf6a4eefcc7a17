#include "sonde/watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/columns.hpp"
#include "io/growing_file.hpp"
#include "io/names.hpp"
#include "io/table.hpp"
#include "io/text.hpp"
#include "series/layout.hpp"

namespace sonde {
namespace {

constexpr std::size_t kMaxSeries = 100'000;

struct Watched {
  std::string name;
  bool is_wanted;
  ChangeDetector detector;
};

}  // namespace

void watch_table(
    const std::string& path, const WatchOptions& options,
    const std::function<void(const std::string& series, const Change& change)>& report) {
  const bool follows = options.follow && path != "-";
  io::TableReader table(
      follows ? io::LineReader(path, io::open_growing_file(path)) : io::LineReader(path), {});
  const series::Layout layout = series::find_layout(table, options.table);
  const Spelling spelling = series::settled_spelling(table, layout, options.table.spelling);
  std::optional<io::TimeColumn> times;
  if (layout.time) times.emplace(table, *layout.time, spelling);
  std::vector<io::NumberColumn> numbers;
  numbers.reserve(layout.values.size());
  for (const std::size_t column : layout.values) numbers.emplace_back(table, column, spelling);

  io::NameIndex names;
  std::vector<Watched> all;
  while (table.next()) {
    const double time = times ? times->read() : NAN;
    const std::size_t number = names.number(series::row_name(table, layout));
    for (std::size_t at = 0; at < numbers.size(); ++at) {
      if (number * numbers.size() + at == all.size()) {
        if (all.size() == kMaxSeries) {
          table.refuse_line(table.line_number(),
                            fmt::format("there are over {} series", io::with_commas(kMaxSeries)));
        }
        const std::string name = layout.series_name(names.names()[number], at);
        all.push_back({name, layout.wants(name), {}});
      }
      Watched& watched = all[number * numbers.size() + at];
      if (!watched.is_wanted) continue;
      if (const auto change = watched.detector.add(numbers[at].read(), time))
        report(watched.name, *change);
    }
  }
  for (const std::string& name : layout.wanted_names) {
    if (std::ranges::find(all, name, &Watched::name) == all.end())
      series::refuse_unknown_series(table, name);
  }
}

}  // namespace sonde
