#include "sonde/complete.hpp"

#include <algorithm>
#include <memory>

#include "base/errors.hpp"
#include "cli/mesh_commands.hpp"
#include "cli/report_option.hpp"
#include "cli/terminal.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "mesh/trace/stagger.hpp"
#include "report/completion.hpp"
#include "report/mesh_tables.hpp"

namespace sonde::cli {
namespace {

/// A short trace with many names could otherwise ask for all the memory there is.
constexpr std::size_t kMaxImpliedPairs = 400'000'000;

struct Arguments {
  TraceInput input;
  EstimatorOptions estimator;
  std::string pairs;
  std::size_t next = 0;
  bool faults = false;
  std::string explain;
  std::string report;
  bool json = false;
};

PairSet wanted_pairs(const std::string& choice, Trace& trace) {
  if (choice == "seen") return pairs_seen(trace);
  if (!choice.empty()) return read_pairs(choice, trace.endpoints);
  const std::size_t count = trace.endpoints.sources.size() * trace.endpoints.targets.size();
  if (count > kMaxImpliedPairs) {
    refuse(
        "every source with every target makes {} pairs, and the limit is {}; narrow them with "
        "--pairs seen or --pairs FILE",
        io::with_commas(count), io::with_commas(kMaxImpliedPairs));
  }
  return PairSet::between(trace.endpoints);
}

/// Names may hold commas themselves, so every comma is tried.
Pair find_pair(const Endpoints& endpoints, std::string_view text) {
  for (auto comma = text.find(','); comma != std::string::npos; comma = text.find(',', comma + 1)) {
    const auto& [sources, targets] = endpoints;
    const auto source =
        std::ranges::find(sources, io::trim(text.substr(0, comma)), &Endpoint::name);
    const auto target =
        std::ranges::find(targets, io::trim(text.substr(comma + 1)), &Endpoint::name);
    if (source == sources.end() || target == targets.end()) continue;
    return {static_cast<std::uint32_t>(source - sources.begin()),
            static_cast<std::uint32_t>(target - targets.begin())};
  }
  refuse("--explain {}: expected a source and a target of the trace, such as {}", io::quoted(text),
         io::quoted(endpoints.sources.front().name + ',' + endpoints.targets.back().name));
}

std::string diagnose(Estimator& estimator, const Arguments& arguments) {
  Diagnosis* diagnosis = estimator.diagnosis();
  if (diagnosis == nullptr) {
    refuse("{} names no causes; use --method causes", arguments.estimator.method);
  }
  if (arguments.faults) {
    const std::vector<Fault> faults = diagnosis->faults(0.1F);
    return arguments.json ? report::faults_json(faults) : report::faults_text(faults);
  }
  const Pair pair = find_pair(estimator.endpoints(), arguments.explain);
  const auto view = arguments.json ? report::explanation_json : report::explanation_text;
  return view(estimator.endpoints(), pair, diagnosis->explain(pair));
}

void run_complete(const Arguments& arguments) {
  const bool diagnoses = arguments.faults || !arguments.explain.empty();
  if ((arguments.next > 0 && diagnoses) || (arguments.faults && !arguments.explain.empty())) {
    refuse("give only one of --next, --faults and --explain");
  }
  const report::HtmlReport page(arguments.report, {arguments.input.path},
                                {arguments.input.labels, arguments.pairs});
  Trace trace = arguments.input.read();
  if (trace.rounds.size() > 1 && mesh::is_staggered(trace)) {
    tell_user(
        "most rounds hold one source or one target, so the times look staggered: try --round " +
        io::format_duration(mesh::round_lengths(trace).front()));
  }
  Completion completion = [&] {
    const Progress progress("Inferring");
    return Completion(
        trace, wanted_pairs(diagnoses && arguments.pairs.empty() ? "seen" : arguments.pairs, trace),
        arguments.estimator);
  }();

  io::Output out;
  const double time = trace.rounds.back().time;
  if (page) page.completion(completion, time);
  if (diagnoses) {
    out.write(diagnose(completion.estimator(), arguments));
  } else if (arguments.next > 0 && arguments.json) {
    out.write(report::next_probes_json(trace.endpoints, completion.next_probes(arguments.next)));
  } else if (arguments.next > 0) {
    report::write_pairs(out, trace.endpoints, completion.next_probes(arguments.next));
  } else if (arguments.json) {
    report::write_completion_json(out, completion, time);
  } else {
    report::EstimateWriter writer(out, trace.endpoints);
    writer.begin_round(time, completion.estimator().gives_probabilities());
    completion.for_each([&](const Estimate& estimate) { writer.write(estimate); });
  }
  out.commit();
}

}  // namespace

void add_complete(Command& program) {
  const auto arguments = std::make_shared<Arguments>();
  Command command = program.subcommand(
      "complete", "Infer every pair of the last round from whatever was observed");
  const auto set_method = [&options = arguments->estimator](const std::string& name) {
    options.method = parse_method(name);
  };
  command.parsed("--method", set_method, "How to infer")
      .value_name(fmt::format("{}", fmt::join(method_names(), "|")))
      .shown_default(arguments->estimator.method);
  command.text("--pairs", arguments->pairs, "Only the pairs in the trace, or those in a table")
      .value_name("seen|FILE");
  command.integer("--next", arguments->next, 1, PairSet::kMaxSize,
                  "Print the best N probes to run next instead");
  command.flag("--faults", arguments->faults, "Print the likely causes instead");
  command.text("--explain", arguments->explain, "Print why one pair is as it is instead")
      .value_name("SOURCE,TARGET");
  command.json_option(arguments->json);
  report_option(command, arguments->report);
  arguments->input.declare(command);
  add_estimator_flags(command, arguments->estimator);
  command.footer("Example: sonde complete probes.csv --faults");
  command.action([arguments] { run_complete(*arguments); });
}

}  // namespace sonde::cli
