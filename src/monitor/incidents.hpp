#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "monitor/round.hpp"
#include "monitor/sorting.hpp"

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

  static Change resolve(Incident incident, const std::string& resolution, double wall);

  /// Suspected and confirmed.
  std::vector<Incident> open() const;

 private:
  static std::optional<Change> refresh(Open& open, const Cause& cause, double wall);
  const char* resolution_of(const Open& ended, const Roster& roster, const Round& round) const;
  static Change resolve(Open open, const std::string& resolution, double wall);

  std::string mesh_;
  Random random_;
  std::map<Key, Open> open_;
  std::map<Part, double> proven_at_;  // in rounds
};

}  // namespace sonde::monitor
