#include "monitor/incident.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "monitor/json_time.hpp"

namespace sonde::monitor {
namespace {

using net::Json;
using net::text_at;

template <typename Enum, std::size_t kCount>
Enum named(const std::array<std::string_view, kCount>& names, const std::string& word) {
  const auto* const found = std::ranges::find(names, word);
  if (found == names.end()) refuse("an incident cannot be {}", io::quoted(word));
  return static_cast<Enum>(found - names.begin());
}

double time_at(const Json& json, const char* key) {
  return io::parse_moment(text_at(json, key, "")).value_or(0);
}

Json regime_json(const Incident& incident) {
  if (!incident.regime) return {};
  const bool is_rate = incident.members.at(0).part.kind == Kind::kMesh;
  return {{"measure", is_rate ? "failure_rate" : "latency"},
          {"before", incident.regime->before},
          {"after", incident.regime->after},
          {"times", incident.regime->times},
          {"values", incident.regime->values}};
}

Regime read_regime(const Json& json) {
  return {net::number_at(json, "before"), net::number_at(json, "after"),
          net::array_at(json, "times"), net::array_at(json, "values")};
}

}  // namespace

std::string incident_json(const Incident& incident) {
  Json members = Json::array();
  for (const auto& [part, since] : incident.members) {
    Json& member = members.emplace_back(Json{{"kind", name_of(part.kind)}});
    if (!part.source.empty()) member["source"] = part.source;
    if (!part.target.empty()) member["target"] = part.target;
    member["since"] = json_time(since);
  }
  return net::dump_json(
      {{"id", incident.id},
       {"mesh", incident.mesh},
       {"kind", name_of(incident.kind)},
       {"subject", incident.subject},
       {"state", name_of(incident.state)},
       {"summary", incident.summary},
       {"since", json_time(incident.since)},
       {"confirmed_at", json_time(incident.confirmed_at)},
       {"resolved_at", json_time(incident.resolved_at)},
       {"resolution", incident.resolution.empty() ? Json() : Json(incident.resolution)},
       {"stale", incident.stale},
       {"flapping", incident.flapping},
       {"suppressed", incident.suppressed},
       {"quiet", incident.quiet},
       {"members", members},
       {"regime", regime_json(incident)}});
}

Incident read_incident(std::string_view json) {
  const Json object = net::parse_json(json);
  Incident incident{.id = text_at(object, "id"),
                    .mesh = text_at(object, "mesh"),
                    .kind = named<Kind>(kKindNames, text_at(object, "kind")),
                    .subject = text_at(object, "subject"),
                    .state = named<State>(kStateNames, text_at(object, "state")),
                    .summary = text_at(object, "summary"),
                    .since = time_at(object, "since"),
                    .confirmed_at = time_at(object, "confirmed_at"),
                    .resolved_at = time_at(object, "resolved_at"),
                    .resolution = text_at(object, "resolution", ""),
                    .stale = net::flag_at(object, "stale", false),
                    .flapping = net::flag_at(object, "flapping", false),
                    .quiet = net::flag_at(object, "quiet", false)};
  if (incident.kind == Kind::kRegime)
    incident.regime = read_regime(net::object_at(object, "regime"));
  for (const Json& member : net::array_at(object, "members")) {
    Part part{named<Kind>(kKindNames, text_at(member, "kind")), text_at(member, "source", ""),
              text_at(member, "target", "")};
    incident.members.push_back({std::move(part), time_at(member, "since")});
  }
  return incident;
}

}  // namespace sonde::monitor
