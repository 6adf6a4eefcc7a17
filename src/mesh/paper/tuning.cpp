#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "sonde/experiment.hpp"

namespace sonde {
namespace {

struct Parameter {
  std::vector<std::string> methods;
  std::vector<double> candidates;
  void (*set)(PaperOptions& options, double value);
  std::string (*flag)(const PaperOptions& options);
};

std::vector<Parameter> marked_parameters() {
  using Norm = PaperOptions::Norm;
  return {
      {{"ssvd", "tensor"},
       {2, 5, 10, 20, 40},
       [](PaperOptions& options, double rank) { options.rank = static_cast<std::size_t>(rank); },
       [](const PaperOptions& options) { return fmt::format("--rank {}", options.rank); }},
      {{"mmmf", "mmmfa"},
       {0, 1},
       [](PaperOptions& options, double trace) {
         options.norm = trace > 0 ? Norm::kTrace : Norm::kMax;
       },
       [](const PaperOptions& options) {
         return fmt::format("--norm {}", options.norm == Norm::kMax ? "max" : "trace");
       }},
      {{"mmmf", "mmmfa", "smf", "smfa"},
       {0.1, 0.3, 1, 3, 10},
       [](PaperOptions& options, double penalty) { options.penalty = penalty; },
       [](const PaperOptions& options) { return fmt::format("--penalty {:g}", options.penalty); }},
      {{"mmmfa", "smfa"},
       {0.25, 0.5, 0.75},
       [](PaperOptions& options, double share) { options.uncertain_share = share; },
       [](const PaperOptions& options) {
         return fmt::format("--uncertain {:g}", options.uncertain_share);
       }},
  };
}

}  // namespace

// One parameter after another, since the whole grid would cost several times as much.
Tuning tune(const Trace& trace, const ReplayOptions& options) {
  if (options.warmup < 2 || options.warmup > trace.rounds.size()) {
    refuse("--tune learns from the warm-up rounds: give a --warmup of 2 or more, within the trace");
  }
  const Trace seen{trace.endpoints, {trace.rounds.begin(), trace.rounds.begin() + options.warmup}};
  Tuning tuning{options.estimator.paper, ""};
  for (const Parameter& parameter : marked_parameters()) {
    if (std::ranges::count(parameter.methods, options.estimator.method) == 0) continue;
    // The value in force comes first, so it wins a tie, and stays if the rounds have no failures.
    std::vector<PaperOptions> candidates = {tuning.options};
    for (const double value : parameter.candidates) {
      PaperOptions candidate = tuning.options;
      parameter.set(candidate, value);
      if (parameter.flag(candidate) != parameter.flag(tuning.options))
        candidates.push_back(candidate);
    }
    std::vector<double> scores(candidates.size());
    parallel_each(candidates.size(), [&](std::size_t index) {
      ReplayOptions trial{options.estimator, options.budget, options.warmup / 2};
      trial.estimator.paper = candidates[index];
      const double mcc = replay(seen, trial).pooled.mcc();
      scores[index] = std::isnan(mcc) ? 0 : mcc;
    });
    tuning.options = candidates[std::ranges::max_element(scores) - scores.begin()];
    if (!tuning.flags.empty()) tuning.flags += ' ';
    tuning.flags += parameter.flag(tuning.options);
  }
  return tuning;
}

}  // namespace sonde
