// How soon incidents are confirmed, and how often wrongly, with simulated agents and clock.
//
//   monitor_incidents dead TRIALS
//   monitor_incidents random|bursts|outages SIZE ROUNDS

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <vector>

#include "../tests/monitor/simulation.hpp"

namespace {

using sonde::Random;
using sonde::test::grid;
using sonde::test::kEpoch;
using sonde::test::kRound;
using sonde::test::SimulatedProbe;
using sonde::test::Simulation;

constexpr double kLoss = 0.01;

/// A random target of 50 x 50 dies at a random moment.
void kill_targets(std::size_t trials, double loss) {
  std::size_t quick = 0;
  std::size_t alone = 0;
  for (std::uint64_t seed = 1000; seed < 1000 + trials; ++seed) {
    Random random(seed);
    const std::string victim = fmt::format("t{}", random.below(50));
    const double death = random.uniform(10, 20);
    Simulation world(grid(50, 50, 0.1), seed);
    world.fails = [&](const SimulatedProbe& probe) {
      return (probe.target == victim && probe.time >= death) || random.chance(loss);
    };
    world.run(30);
    if (world.pages() != std::vector{"target " + victim}) continue;
    ++alone;
    if (world.confirmed[0].confirmed_at <= kEpoch + (death + 2) * kRound) ++quick;
  }
  fmt::print("{} {} {} {}\n", loss, trials, alone, quick);
}

/// Whether an endpoint is in a burst: one round in ten has one, for up to a tenth of the round, at
/// a random place. With `outages`, one round in a hundred has one, for up to the whole round.
bool in_burst(const std::string& endpoint, double time, bool outages) {
  const double round = std::floor(time);
  Random random(std::hash<std::string>()(endpoint), static_cast<std::uint64_t>(round));
  const double longest = outages ? 1 : 0.1;
  if (!random.chance(kLoss / longest)) return false;  // each end gives half the loss
  const double length = random.uniform(0, longest);
  const double start = round + random.uniform(0, 1 - length);
  return time >= start && time < start + length;
}

void watch_healthy_mesh(const std::string& kind, std::size_t size, std::size_t rounds) {
  Random random(7);
  std::size_t lost = 0;
  Simulation world(grid(size, size, 0.1), 7);
  world.fails = [&, is_random = kind == "random",
                 outages = kind == "outages"](const SimulatedProbe& probe) {
    const bool fails = is_random ? random.chance(kLoss)
                                 : in_burst(probe.source, probe.time, outages) ||
                                       in_burst(probe.target, probe.time, outages);
    if (fails) ++lost;
    return fails;
  };
  world.run(rounds);
  for (const auto& incident : world.confirmed) fmt::print(stderr, "{}\n", incident.summary);
  fmt::print("{} {:.4f}\n", world.confirmed.size(),
             static_cast<double>(lost) / static_cast<double>(world.mesh().totals().probes));
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "dead") {
    for (const double loss : {0.0, kLoss}) kill_targets(std::stoul(words.at(1)), loss);
  } else {
    watch_healthy_mesh(words.at(0), std::stoul(words.at(1)), std::stoul(words.at(2)));
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
