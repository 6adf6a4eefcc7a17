// Normalised maximum likelihood in Rissanen's (1996) form: the maximised likelihood, plus
// k/2 log(n/2π), plus the logarithm of the volume of the parameters' range in the Fisher metric.
// That volume is infinite unless the range is bounded.

#include <cmath>
#include <numbers>
#include <utility>

#include "series/criteria.hpp"

namespace sonde::series {
namespace {

constexpr double kLevelRange = 4;         // in standard deviations of the series
constexpr double kLogDeviationRange = 4;  // of a segment's innovations
constexpr double kLargestReflection = 0.99;

/// In terms of reflection coefficients the volume is a product, of one integral for the odd orders
/// and another for the even.
double reflection_volume(int order) {
  return 2 * (order % 2 == 1 ? std::asin(kLargestReflection) : std::atanh(kLargestReflection));
}

}  // namespace

Coding nml_coding(std::vector<double> values, Resolution resolution) {
  const std::size_t points = values.size();
  Coding coding = mdl_coding(std::move(values), resolution);
  Code& code = coding.code;
  const double log_2_pi = std::log(2 * std::numbers::pi);
  code.count_nats = [points](std::size_t breaks) { return placement_nats(breaks, points); };
  code.segment_nats = kFinePlacementNats - log_2_pi +
                      std::log(std::numbers::sqrt2 * kLevelRange * kLogDeviationRange);
  // The level's range holds more levels that can be told apart, the smaller the innovations.
  code.lost_points = 1;
  double coefficient_nats = 0;
  for (int order = 0; order <= kMaxOrder; ++order) {
    if (order > 0) coefficient_nats += std::log(reflection_volume(order)) - log_2_pi / 2;
    code.order_nats[order] = coefficient_nats + std::log((order + 1) * (order + 2));
  }
  return coding;
}

}  // namespace sonde::series
