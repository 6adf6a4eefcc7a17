#include "monitor/incidents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

#include "io/text.hpp"

namespace sonde::monitor {
namespace {

constexpr double kGroupShare = 0.8;
constexpr std::size_t kMassSilence = 10;  // or most sources, if that is fewer
/// Parts of one cause are confirmed and cleared at slightly different times. A part waits this many
/// rounds for a suspected wider cause, and a wider cause this many for its last parts.
constexpr double kRoundsToJoin = 2;
constexpr std::uint64_t kRoundsToLeave = 4;

using Members = std::vector<const Finding*>;

bool is_confirmed(const Finding* finding) { return finding->confirmed; }

bool is_in(const Roster& roster, const Part& part) {
  if (part.kind == Kind::kPair) return roster.pair(part.source, part.target).has_value();
  return (part.source.empty() || roster.source(part.source)) &&
         (part.target.empty() || roster.target(part.target));
}

}  // namespace

/// Shares findings out among causes, widest first.
class Incidents::Sorting {
 public:
  struct Cause {
    Members members;
    bool confirmed = false;
    bool is_whole = true;
    std::string summary;
  };

  Sorting(const Incidents& owner, const std::vector<Finding>& findings, const Roster& roster,
          double position)
      : owner_(owner), roster_(roster), position_(position) {
    for (const Finding& finding : findings) {
      if (finding.in_maintenance && !finding.confirmed) {
        claim_alone(finding);
        continue;
      }
      free_[finding.part] = &finding;
      if (finding.part.kind != Kind::kPair) continue;
      pairs_[{Kind::kTarget, "", finding.part.target}].push_back(finding.part);
      pairs_[{Kind::kSource, finding.part.source, ""}].push_back(finding.part);
    }
    for (const auto& [key, open] : owner.open_) {
      for (const Incident::Member& member : open.incident.members) homes_[member.part] = key;
    }
    if (free_.empty()) return;
    for (const Group& group : roster.groups()) try_group(group, false);
    try_endpoints(Kind::kTarget);
    try_mass_silence();
    for (const Group& group : roster.groups()) try_group(group, true);
    try_endpoints(Kind::kSource);
    for (const auto& [part, finding] : free_) claim_alone(*finding);
  }

  const std::map<Key, Cause>& causes() const { return causes_; }

 private:
  void claim_alone(const Finding& finding) {
    const Part& part = finding.part;
    std::string subject = part.source + part.target;
    if (part.kind == Kind::kPair) subject = fmt::format("{} -> {}", part.source, part.target);
    if (part.kind == Kind::kMesh) subject = owner_.mesh_;
    causes_.try_emplace({part.kind, subject},
                        Cause{{&finding}, finding.confirmed, true, finding.summary});
  }

  /// Adds the part's finding if nothing has claimed it, and says whether it did.
  const Finding* gather(const Part& part, Members& members) const {
    const auto found = free_.find(part);
    if (found == free_.end()) return nullptr;
    members.push_back(found->second);
    return found->second;
  }

  /// Adds an endpoint's failing pairs, but for those that were an incident before it failed.
  void gather_pairs(const Part& endpoint, const Finding* own, Members& members) const {
    const auto found = pairs_.find(endpoint);
    if (found == pairs_.end()) return;
    for (const Part& pair : found->second) {
      const auto home = homes_.find(pair);
      const bool stands_alone = home != homes_.end() && home->second.first == Kind::kPair;
      if (!stands_alone || (own != nullptr && own->by_pairs)) gather(pair, members);
    }
  }

