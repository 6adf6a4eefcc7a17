#include <numeric>

#include "series/search.hpp"

namespace sonde::series {

Breaks search_exact(const ArCost& cost) {
  Breaks everywhere(cost.size());
  std::iota(everywhere.begin(), everywhere.end(), 0);
  return best_partition(objective_of(cost), everywhere);
}

}  // namespace sonde::series
