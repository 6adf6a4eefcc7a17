#include "monitor/regimes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <ranges>
#include <unordered_set>

#include "series/statistics.hpp"

namespace sonde::monitor {
namespace {

constexpr double kRoundsToSettle = 120;
/// Beyond this, a shift of latency joins the latest incident.
constexpr std::size_t kMostOpen = 10;
constexpr std::ptrdiff_t kPointsBefore = 40;
/// The present level is taken from this many points.
constexpr std::size_t kLatestPoints = 16;
constexpr std::uint64_t kRoundsBetweenSaves = 10;

bool is_of_failures(const Incident& incident) {
  return incident.members[0].part.kind == Kind::kMesh;
}

Part part_of(Gauge gauge, const Roster& roster) {
  if (gauge.kind == Kind::kMesh) return {};
  return gauge.kind == Kind::kSource ? Part{gauge.kind, roster.source_name(gauge.endpoint)}
                                     : Part{gauge.kind, "", roster.target_name(gauge.endpoint)};
}

/// Empty for a pair, and for an endpoint that has left.
std::optional<Gauge> gauge_of(const Part& part, const Roster& roster) {
  if (part.kind == Kind::kMesh) return Gauge();
  if (part.kind != Kind::kSource && part.kind != Kind::kTarget) return std::nullopt;
  const auto at =
      part.kind == Kind::kSource ? roster.source(part.source) : roster.target(part.target);
  return at ? std::optional(Gauge{part.kind, *at}) : std::nullopt;
}

/// What some incidents take in.
struct Cover {
  Marks endpoints;
  std::unordered_set<std::uint64_t> pairs{};
  bool whole_mesh = false;

  void add(const Incident& incident, const Roster& roster) {
    for (const auto& [part, since] : incident.members) {
      if (part.kind == Kind::kMesh) {
        whole_mesh = true;
      } else if (const auto gauge = gauge_of(part, roster)) {
        endpoints[gauge->side()][gauge->endpoint] = true;
      } else if (const auto pair = roster.pair(part.source, part.target)) {
        pairs.insert(key_of(*pair));
      }
    }
  }

