#include "series/levels.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "series/kernels.hpp"
#include "series/partition.hpp"

namespace sonde::series {
namespace {

/// Means of any span, in which no outlier counts for more than the widest ordinary swing.
class Means {
 public:
  explicit Means(std::span<const double> values)
      : origin_(values.front()), sums_(values.size() + 1) {
    const std::vector<double> medians = values.size() > 2 * kMedianReach
                                            ? running_median(values)
                                            : std::vector(values.begin(), values.end());
    const auto [low, high] = std::ranges::minmax(medians);
    const double margin = high > low ? 3 * (high - low) : kInfinity;
    origin_ = medians.front();
    for (std::size_t t = 0; t < values.size(); ++t) {
      sums_[t + 1] = sums_[t] + std::clamp(values[t], low - margin, high + margin) - origin_;
    }
  }

  double operator()(std::size_t begin, std::size_t end) const {
    return origin_ + (sums_[end] - sums_[begin]) / static_cast<double>(end - begin);
  }

 private:
  double origin_;
  std::vector<double> sums_;
};

/// The largest steps, no two within a window and a bit: a cycle's own steps come a window apart.
Breaks largest_steps(const Means& mean, std::size_t size, std::size_t window) {
  const std::size_t side = std::max<std::size_t>(window / 3, 2);
  std::vector<std::pair<double, std::size_t>> peaks(size / side + 1);
  for (std::size_t t = 1; t < size; ++t) {
    const auto before = std::min(side, t);
    const auto after = std::min(side, size - t);
    const double step = mean(t, t + after) - mean(t - before, t);
    const double gain =
        step * step * static_cast<double>(before * after) / static_cast<double>(before + after);
    peaks[t / side] = std::max(peaks[t / side], {gain, t});
  }
  std::ranges::sort(peaks, std::greater());
  const std::size_t apart = window + side;
  std::set<std::size_t> kept;
  for (const auto& [gain, t] : peaks) {
    const auto next = kept.lower_bound(t - std::min(t, apart));
    if (gain > 0 && (next == kept.end() || *next > t + apart)) kept.insert(t);
  }
  return {kept.begin(), kept.end()};
}

/// The trend at one `end` of a span, from means over whole windows; 0 if it is too short to tell.
double slope_from(const Means& mean, Span span, std::size_t window, std::size_t end) {
  if (span.size() < window + window / 4) return 0;
  const std::size_t apart = std::min(window, span.size() - window);
  const std::size_t first = end == span.begin ? end : end - window - apart;
  return (mean(first + apart, first + apart + window) - mean(first, first + window)) /
         static_cast<double>(apart);
}

}  // namespace

std::vector<double> slow_levels(std::span<const double> values, std::size_t window, Jumps jumps) {
  const Means mean(values);
  const Breaks steps =
      jumps == Jumps::kFollow ? largest_steps(mean, values.size(), window) : Breaks();
  std::vector<double> levels(values.size());
  const std::vector<Span> spans = spans_between(steps, values.size());
  for (std::size_t at = 0; at < spans.size(); ++at) {
    // Near its ends the mean cannot be centred, and is carried on along the trend. A span too short
    // to tell that from a cycle is at an end of the series, and borrows its neighbour's.
    const Span span = spans[at];
    const bool is_short = span.size() < window + window / 4 && spans.size() > 1;
    const Span lender = is_short ? spans[at == 0 ? 1 : at - 1] : span;
    const std::size_t width = std::min(window, span.size());
    const double first_slope = slope_from(mean, lender, window, lender.begin);
    const double last_slope = slope_from(mean, lender, window, lender.end);
    for (std::size_t t = span.begin; t < span.end; ++t) {
      const std::size_t begin =
          std::clamp(t - std::min(t, width / 2), span.begin, span.end - width);
      const double beyond =
          static_cast<double>(t) - static_cast<double>(begin) - static_cast<double>(width - 1) / 2;
      levels[t] = mean(begin, begin + width) + beyond * (beyond < 0 ? first_slope : last_slope);
    }
  }
  return levels;
}

}  // namespace sonde::series
