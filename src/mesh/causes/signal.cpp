#include "mesh/causes/signal.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sonde::mesh::causes {
namespace {

/// As a value, this would be ten times the usual one.
constexpr float kFailedSignal = 3;
constexpr float kLargestSignal = 7.9F;  // what a Level can hold

}  // namespace

void Signal::set_scale(std::span<const Result> results) {
  if (now_.scale > 0) return;
  std::vector<float> sizes;
  for (const Result& result : results) {
    if (std::isnormal(result.value)) sizes.push_back(std::abs(result.value));
  }
  if (sizes.empty()) return;
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  now_.scale = *middle;
}

float Signal::of(const Result& result) const {
  if (!std::isfinite(result.value) || now_.scale == 0) return result.failed ? kFailedSignal : 0;
  const float size = std::abs(result.value) / now_.scale;
  const float signal =
      std::log(size + std::sqrt(size * size + 1));  // asinh, at a third of the cost
  return std::copysign(std::min(signal, kLargestSignal), result.value);
}

void Signal::begin_round() {
  now_.threshold_weight *= 0.9F;
  now_.differences *= 0.8F;
  now_.comparisons *= 0.8F;
  at_start_ = now_;
}

void Signal::find_threshold(std::span<float> signals, std::size_t failures) {
  if (failures == 0 || failures == signals.size()) {
    if (now_.threshold_weight > 0 || signals.empty()) return;
    now_.threshold = failures == 0 ? std::max(std::ranges::max(signals) + 0.5F, kFailedSignal / 2)
                                   : std::ranges::min(signals) / 2;
    return;
  }
  // As many signals lie above it as failed. If a limit on the value makes the status, that is
  // exact.
  const auto above = signals.end() - static_cast<std::ptrdiff_t>(failures);
  std::ranges::nth_element(signals, above);
  const float below = *std::max_element(signals.begin(), above);
  const float weight = 1 / (*above - below + 0.01F);
  now_.threshold_weight = at_start_.threshold_weight + weight;
  now_.threshold =
      std::lerp(at_start_.threshold, (*above + below) / 2, weight / now_.threshold_weight);
}

void Signal::compare_directions(float forth, float back) {
  now_.differences += std::abs(forth - back);
  ++now_.comparisons;
}

float Signal::asymmetry(float noise) const {
  if (now_.comparisons < 3) return std::numeric_limits<float>::infinity();
  const float usual = now_.differences / now_.comparisons;
  return 1.5F * usual * usual + noise / now_.comparisons;
}

}  // namespace sonde::mesh::causes
