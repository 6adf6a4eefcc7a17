// Watches 50 hosts that probe one another, at a tenth of the probes, and names the one that is
// down.

#include <iostream>
#include <sonde/estimator.hpp>
#include <string>
#include <vector>

namespace {

/// Your own probe goes here. In this one, node17 answers nobody.
sonde::Result probe(sonde::Pair pair) { return {.pair = pair, .failed = pair.target == 17}; }

}  // namespace

int main() {
  std::vector<sonde::Endpoint> hosts(50);
  for (std::size_t at = 0; at < hosts.size(); ++at) hosts[at].name = "node" + std::to_string(at);

  const auto estimator = sonde::make_estimator();
  estimator->set_endpoints({.sources = hosts, .targets = hosts});
  const sonde::PairSet pairs = sonde::PairSet::between(estimator->endpoints());

  for (int round = 0; round < 3; ++round) {
    estimator->begin_round(pairs, pairs.size() / 10);
    for (auto batch = estimator->ask(); !batch.empty(); batch = estimator->ask()) {
      std::vector<sonde::Result> results;
      results.reserve(batch.size());
      for (const sonde::Pair pair : batch) results.push_back(probe(pair));
      estimator->tell(results);
    }
    estimator->end_round();
  }

  for (const sonde::Fault& fault : estimator->diagnosis()->faults(0.9F)) {
    std::cout << fault.subject << " is at fault\n";
  }
}
