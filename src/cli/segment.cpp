#include <memory>

#include "cli/report_option.hpp"
#include "cli/series_commands.hpp"
#include "cli/terminal.hpp"
#include "report/regimes.hpp"

namespace sonde::cli {
namespace {

struct SegmentCall {
  std::string path;
  SeriesTableOptions table;
  SegmentOptions options;
  std::string report_path;
  bool json = false;

  std::string run() const {
    const report::HtmlReport page(report_path, {path});
    const Progress progress("Segmenting");
    const std::vector<Series> series = read_series(path, table);
    const std::vector<Segmentation> results = segment_each(series, options);
    if (page) page.regimes(series, results, options);
    const auto render = json ? report::regimes_json : report::regimes_text;
    return render(series, results, options);
  }
};

}  // namespace

void add_segment(Command& program) {
  const auto call = std::make_shared<SegmentCall>();
  Command command =
      program.subcommand("segment", "Find when each series of a table changed, and how");
  add_table_options(command, call->path, call->table);
  add_segment_options(command, call->options);
  command.integer("--smoothing", call->options.smoothing, 1, 1'000'000,
                  "Points in each mean of the smoothed difference");
  command.json_option(call->json);
  report_option(command, call->report_path);
  command.footer("Example: sonde simulate series --example dyadic | sonde segment -");
  command.action([call] { print_result(call->run()); });
}

}  // namespace sonde::cli
