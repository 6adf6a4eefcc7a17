#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "monitor/incident.hpp"
#include "monitor/latencies.hpp"
#include "sonde/watch.hpp"

namespace sonde::monitor {

/// What is watched: an endpoint's latency, or as Kind::kMesh, the failure rate.
struct Gauge {
  Kind kind = Kind::kMesh;
  std::uint32_t endpoint = 0;

  Side side() const { return kind == Kind::kSource ? kSources : kTargets; }
  auto operator<=>(const Gauge&) const = default;
};

/// A change of level that is large enough to matter.
struct Shift {
  Gauge gauge;
  double onset;  ///< wall time
  Track::Step step;
};

/// Finds shifts in a mesh's results. A ChangeDetector for each of ten thousand targets would be too
/// dear, so a track only has one while it is stirred.
class Shifts {
 public:
  void change_endpoints(const Endpoints& before, const Endpoints& after);

  /// Takes a round's samples.
  void add(std::span<const Sample> samples, double time, const Marks& changed);
  /// The shifts that the rounds since the last call have shown, the largest first. It passes over
  /// the `changed` endpoints.
  std::vector<Shift> find(const Marks& changed);
  /// The endpoints, `changed` ones aside, whose latency took a step at `onset` in that direction.
  std::vector<Gauge> moved_with(double onset, bool upwards, const Marks& changed) const;

  /// Forgets a gauge's points since `onset`, for a shift that is over.
  void undo(Gauge gauge, double onset);
  /// Takes a gauge's present level for its usual one.
  void accept(Gauge gauge);

  const Track& track(Gauge gauge) const;
  /// Turns the values of a gauge's track into seconds, or into a share of the probes.
  std::function<double(double)> units(Gauge gauge) const;

 private:
  struct Watcher {
    ChangeDetector detector;
    double seen_until = 0;
    double changed_at = 0;     // by the detector, when it last spoke
    std::size_t patience = 0;  // points left for that change to prove a shift
  };

  std::vector<Gauge> stirred(const Marks& changed) const;
  std::optional<Shift> catch_up(Gauge gauge, Watcher& watcher) const;

  Latencies latencies_;
  Track failure_rate_;
  std::map<Gauge, Watcher> watchers_;

  // Towards the failure rate's next point.
  std::size_t probes_ = 0;
  std::size_t failures_ = 0;
  std::size_t rounds_ = 0;
};

}  // namespace sonde::monitor
