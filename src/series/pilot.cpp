#include "series/pilot.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "series/autoregression.hpp"
#include "series/kernels.hpp"
#include "series/statistics.hpp"
#include "sonde/segmentation.hpp"

namespace sonde::series {
namespace {

/// Short stretches from all over the series. They end at large steps, which would pass for memory.
std::vector<std::span<const double>> calm_stretches(std::span<const double> values) {
  constexpr std::size_t kBlock = 64;
  constexpr std::size_t kEnoughBlocks = 48;
  const std::size_t stride = kBlock * (values.size() / (kBlock * kEnoughBlocks) + 1);
  std::vector<std::span<const double>> stretches;
  for (std::size_t at = 0; at + kMinSpan <= values.size(); at += stride) {
    const auto block = values.subspan(at, std::min(kBlock, values.size() - at));
    double usual = 0;
    for (std::size_t t = 1; t < block.size(); ++t) usual += std::abs(block[t] - block[t - 1]);
    usual /= static_cast<double>(block.size() - 1);
    for (std::size_t begin = 0, t = 1; t <= block.size() && usual > 0; ++t) {
      if (t < block.size() && std::abs(block[t] - block[t - 1]) <= 3 * usual) continue;
      const auto stretch = block.first(t).subspan(std::exchange(begin, t));
      if (stretch.size() >= kMinSpan) stretches.push_back(stretch);
    }
  }
  return stretches;
}

/// A running median is flat at its ends, where a steady climb would then look like outliers. If the
/// window around `centre` climbs steadily, this tilts the medians from `first` on to match.
void carry_trend(std::span<const double> values, std::size_t centre, std::size_t first,
                 std::span<double> medians) {
  std::vector<double> steps;
  for (std::size_t t = centre - kMedianReach; t < centre + kMedianReach; ++t)
    steps.push_back(values[t + 1] - values[t]);
  if (quantile(steps, 0.15) * quantile(steps, 0.85) <= 0) return;
  const double slope = median(steps);
  for (std::size_t t = first; t < first + kMedianReach; ++t) {
    medians[t] += slope * (static_cast<double>(t) - static_cast<double>(centre));
  }
}

}  // namespace

double Pilot::step_size() const {
  return std::sqrt(2 / ((1 + correlation) * (1 - second * second)));
}

Pilot fit_pilot(std::span<const double> values) {
  std::vector<double> firsts;
  std::vector<double> seconds;
  for (const std::span<const double> stretch : calm_stretches(values)) {
    const std::vector<double> k = burg(stretch, 2);
    if (k[0] == 0) continue;  // constant
    // Short stretches understate the correlation, by less if the series is smooth.
    const double bias = (1 + 4 * k[0]) * std::pow(1 - k[1] * k[1], 3);
    firsts.push_back(k[0] + bias / static_cast<double>(stretch.size()));
    seconds.push_back(k[1]);
  }
  if (firsts.empty()) return {};
  const double correlation = std::clamp(median(firsts), -0.99, 0.99);
  // The second order is taken only where most of the series calls for it.
  const bool is_smooth = quantile(seconds, 0.75) < -0.3;
  const double second = is_smooth ? std::max(median(seconds), -0.99) : 0;
  return {correlation, correlation * (1 - second), second};
}

Innovations::Innovations(std::span<const double> values, const Pilot& pilot)
    : values_(values), pilot_(pilot), scales_(values.size()) {
  for (std::size_t t = 0; t < values.size(); ++t) scales_[t] = at(t);
  levels_ = running_median(scales_);
  carry_trend(scales_, kMedianReach, 0, levels_);
  carry_trend(scales_, values.size() - 1 - kMedianReach, values.size() - kMedianReach, levels_);
  for (std::size_t t = 0; t < values.size(); ++t) scales_[t] = std::abs(scales_[t] - levels_[t]);
  const std::vector<double> sizes = running_median(scales_);

  constexpr std::size_t kWindow = 2 * kMedianReach + 1;
  for (std::size_t t = 0; t < values.size(); ++t) {
    const auto back = [&](std::size_t by) { return sizes[t - std::min(t, by)]; };
    const auto ahead = [&](std::size_t by) { return sizes[std::min(t + by, sizes.size() - 1)]; };
    const double before = back(kMinSpan) + back(kMinSpan + kWindow);
    const double after = ahead(kWindow) + ahead(2 * kWindow);
    scales_[t] = kNormalDeviations * std::max(before, after) / 2;
  }
}

}  // namespace sonde::series