  /// A cause that is no longer whole lingers if it was confirmed. One that is only suspected takes
  /// no part that has paged, or has waited long enough to.
  void propose(const Key& key, Cause cause) {
    const auto open = owner_.open_.find(key);
    const bool was_confirmed =
        open != owner_.open_.end() && open->second.incident.state == State::kConfirmed;
    if (causes_.contains(key) || (!was_confirmed && !cause.is_whole)) return;
    if (!cause.is_whole) {
      if (position_ > static_cast<double>(open->second.whole_at + kRoundsToLeave)) return;
      std::erase_if(cause.members, [&](const Finding* member) {
        return !homes_.contains(member->part) || homes_.at(member->part) != key;
      });
      cause.summary = open->second.incident.summary;
    }
    cause.confirmed = (cause.is_whole && cause.confirmed) ||
                      (was_confirmed && std::ranges::any_of(cause.members, is_confirmed));
    if (!cause.confirmed) {
      std::erase_if(cause.members, [&](const Finding* member) {
        return member->confirmed &&
               (homes_.contains(member->part) ||
                position_ > owner_.proven_at_.at(member->part) + kRoundsToJoin);
      });
    }
    if (cause.members.empty()) return;
    for (const Finding* member : cause.members) free_.erase(member->part);
    causes_.emplace(key, std::move(cause));
  }

  void try_group(const Group& group, bool by_silence) {
    Cause cause;
    std::array<std::set<std::string_view>, 2> down;  // sources, then targets
    std::set<std::string_view> proven;
    const auto note = [&](const Part& part, const std::string& name,
                          std::set<std::string_view>& side) {
      const Finding* const finding = gather(part, cause.members);
      if (finding == nullptr || (part.kind == Kind::kSilent) != by_silence) return;
      side.insert(name);
      if (finding->confirmed) proven.insert(name);
      gather_pairs(part, finding, cause.members);
    };
    for (const std::string& name : group.sources) {
      note({Kind::kSource, name, ""}, name, down[0]);
      note({Kind::kSilent, name, ""}, name, down[0]);
    }
    for (const std::string& name : group.targets) note({Kind::kTarget, "", name}, name, down[1]);
    std::ranges::sort(cause.members);
    cause.members.erase(std::unique(cause.members.begin(), cause.members.end()),
                        cause.members.end());

    const auto covers = [](const std::set<std::string_view>& failing,
                           const std::vector<std::string>& all) {
      return static_cast<double>(failing.size()) >= kGroupShare * static_cast<double>(all.size());
    };
    const bool sources = covers(down[0], group.sources);
    const bool targets = covers(down[1], group.targets);
    std::set<std::string_view> names = down[0];
    names.insert(down[1].begin(), down[1].end());
    cause.is_whole = (sources && down[0].size() > 1) || (targets && down[1].size() > 1) ||
                     (sources && targets && names.size() > 1);
    // A group that was failing and is left with silent sources gets no second start.
    if (!cause.is_whole && !by_silence &&
        std::ranges::none_of(cause.members, [](const Finding* member) {
          return member->part.kind != Kind::kSilent;
        })) {
      return;
    }
    cause.confirmed = proven.size() >= std::max<std::size_t>(2, names.size() / 2);
    cause.summary = fmt::format("{} with {} are {}", io::counted(names.size(), "endpoint"),
                                group.label, by_silence ? "silent" : "failing");
    propose({Kind::kGroup, group.label}, std::move(cause));
  }

  /// A host is one incident, in however many ways it fails.
  void try_endpoints(Kind kind) {
    std::set<std::string> names;
    for (const auto& [part, finding] : free_) {
      if (part.kind == kind) names.insert(part.source + part.target);
    }
    for (const auto& [key, open] : owner_.open_) {
      if (key.first == kind) names.insert(key.second);
    }
    for (const std::string& name : names) {
      const Part part = kind == Kind::kTarget ? Part{kind, "", name} : Part{kind, name, ""};
      Cause cause;
      const Finding* const own = gather(part, cause.members);
      if (kind == Kind::kTarget) gather({Kind::kSource, name, ""}, cause.members);
      const Finding* const silent = gather({Kind::kSilent, name, ""}, cause.members);
      gather_pairs(part, own, cause.members);
      cause.is_whole = own != nullptr;
      cause.confirmed = own != nullptr && own->confirmed;
      if (own != nullptr) cause.summary = own->summary + (silent ? "; its agent is silent" : "");
      propose({kind, name}, std::move(cause));
    }
  }

