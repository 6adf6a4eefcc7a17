#include "sonde/experiment.hpp"

#include <algorithm>
#include <atomic>
#include <optional>
#include <string_view>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "sonde/curation.hpp"

namespace sonde {
namespace {

/// A table of the paper. A star after a method's name means smoothed, as it does there.
struct Design {
  int number;
  std::string title;
  std::vector<std::string_view> methods;
  bool curated = false;
  std::vector<double> budget_multiples = {1};
};

std::vector<Design> designs() {
  return {
      {4, "Time for one round", {"mmmf", "mmmfa", "smf", "smfa", "ssvd", "tensor", "ewm"}},
      {5, "The plain methods", {"mmmf", "ewm", "ssvd", "tensor", "smf"}},
      {6, "Active probing", {"mmmf", "mmmfa", "smf", "smfa"}},
      {7, "Smoothing", {"ssvd*", "tensor*", "mmmf*", "mmmfa", "mmmfa*", "smf*", "smfa", "smfa*"}},
      {8, "The plain methods, curated", {"mmmf", "ewm", "ssvd", "tensor", "smf"}, true},
      {9, "Active probing, curated", {"mmmf", "mmmfa", "smf", "smfa"}, true},
      {10, "Larger budgets, curated", {"smfa*"}, true, {1, 1.5, 2}},
  };
}

Budget times(Budget budget, double multiple) {
  return {std::min(1.0, budget.share * multiple),
          static_cast<std::size_t>(static_cast<double>(budget.count) * multiple)};
}

/// Tables share rows, and each is run once.
std::size_t find_or_add(std::vector<ExperimentRow>& rows, const ExperimentRow& wanted) {
  const auto found = std::ranges::find_if(rows, [&](const ExperimentRow& row) {
    return row.method == wanted.method && row.smooth == wanted.smooth &&
           row.curated == wanted.curated && row.budget.text() == wanted.budget.text();
  });
  if (found != rows.end()) return found - rows.begin();
  rows.push_back(wanted);
  return rows.size() - 1;
}

void add_table(Experiment& experiment, Design design, Budget budget) {
  design.methods.insert(design.methods.end(), {"sweep", "causes"});
  Experiment::Table table{design.number, design.title, {}};
  for (const std::string_view name : design.methods) {
    for (const double multiple : design.budget_multiples) {
      table.rows.push_back(find_or_add(
          experiment.rows, {std::string(name.substr(0, name.find('*'))), name.ends_with('*'),
                            design.curated, times(budget, multiple)}));
    }
  }
  experiment.tables.push_back(std::move(table));
}

/// The curated trace; or nothing, and a note, if too little of it is left to replay.
std::optional<Trace> curated(Trace trace, const ReplayOptions& options,
                             std::vector<std::string>& notes) {
  try {
    filter_trace(trace, {.curate = true});
    for (const std::string& note : check_replay(trace, options)) {
      if (std::ranges::count(notes, note) == 0) notes.push_back("once curated, " + note);
    }
    return trace;
  } catch (const InputError& error) {
    notes.push_back(fmt::format("no Tables 8 to 10: once curated, {}", error.what()));
    return std::nullopt;
  }
}

}  // namespace

Experiment run_experiment(const Trace& trace, const ExperimentOptions& options) {
  if (options.repeats == 0) refuse("an experiment needs at least one repeat");
  Experiment experiment;
  experiment.warmup = options.replay.warmup;
  experiment.notes = check_replay(trace, options.replay);
  const std::optional<Trace> hard = curated(trace, options.replay, experiment.notes);
  for (const Design& design : designs()) {
    if (hard || !design.curated) add_table(experiment, design, options.replay.budget);
  }

  std::atomic<std::size_t> done = 0;
  const auto runs = static_cast<double>(experiment.rows.size() * options.repeats);
  parallel_each(experiment.rows.size(), [&](std::size_t index) {
    ExperimentRow& row = experiment.rows[index];
    const Trace& truth = row.curated ? *hard : trace;
    ReplayOptions settings = options.replay;
    settings.budget = row.budget;
    settings.estimator.method = row.method;
    settings.estimator.paper.smooth = row.smooth;
    if (options.tune) {
      const Tuning tuning = tune(truth, settings);
      settings.estimator.paper = tuning.options;
      row.tuned_flags = tuning.flags;
    }
    row.repeats.resize(options.repeats);
    parallel_each(options.repeats, [&](std::size_t repeat) {
      ReplayOptions seeded = settings;
      seeded.estimator.seed += repeat;
      row.repeats[repeat] = replay(truth, seeded);
      if (options.on_progress) options.on_progress(static_cast<double>(++done) / runs);
    });
  });
  return experiment;
}

}  // namespace sonde
