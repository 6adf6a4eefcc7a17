#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "base/random.hpp"
#include "sonde/mesh_simulator.hpp"

namespace sonde {
namespace {

constexpr double kStartTime = 1'704'067'200;  // 2024-01-01
constexpr double kRoundSeconds = 300;

std::vector<Endpoint> name_endpoints(const char* prefix, std::uint32_t count, std::uint32_t sites) {
  const auto digits = [](std::uint32_t limit) { return std::to_string(limit - 1).size(); };
  std::vector<Endpoint> endpoints;
  endpoints.reserve(count);
  for (std::uint32_t index = 0; index < count; ++index) {
    endpoints.push_back({fmt::format("{}{:0{}}", prefix, index, digits(count)),
                         {{"site", fmt::format("site{:0{}}", index % sites, digits(sites))}}});
  }
  return endpoints;
}

/// One step of a two-state chain that is on `rate` of the time, for `length` rounds on average.
bool next_state(Random& random, bool is_on, bool afresh, double rate, double length) {
  if (afresh || rate >= 1) return random.chance(rate);
  const double starts = rate / (1 - rate) / length;
  return random.chance(is_on ? 1 - 1 / length / std::max(starts, 1.0) : starts);
}

}  // namespace

MeshSimulator::MeshSimulator(MeshScenario scenario)
    : scenario_(std::move(scenario)), era_(Random(scenario_.seed).bits()) {
  if (scenario_.sources == 0 || scenario_.targets == 0 || scenario_.sites == 0) {
    refuse("a mesh needs at least one source, one target and one site");
  }
  endpoints_ = {name_endpoints("s", scenario_.sources, scenario_.sites),
                name_endpoints("t", scenario_.targets, scenario_.sites)};
  for (std::uint32_t at = 0; at < scenario_.sources; ++at)
    sources_.push_back({at % scenario_.sites});
  for (std::uint32_t at = 0; at < scenario_.targets; ++at)
    targets_.push_back({at % scenario_.sites});
  step_hosts(true);
}

void MeshSimulator::next_round() {
  ++round_;
  const bool shifts = std::ranges::find(scenario_.shifts, round_) != scenario_.shifts.end();
  if (shifts) era_ = Random(era_).bits();
  step_hosts(shifts);
}

void MeshSimulator::step_hosts(bool afresh) {
  Random random(~era_, round_);
  for (auto* hosts : {&sources_, &targets_}) {
    for (Host& host : *hosts) {
      const bool was_degraded = !afresh && host.fault > 0 && host.fault < 1;
      if (next_state(random, host.fault == 1, afresh, scenario_.dead, 15)) {
        host.fault = 1;
      } else if (!next_state(random, was_degraded, afresh, scenario_.degraded, 10)) {
        host.fault = 0;
      } else if (!was_degraded) {
        host.fault = static_cast<float>(random.uniform(0.1, 0.7));
      }
    }
  }
  for (Host& host : sources_) {
    host.is_silent = next_state(random, host.is_silent, afresh, scenario_.silent, 8);
  }
}

/// Each subject's time is cut into spells of its own phase, and a spell may open with an outage.
bool MeshSimulator::is_in_outage(std::uint64_t subject, double rate, std::size_t shortest,
                                 std::size_t longest) const {
  Random of_subject(era_, subject);
  const std::size_t clock = round_ + of_subject.below(longest);
  Random of_spell(of_subject.bits(), clock / longest);
  const double share_of_spell = static_cast<double>(shortest + longest) / (2.0 * longest);
  if (!of_spell.chance(rate / share_of_spell)) return false;
  return rate >= 1 || clock % longest < shortest + of_spell.below(longest - shortest + 1);
}

PairSet MeshSimulator::offer() const {
  PairSet pairs;
  for (std::uint32_t source = 0; source < scenario_.sources; ++source) {
    if (!sources_[source].is_silent) pairs.add({source, 0}, scenario_.targets);
  }
  return pairs;
}

Result MeshSimulator::probe(Pair pair) const {
  const Host& source = sources_[pair.source];
  const Host& target = targets_[pair.target];
  const auto key = [](std::uint64_t high, std::uint64_t low) { return high << 32U | low; };
  const std::uint64_t own = key(pair.source, pair.target);
  const std::uint64_t link = ~key(source.site, target.site);
  Random random(era_ + 1 + round_, own);
  const double passes = (1 - source.fault) * (1 - target.fault) * (1 - scenario_.transient);
  if (!random.chance(passes) || is_in_outage(own, scenario_.lasting, 20, 60) ||
      (source.site != target.site && is_in_outage(link, scenario_.site_links, 4, 30))) {
    return {pair, true};
  }
  const double distance =
      std::abs(static_cast<double>(source.site) - target.site) / scenario_.sites;
  const double latency = (2 + 120 * distance) * (1 + 0.1 * random.exponential()) / passes;
  return {pair, false, static_cast<float>(std::round(10 * latency) / 10)};
}

double MeshSimulator::time() const { return kStartTime + kRoundSeconds * round_; }

Trace simulate_trace(const MeshScenario& scenario, std::size_t rounds) {
  MeshSimulator simulator(scenario);
  Trace trace;
  trace.endpoints = simulator.endpoints();
  for (std::size_t number = 0; number < rounds; ++number, simulator.next_round()) {
    TraceRound round{simulator.time(), simulator.offer(), {}, {}};
    round.pairs.for_each([&](Pair pair, std::size_t /*index*/) {
      const Result result = simulator.probe(pair);
      round.failed.push_back(result.failed);
      round.values.push_back(result.value);
    });
    if (!round.pairs.empty()) trace.rounds.push_back(std::move(round));
  }
  return trace;
}

}  // namespace sonde
