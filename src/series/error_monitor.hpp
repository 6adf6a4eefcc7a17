#pragma once

#include <array>
#include <vector>

namespace sonde::series {

/// Follows a model's prediction errors for signs that it has stopped fitting.
class ErrorMonitor {
 public:
  /// Takes a point's prediction error and its distance from the model's level, both in standard
  /// deviations of the errors.
  void add(double error, double distance);

  /// Whether the last few tens of errors are unusual in their mean, their size or their products
  /// with the two before. It costs next to nothing.
  bool is_stirred() const;

  /// The most nats that a new level, variance and first two coefficients would save on any of the
  /// last stretches, before paying for them. It costs a hundredth of a segmentation.
  double possible_saving() const;

 private:
  struct Step {
    float error;
    float distance;
  };

  std::array<double, 4> signs_{};  // running means, each 0 while the model fits
  std::array<double, 2> earlier_{};
  std::vector<Step> steps_;
};

}  // namespace sonde::series
