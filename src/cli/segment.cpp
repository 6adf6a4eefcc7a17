#include <absl/strings/numbers.h>

#include <memory>

#include "base/errors.hpp"
#include "cli/report_option.hpp"
#include "cli/series_commands.hpp"
#include "cli/terminal.hpp"
#include "report/regimes.hpp"

namespace sonde::cli {
namespace {

/// One of several runs that share a table's series. In order, their results are the whole run's.
struct Shard {
  std::uint32_t number = 1;
  std::uint32_t count = 1;

  void parse(const std::string& text) {
    const std::size_t slash = text.find('/');
    if (slash == std::string::npos || !absl::SimpleAtoi(text.substr(0, slash), &number) ||
        !absl::SimpleAtoi(text.substr(slash + 1), &count) || number < 1 || number > count) {
      refuse("expected K/N with K from 1 to N, such as 3/8");
    }
  }

  std::span<const Series> of(std::span<const Series> all) const {
    return all.first(all.size() * number / count).subspan(all.size() * (number - 1) / count);
  }
};

struct SegmentCall {
  std::string path;
  SeriesTableOptions table;
  Shard shard;
  SegmentOptions options;
  std::string report_path;
  bool json = false;

  std::string run() const {
    const report::HtmlReport page(report_path, {path});
    const Progress progress("Segmenting");
    const std::vector<Series> all = read_series(path, table);
    const std::span<const Series> series = shard.of(all);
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
  command
      .parsed(
          "--shard", [call](const std::string& text) { call->shard.parse(text); },
          "Take only the Kth of N equal parts of the series, as in a job array")
      .value_name("K/N");
  add_segment_options(command, call->options);
  command.integer("--smoothing", call->options.smoothing, 1, 1'000'000,
                  "Points in each mean of the smoothed difference");
  command.json_option(call->json);
  report_option(command, call->report_path);
  command.footer("Example: sonde simulate series --example dyadic | sonde segment -");
  command.action([call] { print_result(call->run()); });
}

}  // namespace sonde::cli
