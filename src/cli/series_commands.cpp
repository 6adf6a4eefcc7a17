#include "cli/series_commands.hpp"

#include "cli/commands.hpp"

namespace sonde::cli {

void add_series_commands(Command& program, Command& simulate) {
  add_segment(program);
  add_workload(program);
  add_forecast(program);
  add_watch(program);
  add_simulate_series(simulate);
}

void add_table_options(Command& command, std::string& path, SeriesTableOptions& options) {
  command.text("TABLE", path, "A table of series; - is standard input").required();
  command.texts("--column", options.columns, "Take only this column or series; may be repeated")
      .value_name("NAME");
  command.text("--time-column", options.time_column, "The column of times, if it is not recognised")
      .value_name("NAME")
      .group("Input");
  command.text("--name-column", options.name_column, "The column that names each row's series")
      .value_name("NAME")
      .group("Input");
  command.spelling_options(options.spelling);
}

void add_segment_options(Command& command, SegmentOptions& options) {
  word_option(command, "--transform", options.transform, "What to segment");
  word_option(command, "--criterion", options.criterion,
              "The code length to minimise; only robust stands up to bursts and outliers");
  word_option(command, "--search", options.search, "How to look for the shortest code");
  word_option(command, "--model", options.model, "What to fit to each segment");
  command.integer("--max-order", options.max_order, 0, kMaxOrder, "Highest autoregressive order");
  command.flag("--keep-cycles", options.keep_cycles, "Do not take out daily and weekly cycles");
  command.seed_option(options.seed);
  command.threads_option();
}

}  // namespace sonde::cli
