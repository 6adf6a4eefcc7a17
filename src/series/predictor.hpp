#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sonde/segmentation.hpp"

namespace sonde::series {

/// The 95% quantile of the standard normal distribution.
constexpr double kNormal95 = 1.6448536269514722;

/// 0 for values that were never negative, such as counts; otherwise there is none.
double lower_limit(std::span<const double> values);

/// Predicts ever further ahead with an autoregression, from any origin.
class Predictor {
 public:
  /// Fits the order, up to `max_order`, that codes `values` in the fewest nats.
  Predictor(std::span<const double> values, int max_order);

  std::size_t order() const { return coefficients_.size(); }

  /// Looks one step further ahead. It starts at 0 steps.
  void advance();

  /// The prediction from the end of `past`, for a series that reverts to a line which is at
  /// `level` there.
  double predict(std::span<const double> past, double level, double slope) const;

  /// The standard deviation of its error.
  double deviation() const;

 private:
  std::vector<double> coefficients_;
  double variance_ = 0;
  std::vector<double> weights_;  // of the last points, the last first
  double steps_ = 0;
  double squared_responses_ = 0;
};

}  // namespace sonde::series
