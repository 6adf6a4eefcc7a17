#include "monitor/sorting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "io/text.hpp"

namespace sonde::monitor {
namespace {

constexpr double kGroupShare = 0.8;
constexpr std::size_t kMassSilence = 10;  // or most sources, if that is fewer

using Members = std::vector<const Finding*>;

bool is_confirmed(const Finding* finding) { return finding->confirmed; }

class Sorting {
 public:
  Sorting(const Standing& standing, const std::vector<Finding>& findings, const Roster& roster)
      : standing_(standing), roster_(roster) {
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
    for (const auto& [key, open] : standing.open) {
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
    if (part.kind == Kind::kMesh) subject = standing_.mesh;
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
    const auto open = standing_.open.find(key);
    const bool was_confirmed =
        open != standing_.open.end() && open->second.incident.state == State::kConfirmed;
    if (causes_.contains(key) || (!was_confirmed && !cause.is_whole)) return;
    if (!cause.is_whole) {
      // A flapping member takes longer to be cleared, and must not page meanwhile.
      const std::uint64_t rounds = kRoundsToLeave * (open->second.incident.flapping ? 2 : 1);
      if (standing_.position > static_cast<double>(open->second.whole_at + rounds)) return;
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
                standing_.position > standing_.proven_at.at(member->part) + kRoundsToJoin);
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
      if ((part.kind == Kind::kSilent) != by_silence) return;
      // Even those of a member that is not itself suspected at this moment.
      gather_pairs(part, finding, cause.members);
      if (finding == nullptr) return;
      side.insert(name);
      if (finding->confirmed) proven.insert(name);
    };
    for (const std::string& name : group.sources) {
      note({Kind::kSource, name, ""}, name, down[0]);
      note({Kind::kSilent, name, ""}, name, down[0]);
    }
    for (const std::string& name : group.targets) note({Kind::kTarget, "", name}, name, down[1]);
    std::ranges::sort(cause.members);
    cause.members.erase(std::ranges::unique(cause.members).begin(), cause.members.end());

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
    for (const auto& [key, open] : standing_.open) {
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

  const Standing& standing_;
  const Roster& roster_;
  std::map<Part, const Finding*> free_;
  std::map<Part, std::vector<Part>> pairs_;  // by endpoint
  std::map<Part, Key> homes_;                // the confirmed incident that each part is in
  std::map<Key, Cause> causes_;
};

}  // namespace

std::map<Key, Cause> sort_into_causes(const std::vector<Finding>& findings, const Roster& roster,
                                      const Standing& standing) {
  return Sorting(standing, findings, roster).causes();
}

}  // namespace sonde::monitor
