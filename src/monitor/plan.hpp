#pragma once

#include <cstddef>

#include "monitor/roster.hpp"

namespace sonde::monitor {

/// The shape of a mesh's rounds. A round is cut into slots. Each slot's probes start within its
/// first `spread` seconds, and so have ended, however they hang, when the next batch is chosen.
struct Plan {
  Plan() = default;
  Plan(const MeshConfig& config, const Roster& roster);

  std::size_t pairs = 0;
  std::size_t allowance = 0;
  std::size_t most_batches = 1;  ///< that the timeout leaves room for
  std::size_t batches = 1;
  double slot = 0;
  double spread = 0;
  std::size_t max_per_target = 0;   ///< probes of one target in flight
  std::size_t target_capacity = 0;  ///< the probes of one target that then fit in a batch
  std::size_t revisit_rounds = 1;   ///< the longest from one probe of a pair to the next

  bool probes_everything() const { return allowance >= pairs; }
};

/// The plan, or an InputError if the budget cannot do what the mesh asks.
Plan workable_plan(const MeshConfig& config);

}  // namespace sonde::monitor
