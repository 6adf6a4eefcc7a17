#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "base/errors.hpp"
#include "cli/report_option.hpp"
#include "cli/series_commands.hpp"
#include "cli/terminal.hpp"
#include "io/input.hpp"
#include "io/output.hpp"
#include "report/regimes.hpp"
#include "report/series_csv.hpp"

namespace sonde::cli {
namespace {

struct WorkloadCall {
  std::vector<std::string> paths;
  JobLogOptions reading;
  WorkloadOptions options;
  double smoothing = 6 * 3600;
  std::optional<Measure> measure;
  bool forecasts = false;
  ForecastCall forecast;
  std::string series_path;
  std::string report_path;
  bool json = false;

  std::vector<Series> series_to_forecast(const JobLog& log,
                                         std::span<const SiteRegimes> sites) const {
    std::vector<Series> all = settled_series(log, sites, options.measure);
    if (options.measure == Measure::kWorkload) return all;  // its note gives the unit
    for (Series& series : all)
      series.notes.push_back(fmt::format("it counts {} jobs", report::word_for(options.measure)));
    return all;
  }

  std::string run() {
    const report::HtmlReport page(report_path, paths, {series_path});
    for (const std::string& path : paths) io::refuse_overwriting(series_path, path);
    options.segment.smoothing =
        static_cast<std::size_t>(std::clamp(std::round(smoothing / options.step), 1.0, 1e9));
    forecasts = forecasts || forecast.backtest;
    options.measure = measure.value_or(forecasts ? Measure::kRunning : Measure::kWorkload);
    const Progress progress("Reading and segmenting");
    const JobLog log = read_jobs(paths, reading);
    if (log.jobs == 0) refuse("{}: the log has no jobs", io::input_name(paths.back()));
    const std::vector<SiteRegimes> sites = find_site_regimes(log, options);
    if (page && !forecasts) page.workload(log, sites, options);
    if (!series_path.empty()) report::write_site_series(series_path, sites, options.measure);
    if (series_path == "-" && !page) return "";
    const std::string result =
        forecasts ? forecast.run(series_to_forecast(log, sites), json, page)
                  : (json ? report::workload_json : report::workload_text)(log, sites, options);
    return series_path == "-" ? "" : result;
  }
};

void add_reading_options(Command& command, JobLogOptions& reading) {
  report::Words<std::string> formats;
  for (const std::string& name : job_formats()) formats.emplace_back(name, name);
  command.choice("--format", reading.format, formats, "The logs' format, if it is not recognised")
      .group("Input");
  command.text("--by", reading.by, "A series for each site, for each value of a column, or none")
      .value_name("site|none|NAME");
  command.duration("--max-runtime", reading.max_runtime, "Drop jobs that ran this long or longer");
  for (const auto& [event, column] :
       {std::pair("accept", &reading.accept_column), std::pair("start", &reading.start_column),
        std::pair("end", &reading.end_column)}) {
    command
        .text(fmt::format("--{}-column", event), *column,
              fmt::format("A table's column of {} times, if it is not recognised", event))
        .value_name("NAME")
        .group("Input");
  }
  command.text("--columns", reading.columns, "The columns of sacct output that has no header")
      .value_name("NAME,...")
      .group("Input");
  command.spelling_options(reading.spelling);
}

}  // namespace

void add_workload(Command& program) {
  const auto call = std::make_shared<WorkloadCall>();
  Command command = program.subcommand("workload", "Find each site's regimes in schedulers' logs");
  command.texts("LOG", call->paths, "Job logs, read as one; - is standard input").required();
  add_reading_options(command, call->reading);
  report::Words<std::optional<Measure>> measures;
  for (const auto& [word, measure] : report::words_for(Measure()))
    measures.emplace_back(word, measure);
  command.choice("--measure", call->measure, measures,
                 "What to follow at each site (default: workload; running, with --forecast)");
  command.duration("--step", call->options.step, "Time between the points of a series");
  command.duration("--smoothing", call->smoothing,
                   "Length of each mean of the smoothed difference");
  add_segment_options(command, call->options.segment);
  command.flag("--forecast", call->forecasts,
               "Forecast each site, in place of listing its regimes");
  call->forecast.add_options(command);
  command.text("--series", call->series_path, "Also write the series as CSV; - prints only that")
      .value_name("FILE");
  command.json_option(call->json);
  report_option(command, call->report_path);
  command.footer("Example: sonde workload jobs.swf.gz --series workload.csv");
  command.action([call] { print_result(call->run()); });
}

}  // namespace sonde::cli
