#include "sonde/replay.hpp"

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "mesh/driving.hpp"
#include "mesh/replay/scorer.hpp"

namespace sonde {
namespace {

/// Calls the method and adds the time it took to `seconds`.
template <typename Call>
void timed(double& seconds, Call call) {
  const Stopwatch watch;
  call();
  seconds += watch.seconds();
}

/// Answers the method's questions from the truth, and returns which pairs it probed.
std::vector<bool> probe_round(Estimator& estimator, const TraceRound& truth, std::size_t allowance,
                              ReplaySummary& summary) {
  std::vector<bool> probed(truth.pairs.size());
  std::vector<Pair> batch;
  std::vector<Result> results;
  timed(summary.seconds, [&] {
    estimator.begin_round(truth.pairs, allowance);
    batch = estimator.ask();
  });
  while (!batch.empty()) {
    results.clear();
    for (const Pair pair : batch) {
      const auto index = truth.pairs.index_of(pair);
      expect(index.has_value(), "a method probes only what is on offer");
      probed[*index] = true;
      results.push_back(truth.result(pair, *index));
    }
    summary.probes += batch.size();
    timed(summary.seconds, [&] {
      estimator.tell(results);
      batch = estimator.ask();
    });
  }
  return probed;
}

void read_round(Estimator& estimator, const PairSet& pairs, std::span<float> beliefs) {
  for (std::uint32_t source = 0; source < pairs.source_limit(); ++source) {
    const std::size_t size = pairs.row_size(source);
    mesh::read_beliefs(estimator, pairs, source, beliefs.first(size));
    beliefs = beliefs.subspan(size);
  }
}

}  // namespace

ReplaySummary replay(const Trace& trace, const ReplayOptions& options) {
  ReplaySummary summary;
  summary.method = options.estimator.method;
  summary.budget = options.budget;
  summary.seed = options.estimator.seed;
  mesh::Scorer scorer(trace, summary);
  const auto estimator = make_estimator(options.estimator);
  estimator->set_endpoints(trace.endpoints);

  std::vector<float> beliefs;
  for (std::size_t number = 0; number < trace.rounds.size(); ++number) {
    const TraceRound& truth = trace.rounds[number];
    if (number < options.warmup) {
      estimator->begin_round(truth.pairs, 0);
      mesh::tell_all(*estimator, truth);
      estimator->end_round();
      scorer.pass_over(truth);
      continue;
    }
    const std::size_t allowance = options.budget.allowance(truth.pairs.size());
    const std::vector<bool> probed = probe_round(*estimator, truth, allowance, summary);
    beliefs.resize(truth.pairs.size());
    timed(summary.seconds, [&] {
      read_round(*estimator, truth.pairs, beliefs);
      estimator->end_round();
    });
    const ReplayedRound round{truth, beliefs, probed, estimator->gives_probabilities()};
    scorer.score(round);
    if (estimator->saw_change()) summary.changes.push_back(truth.time);
    if (options.on_round) options.on_round(round);
  }
  scorer.finish();
  if (const Diagnosis* diagnosis = estimator->diagnosis()) summary.audit = diagnosis->audit();
  return summary;
}

}  // namespace sonde
