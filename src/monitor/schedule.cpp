#include "monitor/schedule.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace sonde::monitor {

std::vector<Pair> Schedule::spread(std::span<const Pair> batch, const Plan& plan, double start,
                                   std::uint64_t shuffle) {
  std::vector<std::vector<std::uint32_t>> by_target;
  for (const Pair& pair : batch) {
    if (pair.target >= by_target.size()) by_target.resize(pair.target + 1);
    by_target[pair.target].push_back(pair.source);
  }
  std::vector<Pair> left_over;
  for (std::uint32_t target = 0; target < by_target.size(); ++target) {
    std::vector<std::uint32_t>& sources = by_target[target];
    for (; sources.size() > plan.target_capacity; sources.pop_back()) {
      left_over.push_back({sources.back(), target});
    }
    Random random(shuffle, target);
    std::ranges::sort(sources);
    random.shuffle(sources);
    double turn = random.uniform();
    for (const std::uint32_t source : sources) {
      add({source, target}, start + plan.spread * turn++ / static_cast<double>(sources.size()));
    }
  }
  return left_over;
}

}  // namespace sonde::monitor
