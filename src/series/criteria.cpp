#include "series/criteria.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace sonde::series {

double placement_nats(std::size_t breaks, std::size_t points) {
  const auto count = static_cast<double>(breaks);
  int sign = 0;  // std::lgamma keeps this in a global
  return count * std::log(static_cast<double>(points) / kMinSpan) - ::lgamma_r(count + 1, &sign);
}

Coding mdl_coding(std::vector<double> values, Resolution resolution) {
  const auto log_or_zero = [](auto count) { return count == 0 ? 0.0 : std::log(count); };
  Code code;
  code.segment_nats = std::log(values.size());
  code.count_nats = log_or_zero;
  for (int order = 0; order <= kMaxOrder; ++order) code.order_nats[order] = log_or_zero(order);
  // A finer variance would give a density above one per step of the data.
  code.log_hard_floor = 2 * std::log(resolution.finest) - std::log(2 * std::numbers::pi);
  return {std::move(values), code};
}

Coding make_coding(Criterion criterion, std::vector<double> values, Resolution resolution) {
  constexpr std::array kCodings = {robust_coding, mdl_coding,
                                   nml_coding};  // in the order of Criterion
  return kCodings.at(static_cast<std::size_t>(criterion))(std::move(values), resolution);
}

}  // namespace sonde::series
