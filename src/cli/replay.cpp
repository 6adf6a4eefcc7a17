#include "report/replay.hpp"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "cli/mesh_commands.hpp"
#include "cli/report_option.hpp"
#include "cli/terminal.hpp"
#include "report/mesh_tables.hpp"
#include "sonde/experiment.hpp"

namespace sonde::cli {
namespace {

struct Arguments {
  TraceInput input;
  ReplayOptions options;
  std::vector<std::string> methods;
  std::vector<Budget> budgets;
  std::size_t repeats = 1;
  std::string estimates;
  std::string report;
  bool tune = false;
  bool json = false;
};

/// Parses "a,b,c" onto the end of `items`.
template <typename Item, typename Parse>
auto list_of(std::vector<Item>& items, Parse parse) {
  return [&items, parse](const std::string& text) {
    const std::vector<std::string> words = absl::StrSplit(text, ',');
    for (const std::string& word : words) items.push_back(parse(word));
  };
}

void fill_defaults(Arguments& arguments) {
  if (arguments.budgets.empty()) arguments.budgets = {Budget{}};
  if (arguments.methods.empty()) {
    arguments.methods = {EstimatorOptions{}.method};
    if (arguments.estimates.empty())
      arguments.methods.insert(arguments.methods.end(), {"smfa", "sweep"});
  }
  if (arguments.estimates.empty()) return;
  if (arguments.methods.size() * arguments.budgets.size() * arguments.repeats > 1) {
    refuse("--estimates holds one run: give one method and one budget, and no --repeats");
  }
  if (arguments.estimates == "-" && arguments.json) {
    refuse("--estimates - and --json would both write to standard output");
  }
  io::refuse_overwriting(arguments.estimates, arguments.input.path);
  io::refuse_overwriting(arguments.estimates, arguments.input.labels);
}

std::vector<std::string> check(const Trace& trace, const Arguments& arguments) {
  std::vector<std::string> notes;
  ReplayOptions options = arguments.options;
  for (const Budget& budget : arguments.budgets) {
    options.budget = budget;
    for (const std::string& note : check_replay(trace, options)) {
      if (std::ranges::find(notes, note) == notes.end()) notes.push_back(note);
    }
  }
  for (const std::string& note : notes) tell_user(note);
  return notes;
}

void write_estimates(report::EstimateWriter& writer, const ReplayedRound& round) {
  writer.begin_round(round.truth.time, round.are_probabilities);
  round.truth.pairs.for_each([&](Pair pair, std::size_t index) {
    const float belief = round.beliefs[index];
    writer.write({pair, round.probed[index], std::isnan(belief) ? 0 : belief});  // as it was scored
  });
}

PaperOptions tuned(const Trace& trace, ReplayOptions options, const Arguments& arguments,
                   std::vector<std::string>& notes) {
  options.estimator.paper = arguments.options.estimator.paper;
  const Tuning tuning = tune(trace, options);
  if (!tuning.flags.empty()) {
    notes.push_back(fmt::format("{} at {} is tuned to {}", options.estimator.method,
                                options.budget.text(), tuning.flags));
    tell_user(notes.back());
  }
  return tuning.options;
}

/// Methods run one after another, so that each one's time is its own; seeds run side by side.
std::vector<ReplaySummary> run_all(const Trace& trace, const Arguments& arguments,
                                   report::EstimateWriter* writer, report::ReplayFilm* film,
                                   std::vector<std::string>& notes) {
  std::vector<ReplaySummary> runs(arguments.methods.size() * arguments.budgets.size() *
                                  arguments.repeats);
  const std::size_t rounds = runs.size() * (trace.rounds.size() - arguments.options.warmup);
  Progress progress("Replaying");
  std::atomic<std::size_t> done = 0;
  ReplayOptions options = arguments.options;
  options.on_round = [&](const ReplayedRound& round) {
    if (writer != nullptr) write_estimates(*writer, round);
    progress.update(static_cast<double>(++done) / static_cast<double>(rounds));
  };
  auto next = runs.begin();
  for (const std::string& method : arguments.methods) {
    for (const Budget& budget : arguments.budgets) {
      options.estimator.method = method;
      options.budget = budget;
      if (arguments.tune) options.estimator.paper = tuned(trace, options, arguments, notes);
      parallel_each(arguments.repeats, [&](std::size_t repeat) {
        ReplayOptions seeded = options;
        seeded.estimator.seed += repeat;
        if (film != nullptr && repeat == 0) {
          seeded.on_round = [&](const ReplayedRound& round) {
            film->add(round);
            options.on_round(round);
          };
        }
        next[repeat] = replay(trace, seeded);
      });
      next += arguments.repeats;
    }
  }
  return runs;
}

void run_replay(Arguments& arguments) {
  fill_defaults(arguments);
  const report::HtmlReport page(arguments.report, {arguments.input.path},
                                {arguments.input.labels, arguments.estimates});
  const Trace trace = arguments.input.read();
  std::vector<std::string> notes = check(trace, arguments);
  report::ReplayFilm film(trace, arguments.options.warmup,
                          arguments.methods.size() * arguments.budgets.size());
  std::vector<ReplaySummary> runs;
  if (arguments.estimates.empty()) {
    runs = run_all(trace, arguments, nullptr, page ? &film : nullptr, notes);
  } else {
    io::Output out(arguments.estimates);
    report::EstimateWriter writer(out, trace.endpoints);
    runs = run_all(trace, arguments, &writer, page ? &film : nullptr, notes);
    out.commit();
  }
  if (page) page.replay(trace, runs, notes, film);
  if (arguments.estimates == "-") return;
  print_result(arguments.json ? report::replay_json(trace, runs, notes)
                              : report::replay_text(trace, runs));
}

}  // namespace

void add_replay(Command& program) {
  const auto arguments = std::make_shared<Arguments>();
  Command command = program.subcommand(
      "replay", "Score methods on a recorded trace, letting each probe only a share of it");
  command
      .parsed("--method", list_of(arguments->methods, parse_method),
              "The methods to score, with commas between")
      .value_name(fmt::format("{}", fmt::join(method_names(), "|")));
  command
      .parsed("--budget", list_of(arguments->budgets, Budget::parse),
              "Probes per round, as a share or a count; several show the trade-off")
      .value_name("SHARE,...")
      .shown_default(Budget{}.text());
  command.integer("--warmup", arguments->options.warmup, 0, 1'000'000'000,
                  "Rounds that are shown whole and not scored");
  command.integer("--repeats", arguments->repeats, 1, 1000, "Run this many seeds");
  command.text("--estimates", arguments->estimates, "Write every verdict to this CSV file")
      .value_name("FILE");
  command.integer("--batches", arguments->options.estimator.batches, 1, 100,
                  "causes: the most batches in a round; 1 plans it all at once");
  command.flag("--tune", arguments->tune,
               "Choose the parameters of the paper's methods on the warm-up rounds");
  command.json_option(arguments->json);
  report_option(command, arguments->report);
  arguments->input.declare(command);
  arguments->input.declare_filters(command);
  add_estimator_flags(command, arguments->options.estimator);
  command.footer("Example: sonde replay trace.csv.gz --budget 2%,5%,10%");
  command.action([arguments] { run_replay(*arguments); });
}

}  // namespace sonde::cli
