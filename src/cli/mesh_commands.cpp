#include "cli/mesh_commands.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"

namespace sonde::cli {

void TraceInput::declare(Command& command) {
  const std::string group = "Reading the trace";
  command.text("trace", path, "A table of time, source, target, status and perhaps value")
      .value_name("TRACE")
      .required();
  command.duration("--round", format.round, "Bin the times into rounds of this length")
      .group(group);
  const auto parse_limit = [this](const std::string& text) {
    format.fail_above = io::parse_number(text, '.');
    if (!format.fail_above || !std::isfinite(*format.fail_above)) refuse("expected a number");
  };
  command.parsed("--fail-above", parse_limit, "A value above this is a failure")
      .value_name("X")
      .group(group);
  command
      .choice("--one-means", format.one_means,
              {{"ok", TraceFormat::One::kOk}, {"fail", TraceFormat::One::kFail}},
              "What a status of 1 is")
      .group(group);
  command.text("--labels", labels, "A table of names, each with its site, rack or other labels")
      .value_name("FILE")
      .group(group);
  for (const auto& [name, column] : {std::pair{"time", &format.time_column},
                                     {"source", &format.source_column},
                                     {"target", &format.target_column},
                                     {"status", &format.status_column},
                                     {"value", &format.value_column}}) {
    command
        .text(fmt::format("--{}-column", name), *column, fmt::format("The column of the {}", name))
        .value_name("NAME")
        .group(group);
  }
  command.spelling_options(format.spelling);
}

void TraceInput::declare_filters(Command& command) {
  const std::string group = "Leaving out part of the trace";
  command
      .integer("--min-source-results", filter.min_source_results, 0, 1'000'000'000'000,
               "Sources with fewer results than this")
      .group(group);
  command
      .number("--min-round-share", filter.min_round_share, 0, 1,
              "Rounds with less than this share of the pairs")
      .value_name("SHARE")
      .group(group);
  command.flag("--curate", filter.curate, "In each round, endpoints that are at least 98% failed")
      .group(group);
}

Trace TraceInput::read() const {
  Trace trace = [&] {
    const Progress progress("Reading the trace");
    return read_trace(path, format);
  }();
  if (trace.rows_without_result > 0) {
    tell_user(
        fmt::format("left out {} with no result", io::counted(trace.rows_without_result, "row")));
  }
  if (trace.rows_replaced > 0) {
    tell_user(fmt::format("{} gave way to a later one for the same pair and round",
                          io::counted(trace.rows_replaced, "result")));
  }
  if (const FilterSummary left_out = filter_trace(trace, filter); left_out.results > 0) {
    tell_user(fmt::format(
        "the filters left out {} ({} and {} entirely)", io::counted(left_out.results, "result"),
        io::counted(left_out.sources, "source"), io::counted(left_out.rounds, "round")));
  }
  if (const std::size_t count = labels.empty() ? 0 : read_labels(labels, trace.endpoints)) {
    tell_user(fmt::format("no labels for {}", io::counted(count, "endpoint")));
  }
  return trace;
}

void add_estimator_flags(Command& command, EstimatorOptions& options) {
  command
      .integer("--max-age", options.max_age, 1, 10'000,
               "causes: the most rounds that a pair goes unprobed")
      .shown_default("3 sweeps");
  command.seed_option(options.seed);
  command.threads_option();
  add_paper_flags(command, options.paper);
}

std::string parse_method(std::string_view name) {
  std::string method(io::trim(name));
  absl::AsciiStrToLower(&method);
  const std::vector<std::string> names = method_names();
  if (std::ranges::find(names, method) == names.end()) {
    refuse("expected one of {}", fmt::join(names, ", "));
  }
  return method;
}

void add_mesh_commands(Command& program, Command& simulate) {
  add_replay(program);
  add_complete(program);
  add_describe(program);
  add_experiment(program);
  add_simulate_mesh(simulate);
}

}  // namespace sonde::cli
