#include "series/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "series/kernels.hpp"
#include "series/linear.hpp"

namespace sonde::series {
namespace {

/// The Fisher information and the score. For a Gaussian, both are those of a least-squares problem
/// with a row for each point's mean and one for its variance.
std::pair<Columns, std::vector<double>> information(const Filter& filter,
                                                    std::vector<double> parameters,
                                                    const Predictions& at) {
  constexpr double kNudge = 1e-6;
  const std::size_t n = at.errors.size();
  std::vector<double> precisions(n);
  std::vector<double> targets(2 * n);
  for (std::size_t t = 0; t < n; ++t) {
    precisions[t] = 1 / std::sqrt(at.variances[t]);
    targets[t] = -at.errors[t] * precisions[t];
    targets[n + t] = (targets[t] * targets[t] - 1) / std::numbers::sqrt2;
  }
  thread_local Columns columns;
  thread_local Predictions moved;
  columns.resize(std::max(columns.size(), parameters.size()));
  Columns matrix(parameters.size(), std::vector<double>(parameters.size()));
  std::vector<double> score(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const double kept = std::exchange(parameters[i], parameters[i] + kNudge);
    filter(parameters, moved);
    parameters[i] = kept;
    std::vector<double>& column = columns[i];
    column.resize(2 * n);
    for (std::size_t t = 0; t < n; ++t)
      column[t] = (moved.errors[t] - at.errors[t]) * precisions[t] * (1 / kNudge);
    for (std::size_t t = 0; t < n; ++t) {
      column[n + t] = (moved.variances[t] - at.variances[t]) * precisions[t] * precisions[t] *
                      (1 / kNudge / std::numbers::sqrt2);
    }
    for (std::size_t j = 0; j <= i; ++j) matrix[j][i] = dot(columns[j], column);
    score[i] = dot(column, targets);
  }
  return {matrix, score};
}

}  // namespace

double Predictions::nats() const {
  // A logarithm for each few points is several times quicker than one for each.
  constexpr std::size_t kBatch = 16;
  double sum = static_cast<double>(errors.size()) * std::log(2 * std::numbers::pi);
  for (std::size_t at = 0; at < errors.size(); at += kBatch) {
    double product = 1;
    for (std::size_t t = at; t < std::min(at + kBatch, errors.size()); ++t) {
      sum += errors[t] * errors[t] / variances[t];
      product *= variances[t];
    }
    sum += std::log(product);
  }
  return sum / 2;
}

double Predictions::nats_at(std::size_t t) const {
  return (std::log(2 * std::numbers::pi * variances[t]) + errors[t] * errors[t] / variances[t]) / 2;
}

double maximise_likelihood(const Filter& filter, std::vector<double>& parameters,
                           double tolerance) {
  constexpr int kMaxSteps = 60;
  constexpr double kLongestStep = 2;
  constexpr double kBound = 18;  // keeps exponentials and hyperbolic tangents off their limits
  Predictions predictions;
  filter(parameters, predictions);
  double nats = predictions.nats();
  double damping = 0.1;
  for (int steps = 0; steps < kMaxSteps; ++steps) {
    auto [matrix, score] = information(filter, parameters, predictions);
    const double before = nats;
    for (int tries = 0; tries < 12 && nats == before; ++tries) {
      Columns damped = matrix;
      for (std::size_t i = 0; i < score.size(); ++i) damped[i][i] += damping;
      std::vector<double> tried = solve(std::move(damped), score);
      if (tries == 0 && dot(tried, score) < tolerance / 10) return nats;
      const double shortening = std::min(1.0, kLongestStep / std::sqrt(dot(tried, tried)));
      for (std::size_t i = 0; i < tried.size(); ++i) {
        tried[i] = std::clamp(parameters[i] + shortening * tried[i], -kBound, kBound);
      }
      filter(tried, predictions);
      const double found = predictions.nats();
      const bool is_better = std::isfinite(found) && found < nats;
      damping *= is_better ? 0.3 : 10;
      if (!is_better) continue;
      nats = found;
      parameters = std::move(tried);
    }
    if (!(before - nats >= tolerance)) break;
  }
  return nats;
}

}  // namespace sonde::series
