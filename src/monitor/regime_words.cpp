#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "io/text.hpp"
#include "monitor/regimes.hpp"

namespace sonde::monitor {
namespace {

/// Whether four in five of `whole` are in `part`.
bool is_most(std::size_t part, std::size_t whole) { return 5 * part >= 4 * whole; }

std::string endpoint_in_words(const Part& part) {
  return part.kind == Kind::kSource ? "source " + part.source : part.target;
}

std::size_t count_of(const Incident& incident, Kind kind) {
  return std::ranges::count(incident.members, kind,
                            [](const Incident::Member& member) { return member.part.kind; });
}

std::string milliseconds(double seconds) {
  return fmt::format("{:.{}f} ms", 1e3 * seconds, seconds < 0.01 ? 1 : 0);
}

}  // namespace

std::string regime_subject(const Incident& incident, const Roster& roster) {
  const Part& first = incident.members[0].part;
  if (first.kind == Kind::kMesh) return incident.mesh;
  const std::size_t count = incident.members.size();
  if (count == 1) return endpoint_in_words(first);
  if (is_most(count_of(incident, Kind::kTarget), roster.target_count())) return "most targets";

  std::set<Part> parts;
  for (const Incident::Member& member : incident.members) parts.insert(member.part);
  for (const Group& group : roster.groups()) {
    const std::size_t sources = std::ranges::count_if(group.sources, [&](const std::string& name) {
      return parts.contains({Kind::kSource, name});
    });
    const std::size_t targets = std::ranges::count_if(group.targets, [&](const std::string& name) {
      return parts.contains({Kind::kTarget, "", name});
    });
    const bool fills = sources > targets ? is_most(sources, group.sources.size())
                                         : is_most(targets, group.targets.size());
    if (fills && is_most(sources + targets, count)) return group.label;
  }
  return endpoint_in_words(first) + " and others";
}

std::string regime_summary(const Incident& incident) {
  const Regime& regime = incident.regime.value();
  const Part& first = incident.members[0].part;
  const char* const verb = regime.after > regime.before ? "rose" : "fell";
  if (first.kind == Kind::kMesh) {
    return fmt::format("the share of probes that fail {} from {:.1f}% to {:.1f}%", verb,
                       100 * regime.before, 100 * regime.after);
  }
  const std::string figures =
      fmt::format("from {} to {}", milliseconds(regime.before), milliseconds(regime.after));
  const std::string name = endpoint_in_words(first);
  if (incident.members.size() == 1) return fmt::format("latency of {} {} {}", name, verb, figures);

  std::string who;
  for (const Kind kind : {Kind::kTarget, Kind::kSource}) {
    if (const std::size_t count = count_of(incident, kind); count > 0)
      who += (who.empty() ? "" : " and ") + io::counted(count, name_of(kind));
  }
  if (!incident.subject.starts_with(name)) who += fmt::format(" ({})", incident.subject);
  return fmt::format("latency of {} {}; that of {} {}", who, verb, name, figures);
}

}  // namespace sonde::monitor
