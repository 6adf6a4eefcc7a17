#include "series/statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>

namespace sonde::series {
namespace {

void sort_by_upper_half(std::vector<std::uint64_t>& keys) {
  std::vector<std::uint64_t> sorted(keys.size());
  for (unsigned shift = 32; shift < 64; shift += 8) {
    std::array<std::uint32_t, 256> places{};
    for (const std::uint64_t key : keys) ++places[key >> shift & 0xffU];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const std::uint64_t key : keys) sorted[places[key >> shift & 0xffU]++] = key;
    keys.swap(sorted);
  }
}

}  // namespace

double mean(std::span<const double> values) {
  const double origin = values.front();
  const double sum = std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(),
                                           [&](double value) { return value - origin; });
  return origin + sum / static_cast<double>(values.size());
}

double variance(std::span<const double> values) {
  const double centre = mean(values);
  const auto square = [&](double value) { return (value - centre) * (value - centre); };
  return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), square) /
         static_cast<double>(values.size());
}

double quantile(std::vector<double> values, double share) {
  const double position = share * static_cast<double>(values.size() - 1);
  const auto rank = static_cast<std::ptrdiff_t>(position);
  const auto below = values.begin() + rank;
  std::ranges::nth_element(values, below);
  const double excess = position - static_cast<double>(rank);
  if (excess == 0) return *below;
  return *below + excess * (*std::min_element(below + 1, values.end()) - *below);
}

double median(std::span<const double> values) {
  return quantile({values.begin(), values.end()}, 0.5);
}

double usual_step(std::span<const double> times) {
  const std::size_t stride = times.size() / 1000 + 1;
  std::vector<double> steps;
  for (std::size_t at = 1; at < times.size(); at += stride) {
    while (at < times.size() && times[at] == times[at - 1]) ++at;
    if (at < times.size()) steps.push_back(times[at] - times[at - 1]);
  }
  return steps.empty() ? 0 : median(steps);
}

double remove_mean(std::span<double> values) {
  const double centre = mean(values);
  for (double& value : values) value -= centre;
  return centre;
}

double remove_slope(std::span<double> values) {
  const auto n = static_cast<double>(values.size());
  const double middle = (n - 1) / 2;
  double moment = 0;
  for (std::size_t t = 0; t < values.size(); ++t) {
    moment += (static_cast<double>(t) - middle) * values[t];
  }
  const double slope = n < 2 ? 0 : 12 * moment / (n * (n * n - 1));
  for (std::size_t t = 0; t < values.size(); ++t) {
    values[t] -= (static_cast<double>(t) - middle) * slope;
  }
  return slope;
}

std::vector<double> ranks(std::span<const double> values) {
  // A key holds the value's order above its index, so that a radix sort of integers will do.
  constexpr std::uint32_t kSign = 1U << 31U;
  std::vector<std::uint64_t> keys(values.size());
  for (std::size_t at = 0; at < keys.size(); ++at) {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(values[at]) + 0.0F);
    keys[at] = std::uint64_t{(bits & kSign) != 0 ? ~bits : bits | kSign} << 32U | at;
  }
  sort_by_upper_half(keys);

  std::vector<double> found(values.size());
  for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
    while (end < keys.size() && keys[end] >> 32U == keys[first] >> 32U) ++end;
    for (std::size_t at = first; at < end; ++at) {
      found[static_cast<std::uint32_t>(keys[at])] = static_cast<double>(first + end + 1) / 2;
    }
  }
  return found;
}

}  // namespace sonde::series
