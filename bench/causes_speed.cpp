// Times whole rounds of `causes` on a simulated mesh, beside summing 8 bytes a pair.
// Usage: causes_speed SIDE BUDGET ROUNDS [TARGETS_PER_SOURCE]

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "base/stopwatch.hpp"
#include "memory.hpp"
#include "mesh/driving.hpp"
#include "mesh/layout.hpp"
#include "sonde/mesh_simulator.hpp"

namespace {

using sonde::Pair;
using sonde::PairSet;
using sonde::Stopwatch;
using sonde::bench::peak_bytes;

/// Integers, since the compiler vectorises their sum, and that is the harder time to match.
double seconds_to_sum(std::size_t count) {
  const std::vector<std::uint64_t> items(count, 1);
  double best = 1e9;
  for (int trial = 0; trial < 7; ++trial) {
    const Stopwatch watch;
    const volatile auto sum [[maybe_unused]] = std::reduce(items.begin(), items.end());
    best = std::min(best, watch.seconds());
  }
  return best;
}

PairSet few_pairs(std::uint32_t side, std::size_t per_source) {
  sonde::Random random(1);
  std::vector<Pair> pairs(side * per_source);
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    pairs[at] = {static_cast<std::uint32_t>(at / per_source),
                 static_cast<std::uint32_t>(random.below(side))};
  }
  return sonde::mesh::to_set(std::move(pairs));
}

void read_all(sonde::Estimator& estimator, const PairSet& offer) {
  const std::uint32_t side = offer.source_limit();
  const bool is_full = offer.size() == std::size_t{side} * side;
  const std::uint32_t height = is_full ? 50 : 1;
  std::vector<float> beliefs;
  for (std::uint32_t source = 0; source < side; source += height) {
    beliefs.resize(offer.row_size(source) * std::min(height, side - source));
    if (is_full) {
      estimator.read_tile({source, 0}, side, beliefs);
    } else {
      sonde::mesh::read_beliefs(estimator, offer, source, beliefs);
    }
  }
}

/// Chooses, updates and estimates every pair. Returns the time spent in the estimator.
double play_round(sonde::Estimator& estimator, const sonde::MeshSimulator& mesh,
                  const PairSet& offer, double budget) {
  const Stopwatch whole;
  double probing = 0;
  estimator.begin_round(offer,
                        static_cast<std::size_t>(budget * static_cast<double>(offer.size())));
  for (auto batch = estimator.ask(); !batch.empty(); batch = estimator.ask()) {
    // Results come back some at a time, as they do from agents.
    for (std::span<const Pair> rest = batch; !rest.empty();) {
      const Stopwatch watch;
      std::vector<sonde::Result> results(std::min<std::size_t>(rest.size(), 10'000));
      std::ranges::transform(rest.first(results.size()), results.begin(),
                             [&](Pair pair) { return mesh.probe(pair); });
      rest = rest.subspan(results.size());
      probing += watch.seconds();
      estimator.tell(results);
    }
  }
  read_all(estimator, offer);
  estimator.end_round();
  return whole.seconds() - probing;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto side = static_cast<std::uint32_t>(std::stoul(words.at(0)));
  sonde::MeshSimulator mesh({.sources = side, .targets = side, .sites = 20, .silent = 0});
  const PairSet offer = words.size() > 3 ? few_pairs(side, std::stoul(words[3])) : mesh.offer();

  std::vector<double> times;
  const double bytes_before = peak_bytes();
  {
    sonde::Endpoints unlabelled = mesh.endpoints();
    for (auto* side_of : {&unlabelled.sources, &unlabelled.targets}) {
      for (sonde::Endpoint& endpoint : *side_of) endpoint.labels.clear();
    }
    const auto estimator = sonde::make_estimator({.method = "causes"});
    estimator->set_endpoints(unlabelled);
    for (int round = 0; round < std::stoi(words.at(2)); ++round, mesh.next_round()) {
      times.push_back(play_round(*estimator, mesh, offer, std::stod(words.at(1))));
    }
  }
  const double bytes = peak_bytes() - bytes_before;
  const double first = times.front();
  std::ranges::sort(times);
  fmt::print(R"({{"pairs": {}, "first": {}, "median": {}, "bytes": {}, "sum": {}}})"
             "\n",
             offer.size(), first, times[times.size() / 2], bytes, seconds_to_sum(offer.size()));
}
