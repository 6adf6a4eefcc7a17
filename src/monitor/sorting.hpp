#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "monitor/incident.hpp"
#include "monitor/roster.hpp"

namespace sonde::monitor {

/// The parts of one cause are confirmed and cleared at slightly different times. A part waits this
/// many rounds for a suspected wider cause, and a wider cause this many for its last parts.
constexpr double kRoundsToJoin = 2;
constexpr std::uint64_t kRoundsToLeave = 4;

/// An incident's kind and subject.
using Key = std::pair<Kind, std::string>;

struct Cause {
  std::vector<const Finding*> members;
  bool confirmed = false;
  bool is_whole = true;  ///< rather than what is left of it
  std::string summary;
};

struct Open {
  Incident incident;
  std::uint64_t whole_at = 0;         ///< the last round in which its cause was whole
  std::map<Part, double> everyone{};  ///< every member that it has had, with its first sign
};

/// How a mesh's incidents stand. Times are in rounds.
struct Standing {
  const std::map<Key, Open>& open;
  const std::map<Part, double>& proven_at;  ///< for each confirmed finding
  const std::string& mesh;
  double position;
};

/// Shares findings out among causes, the widest first, so that each is in exactly one.
std::map<Key, Cause> sort_into_causes(const std::vector<Finding>& findings, const Roster& roster,
                                      const Standing& standing);

}  // namespace sonde::monitor
