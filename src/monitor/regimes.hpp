#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "monitor/history.hpp"
#include "monitor/incidents.hpp"
#include "monitor/plan.hpp"
#include "monitor/shifts.hpp"
#include "monitor/situation.hpp"

namespace sonde::monitor {

/// A mesh's `regime` incidents. Endpoints that shift together are the members of one, which follows
/// the first of them: it ends when that one is back, or has stayed long enough to be the new
/// normal.
class Regimes {
 public:
  /// With RegimeMode::kOff it keeps nothing.
  void change_endpoints(const Endpoints& before, const Endpoints& after, RegimeMode mode);

  /// After a restart, what is usual is learnt again from this many stored rounds.
  static std::size_t rounds_to_relearn(const MeshConfig& config, const Plan& plan);
  /// Takes the incidents, of every kind, from before a restart. Then come the rounds, in order.
  void restore(std::vector<Incident> open, std::vector<Incident> resolved);
  void relearn(const Situation& mesh, const StoredRound& stored);

  /// Takes a round that has ended. What the other open incidents cover is left out of it.
  std::vector<Incidents::Change> update(const Situation& mesh, std::span<const Sample> samples,
                                        std::span<const Incident> others);
  std::vector<Incidents::Change> remove_all(double wall);

  const std::vector<Incident>& open() const { return open_; }

 private:
  Incident start(const Situation& mesh, const Shift& shift) const;
  bool recruit(const Situation& mesh, Incident& incident, Marks& changed) const;
  void plot(Incident& incident, Gauge gauge) const;
  const char* follow(const Situation& mesh, Incident& incident) const;
  void release(const Roster& roster, const Incident& ended);

  bool is_on_ = false;
  Shifts shifts_;
  std::vector<Incident> open_;
  std::vector<Incident> recalled_;  // until the first round has ended
};

/// What an incident with these members is called, for life.
std::string regime_subject(const Incident& incident, const Roster& roster);
std::string regime_summary(const Incident& incident);

}  // namespace sonde::monitor
