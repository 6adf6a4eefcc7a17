// Both polynomials are given by reflection coefficients, so that every model tried is stationary
// and invertible.

#include <algorithm>
#include <array>
#include <cmath>

#include "series/autoregression.hpp"
#include "series/models.hpp"

namespace sonde::series {
namespace {

constexpr std::size_t kStates = 4;
using Vector = std::array<double, kStates>;
using Matrix = std::array<Vector, kStates>;

/// a times the transpose of b.
Matrix times_transpose(const Matrix& a, const Matrix& b) {
  Matrix product{};
  for (std::size_t i = 0; i < kStates; ++i) {
    for (std::size_t j = 0; j < kStates; ++j) {
      for (std::size_t k = 0; k < kStates; ++k) product[i][j] += a[i][k] * b[j][k];
    }
  }
  return product;
}

/// Sums the noise's effect on the state over all the past, doubling the span at each step.
Matrix stationary_covariance(const Vector& ar, const Vector& noise) {
  Matrix power{};
  Matrix covariance{};
  for (std::size_t i = 0; i < kStates; ++i) {
    power[i][0] = ar[i];
    if (i + 1 < kStates) power[i][i + 1] = 1;
    for (std::size_t j = 0; j < kStates; ++j) covariance[i][j] = noise[i] * noise[j];
  }
  for (int step = 0; step < 40; ++step) {
    const Matrix earlier = times_transpose(times_transpose(power, covariance), power);
    Matrix turned{};
    double added = 0;
    for (std::size_t i = 0; i < kStates; ++i) {
      added += earlier[i][i];
      for (std::size_t j = 0; j < kStates; ++j) {
        covariance[i][j] += earlier[i][j];
        turned[j][i] = power[i][j];
      }
    }
    if (added < 1e-14) break;
    power = times_transpose(power, turned);
  }
  return covariance;
}

/// Kalman's step for a state whose first part has just been seen exactly.
Matrix next_covariance(const Matrix& now, const Vector& noise) {
  Matrix next{};
  for (std::size_t i = 0; i < kStates; ++i) {
    for (std::size_t j = 0; j < kStates; ++j) {
      next[i][j] = noise[i] * noise[j];
      if (std::max(i, j) + 1 < kStates)
        next[i][j] += now[i + 1][j + 1] - now[i + 1][0] * now[0][j + 1] / now[0][0];
    }
  }
  return next;
}

std::vector<double> polynomial(std::span<const double> parameters, double sign) {
  constexpr double kLargest = 0.9999;
  std::vector<double> reflections(parameters.size());
  std::ranges::transform(parameters, reflections.begin(),
                         [](double value) { return kLargest * std::tanh(value); });
  std::vector<double> coefficients = coefficients_of(reflections);
  for (double& coefficient : coefficients) coefficient *= sign;
  return coefficients;
}

void start(ModelFit& fit, const ModelFit& nearby) {
  fit.parameters.assign(nearby.parameters.begin(), nearby.parameters.begin() + 2 + nearby.p);
  fit.parameters.resize(2 + fit.p);
  for (const double parameter : nearby.second_kind()) fit.parameters.push_back(parameter);
  fit.parameters.resize(2 + fit.p + fit.q);
}

void predict(const ModelFit& fit, std::span<const double> values, Predictions& predictions) {
  predict_arma(polynomial(fit.first_kind(), 1), polynomial(fit.second_kind(), -1),
               fit.parameters[0], values, predictions);
  const double variance = std::exp(fit.parameters[1]);
  for (double& own : predictions.variances) own *= variance;
}

void describe(const ModelFit& fit, double scale, Segment& segment) {
  segment.coefficients = polynomial(fit.first_kind(), 1);
  segment.moving_average = polynomial(fit.second_kind(), -1);
  segment.variance = scale * scale * std::exp(fit.parameters[1]);
}

}  // namespace

void predict_arma(std::span<const double> ar, std::span<const double> ma, double level,
                  std::span<const double> values, Predictions& predictions) {
  Vector pull{};
  Vector noise = {1};
  std::ranges::copy(ar, pull.begin());
  std::ranges::copy(ma, noise.begin() + 1);
  predictions.errors.resize(values.size());
  predictions.variances.assign(values.size(), 1);

  Vector state{};
  const auto step = [&](std::size_t t, const Vector& gain) {
    const double value = values[t] - level;
    const double error = predictions.errors[t] = value - state[0];
    state = {pull[0] * value + state[1] + gain[1] * error,
             pull[1] * value + state[2] + gain[2] * error, pull[2] * value + gain[3] * error, 0};
  };
  std::size_t t = 0;
  for (Matrix covariance = stationary_covariance(pull, noise);
       t < values.size() && covariance[0][0] > 1 + 1e-11; ++t) {
    const double variance = predictions.variances[t] = covariance[0][0];
    step(t, {1, covariance[1][0] / variance, covariance[2][0] / variance,
             covariance[3][0] / variance});
    covariance = next_covariance(covariance, noise);
  }
  for (; t < values.size(); ++t) step(t, noise);  // the filter has settled
}

const Family& arma_family() {
  static constexpr Family kFamily{3, [](int, int) { return true; }, start, 0, predict, describe};
  return kFamily;
}

}  // namespace sonde::series
