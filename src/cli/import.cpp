#include "prometheus/import.hpp"

#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include <cmath>
#include <memory>

#include "base/errors.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "io/text.hpp"

namespace sonde::cli {
namespace {

using prometheus::ImportOptions;

struct Arguments {
  ImportOptions options;
  double start = NAN;  // until given
  double end = absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch());
  double last = 0;
  double step = 60;
  std::string output = "-";
};

auto labels_into(std::vector<std::string>& labels) {
  return [&labels](const std::string& text) { labels = absl::StrSplit(text, ','); };
}

void run(Arguments& arguments) {
  const bool has_start = !std::isnan(arguments.start);
  if (has_start && arguments.last > 0) refuse("give --start or --last, not both");
  const auto milliseconds = [](double seconds) {
    return std::llround(1000 * std::min(seconds, 1e11));
  };
  const double length = arguments.last > 0 ? arguments.last : 86400;
  ImportOptions& options = arguments.options;
  options.query.end = milliseconds(arguments.end);
  options.query.start =
      milliseconds(has_start ? arguments.start : std::max(0.0, arguments.end - length));
  options.query.step = milliseconds(arguments.step);
  for (const std::string& input :
       {options.server.token_file, options.server.basic_auth_file, options.server.ca_file}) {
    io::refuse_overwriting(arguments.output, input);
  }

  io::Output out(arguments.output);
  const prometheus::ImportSummary summary = [&] {
    Progress progress("Importing");
    options.on_progress = [&](double share) { progress.update(share); };
    return prometheus::import(options, out);
  }();
  out.commit();
  tell_user(fmt::format("imported {} of {} series", io::counted(summary.samples, "sample"),
                        io::with_commas(summary.series)));
  for (const std::string& note : summary.notes) tell_user(note);
}

}  // namespace

void add_import_commands(Command& program) {
  using Shape = ImportOptions::Shape;
  const auto arguments = std::make_shared<Arguments>();
  ImportOptions& options = arguments->options;
  Command command = program.family("import", "Fetch a trace or series from another system")
                        .subcommand("prometheus", "Write a Prometheus query's history as CSV");
  command.text("--url", options.server.url, "The server, such as http://localhost:9090")
      .value_name("URL")
      .required();
  command
      .text("--query", options.query.expression,
            "A selector gives the stored samples; any other expression is evaluated at each --step")
      .value_name("PROMQL")
      .required();
  command.duration("--last", arguments->last, "How far back from the end to go")
      .shown_default("1d");
  command.moment("--start", arguments->start, "The first moment, in place of --last");
  command.moment("--end", arguments->end, "The last moment").shown_default("now");
  command.duration("--step", arguments->step, "Time between the values of an expression");
  command.choice("--as", options.shape, {{"trace", Shape::kTrace}, {"series", Shape::kSeries}},
                 "What to write (default: a trace for probe_success, and otherwise series)");
  command
      .parsed("--source-label", labels_into(options.source_labels),
              "Names a probe's source (default: source, prober or job)")
      .value_name("LABEL,...");
  command
      .parsed("--target-label", labels_into(options.target_labels),
              "Names a probe's target (default: target or instance)")
      .value_name("LABEL,...");
  command.text("--output", arguments->output, "Where to write").value_name("FILE");
  command.text("--token-file", options.server.token_file, "Holds a bearer token")
      .value_name("FILE")
      .group("Access");
  command.text("--basic-auth-file", options.server.basic_auth_file, "Holds user:password")
      .value_name("FILE")
      .group("Access");
  command.text("--ca-file", options.server.ca_file, "The authority of the server's certificate")
      .value_name("FILE")
      .group("Access");
  command.duration("--timeout", options.server.timeout, "For each request").group("Access");
  command.footer(
      "Example: sonde import prometheus --url http://localhost:9090 --query probe_success --last "
      "7d > trace.csv");
  command.action([arguments] { run(*arguments); });
}

}  // namespace sonde::cli
