// The robust criterion is the two-part code, on a series rid of its outliers, with the evidence
// discounted by how bursty the series is. All of that is settled before the search, so the exact
// search still finds the optimum. docs/segmentation.md gives the reasons for each term.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "series/criteria.hpp"
#include "series/outliers.hpp"
#include "series/statistics.hpp"

namespace sonde::series {
namespace {

// What a segment's level and variance cost. MDL's log n for the two is least for short segments,
// which is where false breaks arise; a flat price finds twice as many weak shifts at the same risk.
constexpr double kLevelAndVarianceNats = 5.5;
// Innovations under 1% of the series' standard deviation would not show on a plot of it.
constexpr double kVisibleShare = 1e-4;

/// The variance of a window with its jumps closed up, lest one huge step hide all else.
double variance_without_jumps(std::span<const double> values) {
  std::vector<double> path(values.size());
  for (std::size_t t = 1; t < path.size(); ++t) path[t] = std::abs(values[t] - values[t - 1]);
  const double largest = 5 * quantile(path, 0.9);
  for (std::size_t t = 1; t < path.size(); ++t) {
    path[t] = path[t - 1] + (path[t] > largest ? 0 : values[t] - values[t - 1]);
  }
  return variance(path);
}

/// The variance of a typical screenful of the series.
double visible_variance(std::span<const double> values) {
  const std::size_t windows = std::clamp<std::size_t>(values.size() / 512, 1, 5);
  const std::size_t stride = values.size() / windows;
  std::vector<double> variances(windows);
  for (std::size_t at = 0; at < windows; ++at) {
    variances[at] =
        variance_without_jumps(values.subspan(at * stride, std::min<std::size_t>(stride, 1024)));
  }
  return median(variances);
}

/// How many times more the variance wanders between nearby blocks than Gaussian noise would let it,
/// less a standard error. Being a median, it passes over the blocks where a regime changes.
double burstiness(std::span<const double> block_variances) {
  constexpr std::size_t kApart = 2;  // neighbours share their bursts
  constexpr double kGaussian = 5.0 / kVarianceBlock;
  constexpr double kMedianOfSquaredNormal = 0.455;
  std::vector<double> gaps;
  for (std::size_t at = kApart; at < block_variances.size(); ++at) {
    const double gap = std::log(block_variances[at] / block_variances[at - kApart]);
    if (std::isfinite(gap)) gaps.push_back(gap * gap);
  }
  if (gaps.size() < 4) return 1;
  const double ratio = median(gaps) / kMedianOfSquaredNormal / kGaussian;
  return std::max(1.0, ratio / (1 + 2.3 / std::sqrt(gaps.size())));
}

}  // namespace

Coding robust_coding(std::vector<double> values, Resolution resolution) {
  Cleaning cleaning = replace_outliers(values, resolution.effective);
  const std::size_t points = values.size();
  Coding coding = mdl_coding(std::move(values), {});
  coding.outliers = std::move(cleaning.replaced);

  Code& code = coding.code;
  code.base_parameters = 0;
  // Where outliers are common some will have been missed: a nat more for each per cent, up to two.
  const double percent_outliers =
      100.0 * static_cast<double>(coding.outliers.size()) / static_cast<double>(points);
  code.segment_nats = kFinePlacementNats + kLevelAndVarianceNats + std::min(percent_outliers, 2.0);
  code.count_nats = [points](std::size_t breaks) { return placement_nats(breaks, points); };
  // Any cheaper, and a line would explain away real steps.
  code.trend_nats = std::log(points);
  code.weight = 1 / burstiness(cleaning.block_variances);
  code.added_noise = resolution.effective * resolution.effective / (2 * std::numbers::pi);
  code.log_soft_floor = std::log(kVisibleShare * visible_variance(coding.values));
  return coding;
}

}  // namespace sonde::series
