#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sonde/pairs.hpp"
#include "sonde/trace.hpp"

namespace sonde {

/// Each rate is the share of its subjects that is in that state at any time.
struct MeshScenario {
  std::uint32_t sources = 60;
  std::uint32_t targets = 80;
  std::uint32_t sites = 6;
  std::uint64_t seed = 0;
  double dead = 0.03;        ///< endpoints that fail every probe, for 15 rounds on average
  double degraded = 0.03;    ///< endpoints that fail 10 to 70% of them, for 10 rounds on average
  double site_links = 0.02;  ///< links from one site to another that are down, for 4 to 30 rounds
  double lasting = 0.005;    ///< pairs that are down by themselves, for 20 to 60 rounds
  double transient = 0.005;  ///< probes that fail by chance
  double silent = 0.03;      ///< sources that give no results, for 8 rounds on average
  /// Rounds, counted from 0, at which every fault ends and as many others begin.
  std::vector<std::size_t> shifts = {};
};

/// A made-up mesh with known faults. A pair's fate is a hash of its position and the round, so
/// memory goes by the endpoints, and probing in any order or on any thread gives the same results.
class MeshSimulator {
 public:
  /// Starts in round 0.
  explicit MeshSimulator(MeshScenario scenario);

  /// Each has the label "site".
  const Endpoints& endpoints() const { return endpoints_; }
  void next_round();

  /// The pairs of the sources that are not silent.
  PairSet offer() const;
  /// A success has a latency in milliseconds; a failure has none.
  Result probe(Pair pair) const;
  /// Rounds are five minutes apart.
  double time() const;

  /// The share of its probes that an endpoint breaks in this round.
  float source_fault(std::uint32_t source) const { return sources_[source].fault; }
  float target_fault(std::uint32_t target) const { return targets_[target].fault; }

 private:
  struct Host {
    std::uint32_t site;
    float fault = 0;
    bool is_silent = false;
  };

  void step_hosts(bool afresh);
  bool is_in_outage(std::uint64_t subject, double rate, std::size_t shortest,
                    std::size_t longest) const;

  MeshScenario scenario_;
  Endpoints endpoints_;
  std::vector<Host> sources_;
  std::vector<Host> targets_;
  std::size_t round_ = 0;
  std::uint64_t era_;  // seeds the outages since the last shift
};

/// The first `rounds` rounds of a scenario, whole.
Trace simulate_trace(const MeshScenario& scenario, std::size_t rounds);

}  // namespace sonde
