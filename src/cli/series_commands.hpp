#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"
#include "report/html.hpp"
#include "report/series_words.hpp"
#include "sonde/segmentation.hpp"

namespace sonde::cli {

void add_segment(Command& program);
void add_workload(Command& program);
void add_forecast(Command& program);
void add_watch(Command& program);
void add_simulate_series(Command& simulate);

/// An option whose value is one of the words for an enumeration.
template <typename Value>
Option word_option(Command& command, const std::string& name, Value& target,
                   const std::string& help) {
  return command.choice(name, target, report::words_for(target), help);
}

/// The table, and how to read it.
void add_table_options(Command& command, std::string& path, SeriesTableOptions& options);

/// What `forecast` and `workload --forecast` share.
struct ForecastCall {
  std::size_t horizon = 24;
  bool backtest = false;

  void add_options(Command& command);
  std::string run(std::span<const Series> series, bool json, const report::HtmlReport& page) const;
};

/// How to segment. The smoothing is left to the command, which knows its unit.
void add_segment_options(Command& command, SegmentOptions& options);

}  // namespace sonde::cli
