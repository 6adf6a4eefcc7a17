#pragma once

// A simulated mesh whose pairs have latencies of their own, for tests and benchmarks.

#include <cmath>

#include "simulation.hpp"

namespace sonde::test {

/// From 2 to 200 ms, by no rule: a source is near some targets and far from others.
inline double usual_latency(const SimulatedProbe& probe) {
  return 0.002 *
         std::pow(100, Random(std::hash<std::string>()(probe.source + probe.target)).uniform());
}

/// A factor for one probe: log-normal jitter, and a stall one time in fifty.
inline double jitter(Random& random, double spread) {
  return std::exp(spread * random.normal()) * (random.chance(0.02) ? random.uniform(2, 20) : 1);
}

/// Gives every pair its usual latency with jitter, times `factor`.
inline void set_latencies(Simulation& world, std::uint64_t seed, double spread,
                          std::function<double(const SimulatedProbe&)> factor) {
  world.latency = [random = Random(seed, 1), spread,
                   factor = std::move(factor)](const SimulatedProbe& probe) mutable {
    return usual_latency(probe) * jitter(random, spread) * factor(probe);
  };
}

/// The round of the simulation that a wall time falls in.
inline double round_at(double wall) { return (wall - kEpoch) / kRound; }

}  // namespace sonde::test
