#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/random.hpp"
#include "monitor/incident.hpp"
#include "monitor/roster.hpp"
#include "monitor/round.hpp"

namespace sonde::monitor {

/// Turns findings into incidents, one per cause, and gives each an identity for its whole life.
class Incidents {
 public:
  /// A confirmed incident that must be stored again.
  struct Change {
    Incident incident;
    bool is_news = false;  ///< it has just been confirmed or resolved
  };

  explicit Incidents(std::string mesh);

  void restore(const Incident& incident);

  std::vector<Change> update(const std::vector<Finding>& findings, const Roster& roster,
                             const Round& round, double wall);
  /// Closes everything, for a mesh that is removed.
  std::vector<Change> remove_all(double wall);

  /// Suspected and confirmed.
  std::vector<Incident> open() const;

 private:
  using Key = std::pair<Kind, std::string>;
  struct Open {
    Incident incident;
    std::uint64_t whole_at = 0;         ///< the last round in which its cause was there in full
    std::map<Part, double> everyone{};  ///< every member that it has had
  };
  class Sorting;

  static Change resolve(Open open, const std::string& resolution, double wall);

  std::string mesh_;
  Random random_;
  std::map<Key, Open> open_;
  std::map<Part, double> proven_at_;  // in rounds
};

}  // namespace sonde::monitor
