#include "sonde/complete.hpp"

#include <cmath>
#include <utility>

#include "mesh/driving.hpp"

namespace sonde {

Completion::Completion(const Trace& trace, PairSet pairs, EstimatorOptions options)
    : last_(trace.rounds.at(trace.rounds.size() - 1)), pairs_(std::move(pairs)) {
  options.batches = 1;  // nothing answers the probes that next_probes chooses
  estimator_ = make_estimator(options);
  estimator_->set_endpoints(trace.endpoints);
  // Offering all that was ever seen at once saves making room for it round by round.
  const PairSet seen = pairs_seen(trace);
  for (const TraceRound& round : trace.rounds) {
    const bool makes_room = &round == &trace.rounds.front() && &round != &last_;
    estimator_->begin_round(makes_room ? seen : pairs_, 0);
    mesh::tell_all(*estimator_, round);
    estimator_->end_round();
  }
}

void Completion::for_each(const std::function<void(const Estimate&)>& visit) {
  std::vector<float> beliefs;
  std::size_t next = 0;
  pairs_.for_each([&](Pair pair, std::size_t /*index*/) {
    if (next == beliefs.size()) {
      beliefs.resize(pairs_.row_size(pair.source));
      mesh::read_beliefs(*estimator_, pairs_, pair.source, beliefs);
      next = 0;
    }
    const float belief = beliefs[next++];
    const bool is_prior = estimator_->gives_probabilities() && !estimator_->has_evidence(pair);
    visit({pair, last_.pairs.contains(pair), is_prior ? NAN : belief});
  });
}

std::vector<Pair> Completion::next_probes(std::size_t count) {
  estimator_->begin_round(pairs_, count);
  std::vector<Pair> probes;
  for (auto batch = estimator_->ask(); !batch.empty(); batch = estimator_->ask()) {
    probes.insert(probes.end(), batch.begin(), batch.end());
  }
  return probes;
}

}  // namespace sonde