  void try_mass_silence() {
    Cause cause;
    for (const auto& [part, finding] : free_) {
      if (part.kind == Kind::kSilent) cause.members.push_back(finding);
    }
    const std::size_t enough =
        std::clamp<std::size_t>(roster_.source_count() / 2 + 1, 2, kMassSilence);
    const std::size_t proven = std::ranges::count_if(cause.members, is_confirmed);
    cause.is_whole = cause.members.size() >= enough;
    cause.confirmed = proven >= std::max<std::size_t>(2, enough / 2);
    cause.summary = fmt::format("{} of {} are silent", cause.members.size(),
                                io::counted(roster_.source_count(), "source"));
    propose({Kind::kMesh, "silent sources"}, std::move(cause));
  }

  const Incidents& owner_;
  const Roster& roster_;
  double position_;
  std::map<Part, const Finding*> free_;
  std::map<Part, std::vector<Part>> pairs_;  // by endpoint
  std::map<Part, Key> homes_;                // the confirmed incident that each part is in
  std::map<Key, Cause> causes_;
};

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
  std::map<Part, double> proven_at;
  for (const Finding& finding : findings) {
    if (!finding.confirmed) continue;
    proven_at[finding.part] =
        proven_at_.contains(finding.part) ? proven_at_[finding.part] : position;
  }
  proven_at_ = std::move(proven_at);
  for (auto& [key, open] : open_) {
    if (open.whole_at == 0) open.whole_at = round.number;  // restored
  }

  const Sorting sorting(*this, findings, roster, position);
  std::map<Key, Open> before = std::exchange(open_, {});
  std::vector<Change> changes;
  std::set<Part> in_confirmed;
  for (const auto& [key, cause] : sorting.causes()) {
    const auto known = before.find(key);
    const bool carries_on = known != before.end() &&
                            (cause.confirmed || known->second.incident.state != State::kConfirmed);
    Open& open = open_[key] =
        carries_on ? std::move(before.extract(known).mapped())
                   : Open{{fmt::format("{:016x}", random_.bits()), mesh_, key.first, key.second}};
    Incident& incident = open.incident;
    if (cause.is_whole) open.whole_at = round.number;
    incident.summary = cause.summary;
    incident.stale = std::ranges::all_of(cause.members, &Finding::stale);
    incident.flapping = std::ranges::any_of(cause.members, &Finding::flapping);
    incident.suppressed = !cause.confirmed && cause.members[0]->in_maintenance;
    const bool is_news = cause.confirmed && incident.state == State::kSuspected;
    if (incident.state == State::kSuspected)
      incident.since = std::ranges::min(cause.members, {}, &Finding::since)->since;
    if (!cause.confirmed) continue;

    std::vector<Incident::Member> members;
    for (const Finding* member : cause.members) {
      if (!member->confirmed || member->by_pairs) continue;
      members.push_back({member->part, member->since});
      open.everyone.emplace(member->part, member->since);
      in_confirmed.insert(member->part);
    }
    std::ranges::sort(members, {}, &Incident::Member::part);
    if (is_news) incident.confirmed_at = wall;
    incident.state = State::kConfirmed;
    if (std::exchange(incident.members, members) != members || is_news)
      changes.push_back({incident, is_news});
  }

  for (auto& [key, open] : before) {
    if (open.incident.state != State::kConfirmed) continue;
    const auto any = [&members = open.incident.members](const auto& holds) {
      return std::ranges::any_of(members, holds, &Incident::Member::part);
    };
    std::string resolution =
        any([&](const Part& part) { return is_in(roster, part); }) ? "recovered" : "removed";
    if (any([&](const Part& part) { return in_confirmed.contains(part); })) {
      resolution = round.number + 1 >= open.whole_at + kRoundsToLeave ? "split" : "absorbed";
    }
    changes.push_back(resolve(std::move(open), resolution, wall));
  }
  return changes;
}

Incidents::Change Incidents::resolve(Open open, const std::string& resolution, double wall) {
  Incident& incident = open.incident;
  incident.state = State::kResolved;
  incident.resolution = resolution;
  incident.resolved_at = std::max(wall, incident.confirmed_at);
  incident.stale = false;
  incident.members.clear();
  for (const auto& [part, since] : open.everyone) incident.members.push_back({part, since});
  return {std::move(incident), true};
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
