#pragma once

#include <span>
#include <vector>

#include "series/linear.hpp"

namespace sonde::series {

/// The loss of a forecast of the `share` quantile, where `error` is the outcome less the forecast.
inline double pinball_loss(double error, double share) {
  return error * (error < 0 ? share - 1 : share);
}

/// Cases to learn a quantile from. Targets should be of about unit size.
struct Cases {
  Columns features;
  std::vector<double> targets;
  std::vector<double> weights;
};

/// Moves `coefficients` to the minimum of the weighted pinball loss, slightly rounded at its
/// corner, plus `ridge` / 2 times the sum of their squares. It is quickest if they start near.
void fit_quantile(const Cases& cases, double share, double ridge,
                  std::vector<double>& coefficients);

}  // namespace sonde::series
