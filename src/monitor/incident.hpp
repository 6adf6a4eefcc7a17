#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/reason.hpp"

namespace sonde::monitor {

enum class Kind : std::uint8_t { kTarget, kSource, kGroup, kMesh, kPair, kSilent, kRegime };
enum class State : std::uint8_t { kSuspected, kConfirmed, kResolved };

constexpr std::array<std::string_view, 7> kKindNames = {"target", "source", "group", "mesh",
                                                        "pair",   "silent", "regime"};
constexpr std::array<std::string_view, 3> kStateNames = {"suspected", "confirmed", "resolved"};

constexpr std::string_view name_of(Kind kind) {
  return kKindNames.at(static_cast<std::size_t>(kind));
}
constexpr std::string_view name_of(State state) {
  return kStateNames.at(static_cast<std::size_t>(state));
}

/// One thing that can be wrong: an endpoint in one role, a pair, or the whole mesh.
struct Part {
  Kind kind = Kind::kMesh;
  std::string source{};
  std::string target{};

  auto operator<=>(const Part&) const = default;
};

/// A part that seems to be at fault.
struct Finding {
  Part part;
  bool confirmed = false;
  double since = 0;             ///< wall time of the first sign
  bool in_maintenance = false;  ///< and so cannot become confirmed
  bool stale = false;           ///< nothing has been measured of it lately
  bool flapping = false;
  bool by_pairs = false;  ///< an endpoint that works, but for many lasting pair failures
  std::string summary{};
};

/// What a `regime` incident measured of its first member: seconds of latency, or for the mesh, the
/// share of probes that failed.
struct Regime {
  double before = 0;
  double after = 0;
  std::vector<double> times{};  ///< from a while before the change
  std::vector<double> values{};
};

/// One cause, made of one finding or of many.
struct Incident {
  struct Member {
    Part part;
    double since = 0;

    bool operator==(const Member&) const = default;
  };

  std::string id;
  std::string mesh;
  Kind kind = Kind::kMesh;
  std::string subject{};
  State state = State::kSuspected;
  std::string summary{};
  double since = 0;
  double confirmed_at = 0;
  double resolved_at = 0;
  std::string resolution{};  ///< recovered, removed, absorbed, split or settled
  bool stale = false;
  bool flapping = false;
  bool suppressed = false;
  std::vector<Member> members{};  ///< the confirmed findings; once resolved, all that it had
  bool quiet = false;             ///< no receiver is told of it
  std::optional<Regime> regime{};
};

/// The form that the API, webhooks and the store share.
std::string incident_json(const Incident& incident);
Incident read_incident(std::string_view json);

}  // namespace sonde::monitor
