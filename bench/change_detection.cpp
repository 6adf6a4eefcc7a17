// What --detect-changes saves SMFA after an abrupt shift, and what it costs without one.
// A shifted trace and its calm twin end in the same rounds, so the difference is the shift's doing.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/parallel.hpp"
#include "sonde/mesh_simulator.hpp"
#include "sonde/replay.hpp"

namespace {

using sonde::Trace;

constexpr std::size_t kSeeds = 100;
constexpr std::size_t kShift = 15;
constexpr std::size_t kRounds = kShift + 5;

struct Shift {
  const char* name;
  double dead;       ///< share of endpoints, in the calm mesh
  double dead_then;  ///< in the other mesh, whose faults end at the shift
  bool replaces;     ///< whether the calm mesh's faults only begin at the shift
};

/// Each count without and with detection.
struct Tally {
  std::array<double, 2> calm_in_all = {};
  std::array<double, 2> calm_after = {};
  std::array<double, 2> shifted_after = {};
  std::array<double, 2> calm_alarms = {};
  std::array<double, 2> shifts_seen = {};
};

double wrong_after_shift(const sonde::ReplaySummary& run) {
  std::size_t wrong = 0;
  for (std::size_t round = kShift; round < kRounds; ++round) wrong += run.rounds[round].wrong();
  return static_cast<double>(wrong);
}

Tally measure(const Shift& shift, std::uint64_t seed) {
  const auto mesh = [](std::uint64_t own_seed, double dead) {
    return sonde::simulate_trace(
        {.sources = 79, .targets = 96, .seed = own_seed, .dead = dead, .silent = 0}, kRounds);
  };
  const Trace calm = mesh(seed, shift.dead);
  const Trace other = mesh(seed + kSeeds, shift.dead_then);
  Trace shifted = calm;
  for (std::size_t round = 0; round < kShift; ++round) {
    std::vector<bool>& failed = shifted.rounds[round].failed;
    for (std::size_t index = 0; index < failed.size(); ++index) {
      failed[index] = other.rounds[round].failed[index] || (failed[index] && !shift.replaces);
    }
  }
  Tally tally;
  for (const bool detects : {false, true}) {
    const sonde::ReplayOptions options{
        {.method = "smfa", .seed = seed, .paper = {.detect_changes = detects}}};
    const sonde::ReplaySummary run = replay(calm, options);
    tally.calm_in_all[detects] = static_cast<double>(run.pooled.wrong());
    tally.calm_after[detects] = wrong_after_shift(run);
    tally.calm_alarms[detects] = static_cast<double>(run.changes.size());
    const sonde::ReplaySummary upset = replay(shifted, options);
    tally.shifted_after[detects] = wrong_after_shift(upset);
    tally.shifts_seen[detects] =
        static_cast<double>(std::ranges::count(upset.changes, calm.rounds[kShift].time));
  }
  return tally;
}

}  // namespace

int main() {
  fmt::print(
      "| Shift | Wrong when calm | Extra | Extra with detection | Removed | Cost when calm | "
      "Shifts reported | Calm rounds reported |\n");
  fmt::print("| --- | --- | --- | --- | --- | --- | --- | --- |\n");
  for (const Shift& shift : {Shift{"All faults replaced, 3% of endpoints dead", 0.03, 0.03, true},
                             Shift{"All faults replaced, 10% dead", 0.1, 0.1, true},
                             Shift{"Most faults end", 0.03, 0.1, false}}) {
    std::vector<Tally> tallies(kSeeds);
    sonde::parallel_each(kSeeds, [&](std::size_t seed) { tallies[seed] = measure(shift, seed); });
    const auto mean = [&](std::array<double, 2> Tally::* counts, bool detects) {
      double sum = 0;
      for (const Tally& tally : tallies) sum += (tally.*counts)[detects];
      return sum / kSeeds;
    };
    const double calm = mean(&Tally::calm_after, false);
    const double extra = mean(&Tally::shifted_after, false) - calm;
    const double left = mean(&Tally::shifted_after, true) - calm;
    fmt::print("| {} | {:.0f} | {:.0f} | {:.0f} | {:.0f}% | {:+.1f}% | {:.0f}% | {:.1f}% |\n",
               shift.name, calm, extra, left, 100 * (1 - left / extra),
               100 * (mean(&Tally::calm_in_all, true) / mean(&Tally::calm_in_all, false) - 1),
               100 * mean(&Tally::shifts_seen, true),
               100 * mean(&Tally::calm_alarms, true) / kRounds);
  }
}
