#include "monitor/incidents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

namespace sonde::monitor {
namespace {

bool is_in(const Roster& roster, const Part& part) {
  if (part.kind == Kind::kPair) return roster.pair(part.source, part.target).has_value();
  return (part.source.empty() || roster.source(part.source)) &&
         (part.target.empty() || roster.target(part.target));
}

}  // namespace

Incidents::Incidents(std::string mesh)
    : mesh_(std::move(mesh)), random_(std::random_device()(), std::random_device()()) {}

void Incidents::restore(const Incident& incident) {
  Open& open = open_[{incident.kind, incident.subject}] = {incident};
  open.incident.stale = true;
  for (const auto& [part, since] : incident.members) open.everyone[part] = since;
}

std::vector<Incidents::Change> Incidents::update(const std::vector<Finding>& findings,
                                                 const Roster& roster, const Round& round,
                                                 double wall) {
  const double position =
      static_cast<double>(round.number) + std::clamp((wall - round.start) / round.length, 0.0, 1.0);
  std::map<Part, double> earlier = std::exchange(proven_at_, {});
  for (const Finding& finding : findings) {
    if (finding.confirmed)
      proven_at_[finding.part] = earlier.try_emplace(finding.part, position).first->second;
  }
  for (auto& [key, open] : open_) {
    if (open.whole_at == 0) open.whole_at = round.number;  // restored
  }

  const std::map<Key, Cause> causes =
      sort_into_causes(findings, roster, {open_, proven_at_, mesh_, position});
  std::map<Key, Open> before = std::exchange(open_, {});
  std::vector<Change> changes;
  for (const auto& [key, cause] : causes) {
    const auto known = before.find(key);
    const bool carries_on = known != before.end() &&
                            (cause.confirmed || known->second.incident.state != State::kConfirmed);
    Open& open = open_[key] =
        carries_on ? std::move(before.extract(known).mapped())
                   : Open{{fmt::format("{:016x}", random_.bits()), mesh_, key.first, key.second}};
    if (cause.is_whole) open.whole_at = round.number;
    if (auto change = refresh(open, cause, wall)) changes.push_back(std::move(*change));
  }
  for (auto& [key, open] : before) {
    if (open.incident.state != State::kConfirmed) continue;
    const char* const resolution = resolution_of(open, roster, round);
    changes.push_back(resolve(std::move(open), resolution, wall));
  }
  return changes;
}

std::optional<Incidents::Change> Incidents::refresh(Open& open, const Cause& cause, double wall) {
  Incident& incident = open.incident;
  incident.summary = cause.summary;
  incident.stale = std::ranges::all_of(cause.members, &Finding::stale);
  incident.flapping = std::ranges::any_of(cause.members, &Finding::flapping);
  incident.suppressed = !cause.confirmed && cause.members[0]->in_maintenance;
  const bool is_new = incident.state == State::kSuspected;
  if (is_new) incident.since = std::ranges::min(cause.members, {}, &Finding::since)->since;
  if (!cause.confirmed) return std::nullopt;

  std::vector<Incident::Member> members;
  for (const Finding* member : cause.members) {
    if (!member->confirmed || member->by_pairs) continue;
    members.push_back({member->part, member->since});
    open.everyone.emplace(member->part, member->since);
  }
  std::ranges::sort(members, {}, &Incident::Member::part);
  if (is_new) incident.confirmed_at = wall;
  incident.state = State::kConfirmed;
  if (std::exchange(incident.members, members) == members && !is_new) return std::nullopt;
  return Change{incident, is_new};
}

const char* Incidents::resolution_of(const Open& ended, const Roster& roster,
                                     const Round& round) const {
  const auto any = [&](const auto& holds) {
    return std::ranges::any_of(ended.incident.members, holds, &Incident::Member::part);
  };
  if (any([&](const Part& part) { return proven_at_.contains(part); })) {
    return round.number + 1 >= ended.whole_at + kRoundsToLeave ? "split" : "absorbed";
  }
  return any([&](const Part& part) { return is_in(roster, part); }) ? "recovered" : "removed";
}

Incidents::Change Incidents::resolve(Incident incident, const std::string& resolution,
                                     double wall) {
  incident.state = State::kResolved;
  incident.resolution = resolution;
  incident.resolved_at = std::max(wall, incident.confirmed_at);
  incident.stale = false;
  return {std::move(incident), true};
}

Incidents::Change Incidents::resolve(Open open, const std::string& resolution, double wall) {
  open.incident.members.clear();
  for (const auto& [part, since] : open.everyone) open.incident.members.push_back({part, since});
  return resolve(std::move(open.incident), resolution, wall);
}

std::vector<Incidents::Change> Incidents::remove_all(double wall) {
  std::vector<Change> changes;
  for (auto& [key, open] : std::exchange(open_, {})) {
    if (open.incident.state == State::kConfirmed)
      changes.push_back(resolve(std::move(open), "removed", wall));
  }
  return changes;
}

std::vector<Incident> Incidents::open() const {
  std::vector<Incident> incidents;
  incidents.reserve(open_.size());
  for (const auto& [key, open] : open_) incidents.push_back(open.incident);
  return incidents;
}

}  // namespace sonde::monitor
