#include <algorithm>
#include <memory>

#include "base/errors.hpp"
#include "cli/mesh_commands.hpp"
#include "cli/report_option.hpp"
#include "cli/terminal.hpp"
#include "report/evaluation.hpp"

namespace sonde::cli {
namespace {

struct Arguments {
  TraceInput input;
  ExperimentOptions options;
  long warmup = -1;  // until given
  std::string report;
  bool json = false;
};

void run(const Arguments& arguments) {
  ExperimentOptions options = arguments.options;
  if (options.replay.estimator.paper.smooth) {
    refuse("--smooth is not for experiment, whose Tables 7 and 10 have the smoothed methods");
  }
  const report::HtmlReport page(arguments.report, {arguments.input.path}, {arguments.input.labels});
  const Trace trace = arguments.input.read();
  options.replay.warmup =
      arguments.warmup >= 0 ? arguments.warmup : std::min<std::size_t>(20, trace.rounds.size() / 3);
  const Experiment experiment = [&] {
    Progress progress("Replaying");
    options.on_progress = [&](double share) { progress.update(share); };
    return run_experiment(trace, options);
  }();
  for (const std::string& note : experiment.notes) tell_user(note);
  if (page) page.experiment(report::experiment_json(experiment));
  print_result(arguments.json ? report::experiment_json(experiment)
                              : report::experiment_text(experiment));
}

}  // namespace

void add_experiment(Command& program) {
  const auto arguments = std::make_shared<Arguments>();
  ExperimentOptions& options = arguments->options;
  Command command = program.subcommand(
      "experiment", "Rerun the evaluation of Feng and Germain, Tables 4 to 10, on a trace");
  const auto parse_budget = [&options](const std::string& text) {
    options.replay.budget = Budget::parse(text);
  };
  command.parsed("--budget", parse_budget, "Probes per round, as a share or a count")
      .value_name("SHARE")
      .shown_default(Budget{}.text());
  command
      .integer("--warmup", arguments->warmup, 0, 1'000'000'000,
               "Rounds that are shown whole and not scored")
      .shown_default("20, or a third of a short trace");
  command.integer("--repeats", options.repeats, 1, 1000, "Run this many seeds");
  command.flag("--tune", options.tune, "Choose each method's parameters on the warm-up rounds");
  command.json_option(arguments->json);
  report_option(command, arguments->report);
  arguments->input.declare(command);
  arguments->input.declare_filters(command);
  add_estimator_flags(command, options.replay.estimator);
  command.footer("Example: sonde experiment trace.csv.gz --repeats 3");
  command.action([arguments] { run(*arguments); });
}

}  // namespace sonde::cli
