#include "series/predictor.hpp"

#include <algorithm>
#include <cmath>

#include "series/autoregression.hpp"
#include "series/code.hpp"
#include "series/statistics.hpp"

namespace sonde::series {

double lower_limit(std::span<const double> values) {
  return std::ranges::any_of(values, [](double value) { return value < 0; }) ? -kInfinity : 0;
}

Predictor::Predictor(std::span<const double> values, int max_order) : variance_(variance(values)) {
  const std::vector<double> kept = best_reflections(values, max_order);
  coefficients_ = coefficients_of(kept);
  variance_ *= unexplained(kept);
  weights_.resize(std::max<std::size_t>(kept.size(), 1));
  weights_[0] = 1;
}

void Predictor::advance() {
  ++steps_;
  const double response = weights_[0];
  squared_responses_ += response * response;
  std::ranges::rotate(weights_, weights_.begin() + 1);
  weights_.back() = 0;
  for (std::size_t lag = 0; lag < order(); ++lag) weights_[lag] += response * coefficients_[lag];
}

double Predictor::predict(std::span<const double> past, double level, double slope) const {
  double sum = level + slope * steps_;
  for (std::size_t lag = 0; lag < std::min(order(), past.size()); ++lag) {
    sum += weights_[lag] * (past[past.size() - 1 - lag] - level + slope * static_cast<double>(lag));
  }
  return sum;
}

double Predictor::deviation() const { return std::sqrt(variance_ * squared_responses_); }

}  // namespace sonde::series
