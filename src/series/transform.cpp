#include "series/transform.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "series/code.hpp"
#include "series/statistics.hpp"

namespace sonde::series {
namespace {

Points present_points(const Series& series) {
  constexpr double kLargest = 1e140;  // squares, and sums of them, stay finite
  Points points;
  points.values.reserve(series.values.size());
  points.origins.reserve(series.values.size());
  for (std::uint32_t index = 0; index < series.values.size(); ++index) {
    const double value = series.values[index];
    if (!std::isfinite(value)) continue;
    if (std::abs(value) > kLargest) {
      refuse("series {} holds {:g}; the limit is {:g}", io::quoted(series.name), value, kLargest);
    }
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
