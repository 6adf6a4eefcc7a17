#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "monitor/plan.hpp"

namespace sonde::monitor {

/// The probes of a round that are waiting for their sources to fetch them.
class Schedule {
 public:
  struct Entry {
    std::uint32_t target;
    double start;  ///< steady time
  };

  /// Empties it for a new round.
  void reset(std::uint32_t sources) { queues_.assign(sources, {}); }

  void add(Pair pair, double start) { queues_[pair.source].push_back({pair.target, start}); }

  /// Spaces each target's probes evenly over the plan's spread from `start`, in an order that
  /// `shuffle` fixes. Returns those that would overload their target.
  std::vector<Pair> spread(std::span<const Pair> batch, const Plan& plan, double start,
                           std::uint64_t shuffle);

  std::vector<Entry> take(std::uint32_t source) { return std::exchange(queues_[source], {}); }

 private:
  std::vector<std::vector<Entry>> queues_;
};

}  // namespace sonde::monitor
