#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace sonde::series {

constexpr double kNormalDeviations = 1.48;  // in a median absolute one

/// A rough autoregression of a whole series, of order 1 or 2, that jumps and outliers do not sway.
struct Pilot {
  double correlation = 0;  ///< between neighbours
  double first = 0;        ///< the two coefficients
  double second = 0;

  std::size_t order() const { return second == 0 ? 1 : 2; }
  /// The standard deviation of a step, in those of the innovations.
  double step_size() const;
};

Pilot fit_pilot(std::span<const double> values);

/// The innovations of a pilot model, with their level and scale around each point. It refers to the
/// values, and `at` follows changes to them.
class Innovations {
 public:
  Innovations(std::span<const double> values, const Pilot& pilot);

  double at(std::size_t t) const {
    t = std::max(t, pilot_.order());
    return values_[t] - pilot_.first * values_[t - 1] - pilot_.second * values_[t - pilot_.order()];
  }

  /// How far the innovation is from those around it; 0 past the end.
  double deviation(std::size_t t) const { return t < levels_.size() ? at(t) - levels_[t] : 0; }

  /// The standard deviation on the livelier side of `t`, so that the first points of a livelier
  /// regime do not pass for outliers of the quiet one. A burst that starts at `t` is left out.
  double scale(std::size_t t) const { return scales_[t]; }

 private:
  std::span<const double> values_;
  Pilot pilot_;
  std::vector<double> levels_;
  std::vector<double> scales_;
};

}  // namespace sonde::series
