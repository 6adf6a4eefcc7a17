#include "series/quantile_regression.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "series/kernels.hpp"

namespace sonde::series {
namespace {

/// The loss at some coefficients, with its slope and curvature in each case's error.
struct Loss {
  Loss(const Cases& cases, double share, double ridge, std::span<const double> coefficients)
      : value(ridge / 2 * dot(coefficients, coefficients)),
        slopes(cases.targets),
        curvatures(slopes.size()) {
    constexpr double kRounding = 0.15;
    for (std::size_t i = 0; i < coefficients.size(); ++i) {
      const double coefficient = coefficients[i];
      const double* feature = cases.features[i].data();
      for (std::size_t row = 0; row < slopes.size(); ++row)
        slopes[row] -= coefficient * feature[row];
    }
    std::vector<double> losses(slopes.size());
    for (std::size_t row = 0; row < slopes.size(); ++row) {
      const double error = slopes[row];
      const double size = std::sqrt(error * error + kRounding * kRounding);
      const double inverse = 1 / size;
      losses[row] = (share - 0.5) * error + size / 2;
      slopes[row] = cases.weights[row] * (share - 0.5 + error * inverse / 2);
      curvatures[row] =
          cases.weights[row] * kRounding * kRounding * inverse * inverse * inverse / 2;
    }
    value += dot(losses, cases.weights);
  }

  double value;
  std::vector<double> slopes;
  std::vector<double> curvatures;
};

std::vector<double> newton_step(const Columns& features, const Loss& loss, double ridge,
                                std::span<const double> coefficients) {
  const std::size_t count = features.size();
  Columns hessian(count, std::vector<double>(count));
  std::vector<double> descent(count);
  std::vector<double> weighted(loss.slopes.size());
  for (std::size_t i = 0; i < count; ++i) {
    std::ranges::transform(loss.curvatures, features[i], weighted.begin(), std::multiplies());
    for (std::size_t j = i; j < count; ++j) hessian[i][j] = dot(weighted, features[j]);
    hessian[i][i] += ridge + 1e-9 * hessian[i][i];
    descent[i] = dot(loss.slopes, features[i]) - ridge * coefficients[i];
  }
  return solve(std::move(hessian), std::move(descent));
}

}  // namespace

void fit_quantile(const Cases& cases, double share, double ridge,
                  std::vector<double>& coefficients) {
  coefficients.resize(cases.features.size());
  Loss loss(cases, share, ridge, coefficients);
  for (int round = 0; round < 30; ++round) {
    const std::vector<double> step = newton_step(cases.features, loss, ridge, coefficients);
    const double before = loss.value;
    for (int halvings = 0; halvings < 20 && loss.value == before; ++halvings) {
      std::vector<double> tried = coefficients;
      for (std::size_t i = 0; i < tried.size(); ++i) tried[i] += std::ldexp(step[i], -halvings);
      Loss next(cases, share, ridge, tried);
      if (!(next.value < before)) continue;
      loss = std::move(next);
      coefficients = std::move(tried);
    }
    if (before - loss.value < 0.5) return;  // far less than the cases can tell apart
  }
}

}  // namespace sonde::series