  bool hides(const Sample& sample) const {
    return whole_mesh || sample.late || endpoints[kSources][sample.pair.source] ||
           endpoints[kTargets][sample.pair.target] || pairs.contains(key_of(sample.pair));
  }
};

Cover empty_cover(const Roster& roster) {
  return {{std::vector<bool>(roster.source_count()), std::vector<bool>(roster.target_count())}};
}

double usual_gap(const Regime& regime, const Round& round) {
  return std::max(series::usual_step(regime.times), round.length);
}

/// The open incident that a shift of latency should join, if any.
Incident* host_for(const Shift& shift, std::span<Incident> open, const Round& round) {
  for (Incident& incident : std::views::reverse(open)) {
    if (is_of_failures(incident)) continue;
    const Regime& regime = incident.regime.value();
    const bool is_alike = (regime.after > regime.before) == (shift.step.size() > 0) &&
                          std::abs(shift.onset - incident.since) <= 5 * usual_gap(regime, round);
    if (is_alike || open.size() >= kMostOpen) return &incident;
  }
  return nullptr;
}

double to_the_millionth(double value) { return std::round(value * 1e6) / 1e6; }

}  // namespace

void Regimes::change_endpoints(const Endpoints& before, const Endpoints& after, RegimeMode mode) {
  const bool was_on = std::exchange(is_on_, mode != RegimeMode::kOff);
  if (!is_on_) {
    shifts_ = {};
  } else if (!was_on) {
    shifts_.change_endpoints({}, after);
  } else if (before != after) {
    shifts_.change_endpoints(before, after);
  }
}

std::size_t Regimes::rounds_to_relearn(const MeshConfig& config, const Plan& plan) {
  constexpr std::size_t kMostResults = 6'000'000;
  if (config.regimes == RegimeMode::kOff || plan.allowance == 0) return 0;
  const std::size_t rounds_per_point =
      std::max<std::size_t>(config.targets.size() / plan.allowance, 2);
  return std::min(Track::kMostPoints * std::min<std::size_t>(rounds_per_point, 20),
                  kMostResults / plan.allowance);
}

void Regimes::restore(std::vector<Incident> open, std::vector<Incident> resolved) {
  std::ranges::copy_if(open, std::back_inserter(open_),
                       [](const Incident& incident) { return incident.kind == Kind::kRegime; });
  recalled_ = std::move(resolved);
  std::ranges::move(open, std::back_inserter(recalled_));
}

void Regimes::relearn(const Situation& mesh, const StoredRound& stored) {
  const double end = stored.round.start + stored.round.length;
  Cover outages{mesh.resting};
  Cover changed = empty_cover(mesh.roster);
  for (const Incident& incident : recalled_) {
    if (incident.since < end)
      (incident.kind == Kind::kRegime ? changed : outages).add(incident, mesh.roster);
  }
  std::array<std::vector<std::optional<std::uint32_t>>, 2> places;
  for (const Endpoint& source : stored.endpoints.sources)
    places[kSources].push_back(mesh.roster.source(source.name));
  for (const Endpoint& target : stored.endpoints.targets)
    places[kTargets].push_back(mesh.roster.target(target.name));
  std::vector<Sample> samples;
  for (Sample sample : stored.samples) {
    const auto source = places[kSources][sample.pair.source];
    const auto target = places[kTargets][sample.pair.target];
    if (!source || !target) continue;
    sample.pair = {*source, *target};
    if (!outages.hides(sample)) samples.push_back(sample);
  }
  shifts_.add(samples, stored.round.start, changed.endpoints);

  std::erase_if(recalled_, [&](const Incident& incident) {
    const bool is_over =
        incident.state == State::kResolved && incident.resolved_at < end + stored.round.length / 2;
    if (is_over && incident.kind == Kind::kRegime) release(mesh.roster, incident);
    return is_over;
  });
}

std::vector<Incidents::Change> Regimes::update(const Situation& mesh,
                                               std::span<const Sample> samples,
                                               std::span<const Incident> others) {
  recalled_.clear();
  if (!is_on_) return remove_all(mesh.now.wall);
  Cover outages{mesh.resting};
  for (const Incident& incident : others) outages.add(incident, mesh.roster);
  Cover changed = empty_cover(mesh.roster);
  for (const Incident& incident : open_) changed.add(incident, mesh.roster);
  std::vector<Sample> kept(samples.begin(), samples.end());
  std::erase_if(kept, [&](const Sample& sample) { return outages.hides(sample); });
  shifts_.add(kept, mesh.round.start, changed.endpoints);

  std::vector<Incidents::Change> changes;
  for (Incident& incident : std::exchange(open_, {})) {
    if (const char* const resolution = follow(mesh, incident)) {
      changes.push_back(Incidents::resolve(std::move(incident), resolution, mesh.now.wall));
      release(mesh.roster, changes.back().incident);
      continue;
    }
    const bool has_grown = recruit(mesh, incident, changed.endpoints);
    incident.summary = regime_summary(incident);
    if (has_grown || mesh.round.number % kRoundsBetweenSaves == 0) changes.push_back({incident});
    open_.push_back(std::move(incident));
  }

  for (const Shift& shift : shifts_.find(changed.endpoints)) {
    const Gauge gauge = shift.gauge;
    const bool is_rate = gauge.kind == Kind::kMesh;
    if (is_rate ? changed.whole_mesh : changed.endpoints[gauge.side()][gauge.endpoint]) continue;
    if (Incident* const host = is_rate ? nullptr : host_for(shift, open_, mesh.round)) {
      host->members.push_back({part_of(gauge, mesh.roster), shift.onset});
      continue;
    }
    Incident& incident = open_.emplace_back(start(mesh, shift));
    changed.add(incident, mesh.roster);
    recruit(mesh, incident, changed.endpoints);
    incident.subject = regime_subject(incident, mesh.roster);
    incident.summary = regime_summary(incident);
    changes.push_back({incident, true});
  }
  return changes;
}

Incident Regimes::start(const Situation& mesh, const Shift& shift) const {
  std::random_device random;
  Incident incident{.id = fmt::format("{:08x}{:08x}", random(), random()),
                    .mesh = mesh.config.name,
                    .kind = Kind::kRegime,
                    .state = State::kConfirmed,
                    .since = shift.onset,
                    .confirmed_at = mesh.now.wall,
                    .members = {{part_of(shift.gauge, mesh.roster), shift.onset}},
                    .quiet = mesh.config.regimes != RegimeMode::kAlert};
  const auto in_units = shifts_.units(shift.gauge);
  incident.regime = {to_the_millionth(in_units(shift.step.before)),
                     to_the_millionth(in_units(shift.step.after))};
  plot(incident, shift.gauge);
  return incident;
}

/// Adds the endpoints that turn out to have shifted with it, and says whether there were any.
bool Regimes::recruit(const Situation& mesh, Incident& incident, Marks& changed) const {
  if (is_of_failures(incident)) return false;
  const Regime& regime = incident.regime.value();
  const std::vector<Gauge> gauges =
      shifts_.moved_with(incident.since, regime.after > regime.before, changed);
  for (const Gauge gauge : gauges) {
    changed[gauge.side()][gauge.endpoint] = true;
    incident.members.push_back({part_of(gauge, mesh.roster), incident.since});
  }
  return !gauges.empty();
}

/// Adds the points that the incident's plot lacks.
void Regimes::plot(Incident& incident, Gauge gauge) const {
  Regime& regime = incident.regime.value();
  const std::vector<Track::Point> points = shifts_.track(gauge).points();
  const auto in_units = shifts_.units(gauge);
  const auto onset = std::ranges::lower_bound(points, incident.since, {}, &Track::Point::time);
  for (auto point = onset - std::min(onset - points.begin(), kPointsBefore); point < points.end();
       ++point) {
    if (!regime.times.empty() && point->time <= regime.times.back()) continue;
    regime.times.push_back(point->time);
    regime.values.push_back(to_the_millionth(in_units(point->value)));
  }
}

/// Brings an incident up to date. Returns its resolution, or null if it goes on.
const char* Regimes::follow(const Situation& mesh, Incident& incident) const {
  const std::optional<Gauge> gauge = gauge_of(incident.members[0].part, mesh.roster);
  if (!gauge) return mesh.config.members_known ? "removed" : nullptr;
  plot(incident, *gauge);
  Regime& regime = incident.regime.value();
  incident.stale = mesh.round.start - regime.times.back() > 5 * usual_gap(regime, mesh.round);

  const std::size_t count =
      regime.times.end() - std::ranges::lower_bound(regime.times, incident.since);
  const std::span changed = std::span(regime.values).last(count);
  if (count >= kLatestPoints) {
    const double latest = trimmed_mean(changed.last(kLatestPoints));
    if ((latest - regime.before) / (regime.after - regime.before) < 0.25) return "recovered";
  }
  // The latest points may be those of a recovery.
  if (count >= 2 * kLatestPoints)
    regime.after = to_the_millionth(trimmed_mean(changed.first(count - kLatestPoints)));
  // By either clock, so that a wall clock which steps back cannot make the plot grow for ever.
  const bool is_old =
      mesh.now.wall - incident.confirmed_at >= kRoundsToSettle * mesh.round.length ||
      count > 2 * Track::kMostPoints;
  return is_old ? "settled" : nullptr;
}

/// Watches an incident's members again. One that is not back where it was will be found anew.
void Regimes::release(const Roster& roster, const Incident& ended) {
  for (const auto& [part, since] : ended.members) {
    const std::optional<Gauge> gauge = gauge_of(part, roster);
    if (!gauge) continue;
    if (ended.resolution == "settled") {
      shifts_.accept(*gauge);
    } else {
      shifts_.undo(*gauge, since);
    }
  }
}

std::vector<Incidents::Change> Regimes::remove_all(double wall) {
  std::vector<Incidents::Change> changes;
  for (Incident& incident : std::exchange(open_, {}))
    changes.push_back(Incidents::resolve(std::move(incident), "removed", wall));
  return changes;
}

}  // namespace sonde::monitor
