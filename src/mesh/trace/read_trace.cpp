#include <cmath>

#include "base/errors.hpp"
#include "io/columns.hpp"
#include "mesh/trace/names.hpp"
#include "mesh/trace/rows.hpp"
#include "mesh/trace/status.hpp"
#include "sonde/trace.hpp"

namespace sonde {
namespace {

enum Column { kTime, kSource, kTarget, kStatus, kValue };

std::vector<io::ColumnSpec> trace_columns(const TraceFormat& format) {
  const bool judges_values = format.fail_above.has_value();
  return {{{"time", "timestamp", "datetime", "date", "ts", "round"},
           "--time-column",
           format.time_column},
          mesh::source_column(format.source_column),
          mesh::target_column(format.target_column),
          {mesh::status_aliases(), "--status-column", format.status_column, false},
          {{"value", "latency", "latency_ms", "rtt", "rtt_ms", "loss", "duration"},
           "--value-column",
           format.value_column,
           judges_values}};
}

/// Numbers the times as they come, parsing a cell only when it differs from the one above.
class Times {
 public:
  Times(const io::TableReader& table, const Spelling& spelling)
      : table_(table), position_(*table.position(kTime)), column_(table, position_, spelling) {}

  std::uint32_t read() {
    if (times_.empty() || table_[position_] != last_cell_) {
      last_cell_ = table_[position_];
      times_.push_back(column_.read());
      if (std::isnan(times_.back())) table_.refuse_cell(position_, "a time");
    }
    return static_cast<std::uint32_t>(times_.size() - 1);
  }

  std::vector<double> finish() {
    column_.finish_in_order(times_);
    return std::move(times_);
  }

 private:
  const io::TableReader& table_;
  std::size_t position_;
  io::TimeColumn column_;
  std::string last_cell_;
  std::vector<double> times_;
};

}  // namespace

Trace read_trace(const std::string& path, const TraceFormat& format) {
  io::TableReader table(path, trace_columns(format));
  std::optional<mesh::StatusColumn> status;
  std::optional<io::NumberColumn> value;
  if (const auto column = table.position(kStatus)) status.emplace(table, *column, format.one_means);
  if (const auto column = table.position(kValue)) value.emplace(table, *column, format.spelling);
  if (!status && !format.fail_above) {
    table.refuse_line(table.line_number(),
                      "no column is named \"status\"; name one with --status-column, "
                      "or judge the values with --fail-above");
  }

  mesh::TraceRows rows;
  Times times(table, format.spelling);
  io::NameIndex sources;
  io::NameIndex targets;
  const std::size_t source_at = *table.position(kSource);
  const std::size_t target_at = *table.position(kTarget);
  std::size_t rows_without_status = 0;
  for (bool is_first = true; table.next(); is_first = false) {
    const bool holds_units = is_first && table.width() == table.header().size() &&
                             table[source_at].empty() && table[target_at].empty();
    if (holds_units) continue;
    const std::uint32_t time = times.read();
    const Pair pair{mesh::read_name(table, source_at, sources),
                    mesh::read_name(table, target_at, targets)};
    const std::optional<bool> failed = status ? status->read() : false;
    if (!failed) {
      if (table.width() <= *table.position(kStatus)) {
        table.refuse_cell(*table.position(kStatus), "ok or fail");
      }
      ++rows_without_status;
      continue;
    }
    rows.add(time, pair, *failed);
    if (value) rows.values.push_back(static_cast<float>(value->read()));
  }
  rows.times = times.finish();
  if (value) value->finish(rows.values);
  rows.sources = sources.names();
  rows.targets = targets.names();

  Trace trace = mesh::gather_rounds(std::move(rows), format, !status);
  trace.rows_without_result += rows_without_status;
  if (trace.rounds.empty()) {
    table.refuse_line(table.line_number(), "there are no results; expected a row for each probe");
  }
  return trace;
}

}  // namespace sonde
