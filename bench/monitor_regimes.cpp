// How soon regime incidents are raised, how often wrongly, and at what cost. It prints Markdown.

#include <fmt/core.h>

#include <ctime>

#include "../tests/monitor/latency_world.hpp"
#include "series/statistics.hpp"

namespace {

using sonde::Random;
using sonde::test::grid;
using sonde::test::MeshConfig;
using sonde::test::SimulatedProbe;
using sonde::test::Simulation;
namespace monitor = sonde::monitor;

constexpr double kOnset = 80;

/// `plant` gives a world its shift, whose incident must be the only one and have that subject.
void time_shifts(const char* title, const MeshConfig& config, const std::string& subject,
                 const std::function<void(Simulation&, std::uint64_t)>& plant) {
  constexpr std::uint64_t kTrials = 100;
  std::vector<double> delays;
  for (std::uint64_t seed = 0; seed < kTrials; ++seed) {
    Simulation world(config, seed);
    plant(world, seed);
    world.run(150);
    if (world.quiet.size() == 1 && world.quiet[0].subject == subject)
      delays.push_back(sonde::test::round_at(world.quiet[0].confirmed_at) - kOnset);
  }
  fmt::print("| {} | {} of {} | {:.0f} |\n", title, delays.size(), kTrials,
             delays.empty() ? NAN : sonde::series::median(delays));
}

void time_all_shifts() {
  const auto slow = [](double factor, double spread, const char* source, const char* target) {
    return [=](Simulation& world, std::uint64_t seed) {
      sonde::test::set_latencies(world, seed, spread, [=](const SimulatedProbe& probe) {
        const bool is_hit = probe.source.starts_with(source) && probe.target.starts_with(target);
        return is_hit && probe.time >= kOnset ? factor : 1;
      });
    };
  };
  const MeshConfig mesh = grid(30, 30, 0.1);
  fmt::print("| Shift | Exactly its incident | Median delay, in rounds |\n| --- | --- | --- |\n");
  time_shifts("A target's latency doubles", mesh, "t7", slow(2, 0.15, "", "t7"));
  time_shifts("It rises by half", mesh, "t7", slow(1.5, 0.15, "", "t7"));
  time_shifts("It doubles, with 40% jitter", mesh, "t7", slow(2, 0.4, "", "t7"));
  time_shifts("It doubles, with one source", grid(1, 10), "t7", slow(2, 0.15, "", "t7"));
  time_shifts("A source's latency doubles", mesh, "source s7", slow(2, 0.15, "s7", ""));
  time_shifts("Every latency doubles", mesh, "most targets", slow(2, 0.15, "", ""));
  time_shifts("Loss goes from 1% to 5%", mesh, "m", [](Simulation& world, std::uint64_t seed) {
    world.fails = [random = Random(seed, 2)](const SimulatedProbe& probe) mutable {
      return random.chance(probe.time >= kOnset ? 0.05 : 0.01);
    };
  });
}

void count_false_incidents(const char* title, const MeshConfig& config, double spread,
                           const std::function<double(const SimulatedProbe&)>& factor) {
  Simulation world(config);
  sonde::test::set_latencies(world, 0, spread, factor);
  world.fails = [random = Random(2)](const SimulatedProbe&) mutable { return random.chance(0.01); };
  world.run(10'000);
  fmt::print(
      "| {} × {} | {} | {} |\n", config.sources.size(), config.targets.size(), title,
      std::ranges::count(world.quiet, monitor::State::kConfirmed, &monitor::Incident::state));
}

void count_all_false_incidents() {
  const auto steady = [](const SimulatedProbe&) { return 1.0; };
  fmt::print("\n| Mesh | Latency | Incidents in 10,000 rounds |\n| --- | --- | --- |\n");
  for (const MeshConfig& config : {grid(1, 100), grid(50, 50, 0.1), grid(3, 300, 0.1)}) {
    count_false_incidents("Steady", config, 0.15, steady);
    count_false_incidents("Steady, with 40% jitter", config, 0.4, steady);
  }
  count_false_incidents("Doubles and falls back smoothly every 1,440 rounds", grid(1, 100), 0.15,
                        [](const SimulatedProbe& probe) {
                          return 1.5 + std::sin(probe.time * std::numbers::pi / 720) / 2;
                        });
}

/// Of the watching alone, on 100,000 results a round. Every latency doubles halfway.
void time_rounds(std::uint32_t sources, std::uint32_t targets) {
  const MeshConfig config = grid(sources, targets);
  const monitor::Roster roster(config);
  const monitor::Marks resting = {std::vector<bool>(sources), std::vector<bool>(targets)};
  monitor::Regimes regimes;
  regimes.change_endpoints({}, roster.endpoints(), config.regimes);
  Random random(1);
  std::vector<monitor::Sample> samples(100'000);
  std::vector<double> costs;
  for (std::uint64_t number = 1; number <= 300; ++number) {
    for (monitor::Sample& sample : samples) {
      sample.pair = {static_cast<std::uint32_t>(random.below(sources)),
                     static_cast<std::uint32_t>(random.below(targets))};
      sample.latency =
          static_cast<float>(Random(monitor::key_of(sample.pair)).uniform(0.002, 0.2) *
                             sonde::test::jitter(random, 0.3) * (number > 150 ? 2 : 1));
    }
    const double wall = sonde::test::kEpoch + static_cast<double>(number) * config.round;
    const std::clock_t start = std::clock();
    regimes.update({config,
                    roster,
                    {number, wall, config.round},
                    {0, wall + config.round},
                    {},
                    resting[0],
                    resting,
                    {}},
                   samples, {});
    costs.push_back(1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    if (number == 250) fmt::print("| {} × {} | {} ", sources, targets, regimes.open().size());
  }
  fmt::print("| {:.1f} ms | {:.0f} ms |\n", sonde::series::median(costs), std::ranges::max(costs));
}

}  // namespace

int main() try {
  time_all_shifts();
  count_all_false_incidents();
  fmt::print(
      "\n| Mesh | Incidents | CPU time of a round | Of the worst |\n| --- | --- | --- | --- |\n");
  time_rounds(1000, 1000);
  time_rounds(100, 10'000);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
