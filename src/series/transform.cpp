#include "series/transform.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "series/code.hpp"
#include "series/statistics.hpp"

namespace sonde::series {
namespace {

Points present_points(const Series& series) {
  Points points;
  points.values.reserve(series.values.size());
  points.origins.reserve(series.values.size());
  for (std::uint32_t index = 0; index < series.values.size(); ++index) {
    const double value = series.values[index];
    if (!std::isfinite(value)) continue;
    points.values.push_back(value);
    points.origins.push_back(index);
  }
  return points;
}

Points logarithms(Points points, const std::string& name) {
  double least_positive = kInfinity;
  bool has_zero = false;
  for (const double value : points.values) {
    if (value < 0) refuse("series {} holds {:g}, which has no logarithm", io::quoted(name), value);
    if (value > 0) least_positive = std::min(least_positive, value);
    has_zero = has_zero || value == 0;
  }
  const double lift = std::isfinite(least_positive) ? least_positive : 1;
  for (double& value : points.values) value = std::log(has_zero ? value + lift : value);
  return points;
}

/// Differences of means of blocks that do not overlap. A moving average would add correlation of
/// its own, and inflate the orders.
Points differences(const Points& points, std::size_t block) {
  const std::span<const double> values = points.values;
  Points steps;
  for (std::size_t at = block; at + block <= values.size(); at += block) {
    steps.values.push_back(mean(values.subspan(at, block)) -
                           mean(values.subspan(at - block, block)));
    steps.origins.push_back(points.origins[at]);
  }
  return steps;
}

}  // namespace

void check_shape(const Series& series) {
  const std::vector<double>& times = series.times;
  if (!times.empty() && times.size() != series.values.size()) {
    refuse("series {} has {} and {}", io::quoted(series.name),
           io::counted(series.values.size(), "value"), io::counted(times.size(), "time"));
  }
  if (!std::ranges::is_sorted(times) ||
      !std::ranges::all_of(times, [](double time) { return std::isfinite(time); })) {
    refuse("series {} has times that are missing or out of order", io::quoted(series.name));
  }
  for (const double value : series.values) {
    if (!std::isfinite(value) || std::abs(value) <= kLargestValue) continue;
    refuse("series {} holds {:g}; the limit is {:g}", io::quoted(series.name), value,
           kLargestValue);
  }
  if (!std::in_range<std::uint32_t>(series.values.size())) {
    refuse("series {} has over 4 billion points", io::quoted(series.name));
  }
}

Points transformed(const Series& series, Transform transform, std::size_t smoothing) {
  Points points = present_points(series);
  switch (transform) {
    case Transform::kLog:
      return logarithms(std::move(points), series.name);
    case Transform::kDifference:
      return differences(points, 1);
    case Transform::kSmoothedDifference:
      return differences(points, smoothing);
    case Transform::kNone:
      break;
  }
  return points;
}

}  // namespace sonde::series
