#include "monitor/plan.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "probe/runner.hpp"
#include "sonde/estimator.hpp"

namespace sonde::monitor {
namespace {

constexpr std::size_t kLeastDefaultAllowance = 100;
constexpr double kMostBatches = 6;
constexpr double kShortestSlot = 0.1;
constexpr double kUsableShare = 0.95;  // the rest is for the last results to come in
constexpr std::size_t kLeastDefaultPerTarget = 8;

/// How many of a round's probes one target must be able to take.
double target_share(const Plan& plan, const Roster& roster) {
  std::vector<std::size_t> always(roster.target_count() + 1);
  for (const Pair& pair : roster.always()) ++always[pair.target];
  return std::max(
      std::ceil(static_cast<double>(plan.allowance) / std::max(1U, roster.target_count())),
      static_cast<double>(std::ranges::max(always)));
}

}  // namespace

Plan::Plan(const MeshConfig& config, const Roster& roster) : pairs(roster.pairs().size()) {
  allowance = std::min(pairs, config.budget ? config.budget->allowance(pairs)
                                            : std::max(pairs / 10, kLeastDefaultAllowance));
  const double timeout = config.probe.timeout;
  const double usable = kUsableShare * config.round;
  const double fit = usable / std::max(1.5 * timeout, kShortestSlot);
  most_batches = static_cast<std::size_t>(std::clamp(fit, 1.0, kMostBatches));
  if (!probes_everything()) {
    batches = most_batches;
    const std::size_t fixed = std::min(roster.always().size(), allowance);
    revisit_rounds = default_max_age(pairs - fixed, allowance - fixed) + 1;
  }
  slot = usable / static_cast<double>(batches);
  // With a timeout near the round's length, a probe that hangs is counted in the next round.
  spread = std::max(slot - timeout, slot / 3);

  // Batches are uneven, and a target under suspicion draws more than its share.
  const double turns = std::max(1.0, spread / (timeout * (1 + probe::Runner::kEarlyShare)));
  const double wanted = std::min<double>(
      roster.source_count(), 3 * target_share(*this, roster) / static_cast<double>(batches));
  max_per_target =
      config.max_per_target > 0
          ? config.max_per_target
          : std::max(kLeastDefaultPerTarget, static_cast<std::size_t>(wanted / turns) + 1);
  target_capacity = static_cast<std::size_t>(static_cast<double>(max_per_target) * turns);
}

Plan workable_plan(const MeshConfig& config) {
  const Roster roster(config);
  const Plan plan(config, roster);
  const std::string where = fmt::format("{}: the mesh {}", config.origin, io::quoted(config.name));
  if (plan.pairs == 0) {
    if (config.feeds.empty()) refuse("{} has no pair to probe", where);
    return plan;
  }
  if (plan.allowance == 0) {
    refuse("{} has {}, of which its budget allows none; raise it", where,
           io::counted(plan.pairs, "pair"));
  }
  if (!plan.probes_everything() && roster.always().size() >= plan.allowance) {
    refuse("{} always probes {}, which leaves nothing of its {} for the rest; raise the budget",
           where, io::counted(roster.always().size(), "pair"),
           io::counted(plan.allowance, "probe"));
  }
  const double share = target_share(plan, roster);
  if (static_cast<double>(plan.target_capacity * plan.batches) < share) {
    refuse(
        "{} cannot fit {} probes of a target into a round, {} at a time; raise max_per_target, or "
        "lower the budget or the timeout",
        where, share, plan.max_per_target);
  }
  return plan;
}

}  // namespace sonde::monitor
