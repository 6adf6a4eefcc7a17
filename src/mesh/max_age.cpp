#include <algorithm>

#include "sonde/estimator.hpp"

namespace sonde {

std::size_t allowance_for_max_age(std::size_t offered, std::size_t max_age) {
  // A pair that waits `max_age` rounds is probed in the next.
  return (offered + max_age) / (max_age + 1);
}

std::size_t default_max_age(std::size_t offered, std::size_t allowance) {
  allowance = std::max<std::size_t>(allowance, 1);
  return std::max<std::size_t>(3 * offered / allowance, 1);
}

}  // namespace sonde
