// The variance of each innovation is omega, plus alphas times the last p squared innovations, plus
// betas times the last q variances. The alphas and betas are shares of a whole, so that every model
// tried is stationary.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "series/autoregression.hpp"
#include "series/models.hpp"

namespace sonde::series {
namespace {

Garch garch_of(const ModelFit& fit) {
  double whole = 1;
  for (const double parameter : std::span(fit.parameters).subspan(2)) whole += std::exp(parameter);
  Garch garch{std::exp(fit.parameters[1]) / whole, {}, {}};
  for (const double parameter : fit.first_kind())
    garch.alpha.push_back(std::exp(parameter) / whole);
  for (const double parameter : fit.second_kind())
    garch.beta.push_back(std::exp(parameter) / whole);
  return garch;
}

/// From a typical model: one that starts with no alpha could not tell which way to move its beta.
void start(ModelFit& fit, const ModelFit& nearby) {
  fit.parameters = {nearby.parameters[0], std::log(unexplained(fit.reflections))};
  for (int lag = 0; lag < fit.p; ++lag)
    fit.parameters.push_back(std::log((fit.q > 0 ? 1 : 0.2) / fit.p));
  for (int lag = 0; lag < fit.q; ++lag) fit.parameters.push_back(std::log(8.0 / fit.q));
}

void predict(const ModelFit& fit, std::span<const double> values, Predictions& predictions) {
  predict_arma(coefficients_of(fit.reflections), {}, fit.parameters[0], values, predictions);
  Garch garch = garch_of(fit);
  garch.alpha.resize(2);
  garch.beta.resize(2);
  const std::array weights = {garch.omega, garch.alpha[0], garch.alpha[1], garch.beta[0],
                              garch.beta[1]};
  const double usual = unexplained(fit.reflections);  // stands in for what came before the start
  std::array squares = {usual, usual};
  std::array variances = {usual, usual};
  for (std::size_t t = 0; t < values.size(); ++t) {
    const double variance = weights[0] + weights[1] * squares[0] + weights[2] * squares[1] +
                            weights[4] * variances[1] + weights[3] * variances[0];
    squares = {predictions.errors[t] * predictions.errors[t] / predictions.variances[t],
               squares[0]};
    variances = {variance, variances[0]};
    predictions.variances[t] *= variance;
  }
}

void describe(const ModelFit& fit, double scale, Segment& segment) {
  segment.coefficients = coefficients_of(fit.reflections);
  segment.variance = scale * scale * unexplained(fit.reflections);
  segment.garch = garch_of(fit);
  segment.garch->omega *= scale * scale;
}

}  // namespace

const Family& garch_family() {
  static constexpr Family kFamily{
      2, [](int p, int q) { return p > 0 || q == 0; }, start, 3, predict, describe};
  return kFamily;
}

}  // namespace sonde::series
