#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "series/history.hpp"
#include "series/predictor.hpp"

namespace sonde::series {

/// An autoregression of the current regime gives a first forecast. Real series are skewed, and
/// their calm comes and goes, so each quantile at each horizon is then corrected by a regression on
/// how that forecast would have fared from like situations in the past.
class Forecaster {
 public:
  using Quantiles = std::array<double, 3>;  ///< lower, median and upper

  /// Refers to `history`, which must outlive it.
  explicit Forecaster(const History& history);

  /// The forecast one point further ahead than the last.
  Quantiles next();

 private:
  static constexpr std::size_t kFeatures = 10;

  double first_forecast(std::size_t t) const;
  double error_scale(std::size_t t) const;
  std::array<double, kFeatures> features(std::size_t t, double forecast, double unit) const;
  void fit_corrections(double spread);

  const History& history_;
  std::size_t origin_;
  Predictor predictor_;
  double typical_move_ = 0;
  std::size_t ahead_ = 0;
  std::size_t next_fit_ = 1;
  std::array<std::vector<double>, 3> coefficients_;  // each horizon starts from the last one's
  Quantiles corrections_;                            // in deviations of the first forecast
};

}  // namespace sonde::series
