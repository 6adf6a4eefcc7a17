#include "series/kernels.hpp"

#include <algorithm>
#include <array>

#include "base/dispatch.hpp"
#include "base/errors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "series/kernels.cpp"
#include <hwy/foreach_target.h>
// The rest of Highway must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sonde::series::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The medians of as many consecutive windows as there are lanes. It keeps the smallest
/// kMedianReach + 1 points in order, by insertion without branches; the last is the median.
template <typename Tag>
HWY_INLINE void window_medians(Tag tag, const double* first, double* medians) {
  constexpr std::size_t kLanes = 8;
  alignas(64) std::array<double, (kMedianReach + 1) * kLanes> kept;
#pragma GCC unroll 19
  for (std::size_t at = 0; at <= 2 * kMedianReach; ++at) {
    auto point = hn::LoadU(tag, first + at);
    // Places that too few points remain to push up to the median's need not be kept.
    const std::size_t lowest = at > kMedianReach + 1 ? at - kMedianReach - 1 : 0;
    const std::size_t filled = std::min(at, kMedianReach + 1);
#pragma GCC unroll 10
    for (std::size_t place = lowest; place < filled; ++place) {
      const auto held = hn::Load(tag, &kept[place * kLanes]);
      hn::Store(hn::Min(held, point), tag, &kept[place * kLanes]);
      point = hn::Max(held, point);
    }
    if (at <= kMedianReach) hn::Store(point, tag, &kept[at * kLanes]);
  }
  hn::StoreU(hn::Load(tag, &kept[kMedianReach * kLanes]), tag, medians);
}

void find_medians(const double* values, std::size_t count, double* medians) {
  const hn::CappedTag<double, 8> tag;
  std::size_t at = 0;
  for (; at + hn::Lanes(tag) <= count; at += hn::Lanes(tag)) {
    window_medians(tag, values + at, medians + at);
  }
  for (; at < count; ++at) window_medians(hn::CappedTag<double, 1>(), values + at, medians + at);
}

double find_dot(const double* a, const double* b, std::size_t count) {
  const hn::ScalableTag<double> tag;
  const std::size_t lanes = hn::Lanes(tag);
  auto even = hn::Zero(tag);
  auto odd = hn::Zero(tag);
  std::size_t at = 0;
  for (; at + 2 * lanes <= count; at += 2 * lanes) {
    even = hn::MulAdd(hn::LoadU(tag, a + at), hn::LoadU(tag, b + at), even);
    odd = hn::MulAdd(hn::LoadU(tag, a + at + lanes), hn::LoadU(tag, b + at + lanes), odd);
  }
  double sum = hn::GetLane(hn::SumOfLanes(tag, even + odd));
  for (; at < count; ++at) sum += a[at] * b[at];
  return sum;
}

}  // namespace
}  // namespace sonde::series::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sonde::series {

std::vector<double> running_median(std::span<const double> values) {
  expect(values.size() > 2 * kMedianReach, "a running median needs one whole window");
  std::vector<double> medians(values.size());
  const std::size_t windows = values.size() - 2 * kMedianReach;
  SONDE_DISPATCH(find_medians)(values.data(), windows, &medians[kMedianReach]);
  std::fill_n(medians.begin(), kMedianReach, medians[kMedianReach]);
  std::fill_n(medians.rbegin(), kMedianReach, medians[kMedianReach + windows - 1]);
  return medians;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return SONDE_DISPATCH(find_dot)(a.data(), b.data(), a.size());
}

std::vector<double> lagged_products(std::span<const double> values, std::size_t max_lag) {
  constexpr std::size_t kBlock = 2048;  // stays in the cache from one lag to the next
  std::vector<double> sums(max_lag + 1);
  for (std::size_t at = 0; at < values.size(); at += kBlock) {
    for (std::size_t lag = 0; lag <= max_lag && at + lag < values.size(); ++lag) {
      const std::size_t count = std::min(kBlock, values.size() - at - lag);
      sums[lag] += dot(values.subspan(at, count), values.subspan(at + lag, count));
    }
  }
  return sums;
}

std::vector<double> prediction_errors(std::span<const double> values,
                                      std::span<const double> coefficients) {
  const std::span<const double> predicted = values.subspan(coefficients.size());
  std::vector<double> errors(predicted.begin(), predicted.end());
  for (std::size_t lag = 1; lag <= coefficients.size(); ++lag) {
    const double weight = coefficients[lag - 1];
    const double* earlier = predicted.data() - lag;
    for (std::size_t t = 0; t < errors.size(); ++t) errors[t] -= weight * earlier[t];
  }
  return errors;
}

}  // namespace sonde::series
#endif
