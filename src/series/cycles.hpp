#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace sonde::series {

/// A shape that repeats, as the value for each equal part of its period.
struct Profile {
  double period = 0;  ///< in seconds
  double origin = 0;  ///< a time at which the first part begins
  std::vector<double> parts;

  std::size_t part_at(double time) const;
  /// On the line between the middles of the two nearest parts.
  double at(double time) const;
};

/// What repeats every day or every week in a series.
struct Cycle {
  bool is_daily = false;
  bool is_weekly = false;
  bool multiplies = false;  ///< the shape is the logarithm of a factor, and no term to add
  Profile shape;            ///< its mean is 0

  std::string_view in_words() const;
  double remove(double value, double time) const;
  double restore(double value, double time) const;
};

/// Finds a cycle that has come round at least three times and stands clear of the noise. Changes of
/// level and outliers do not sway it. Times are in seconds, and in order.
std::optional<Cycle> find_cycle(std::span<const double> values, std::span<const double> times);

/// Takes any cycle out of the level of a series, and any out of its variability. Returns the first,
/// or else the second.
std::optional<Cycle> remove_cycles(std::span<double> values, std::span<const double> times);

}  // namespace sonde::series
