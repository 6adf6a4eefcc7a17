#include "series/autoregression.hpp"

#include <algorithm>
#include <cmath>

#include "series/ar_cost.hpp"
#include "series/kernels.hpp"
#include "series/statistics.hpp"

namespace sonde::series {
namespace {

/// Replaces each of the terms c[j] by scale * (c[j] + k * c[last - j]): a step of Levinson's
/// recursion, up or down.
void reflect(std::vector<double>& terms, double k, double scale) {
  for (std::size_t low = 0; 2 * low < terms.size(); ++low) {
    const std::size_t high = terms.size() - 1 - low;
    const double first = terms[low];
    const double second = terms[high];
    terms[low] = scale * (first + k * second);
    terms[high] = scale * (second + k * first);
  }
}

/// Whether every root lies beyond `radius`, by the Schur-Cohn test.
bool roots_beyond(std::span<const double> coefficients, double radius, std::vector<double>& terms) {
  double power = 1;
  for (terms.clear(); const double coefficient : coefficients) {
    terms.push_back(coefficient * (power *= radius));
  }
  while (!terms.empty()) {
    const double k = terms.back();
    if (std::abs(k) >= 1) return false;
    terms.pop_back();
    reflect(terms, k, 1 / (1 - k * k));
  }
  return true;
}

}  // namespace

std::vector<double> burg(std::span<const double> values, int order) {
  std::vector<double> scaled(values.begin(), values.end());
  remove_mean(scaled);
  const double factor = std::sqrt(static_cast<double>(scaled.size()) / dot(scaled, scaled));
  if (std::isfinite(factor)) {
    for (double& value : scaled) value *= factor;
  }
  return ArCost(scaled, Code()).reflections({0, scaled.size()}, {.order = order});
}

std::vector<double> best_reflections(std::span<const double> values, int max_order) {
  const auto n = static_cast<double>(values.size());
  while (max_order > 0 && n < kMinSpanOfOrder[max_order]) --max_order;
  std::vector<double> reflections = burg(values, max_order);
  std::vector<double> nats = {0};
  for (const double k : reflections)
    nats.push_back(nats.back() + (n * std::log(1 - k * k) + std::log(n)) / 2);
  reflections.resize(std::ranges::min_element(nats) - nats.begin());
  return reflections;
}

std::vector<double> coefficients_of(std::span<const double> reflections) {
  std::vector<double> coefficients;
  for (const double k : reflections) {
    reflect(coefficients, -k, 1);
    coefficients.push_back(k);
  }
  return coefficients;
}

double unexplained(std::span<const double> reflections) {
  double share = 1;
  for (const double k : reflections) share *= 1 - k * k;
  return share;
}

std::vector<double> autocorrelations_of(std::span<const double> reflections, std::size_t max_lag) {
  std::vector<double> correlations = {1};
  std::vector<double> coefficients;
  for (std::size_t lag = 1; lag <= max_lag; ++lag) {
    // The fit of each order reproduces the correlations up to that lag.
    if (lag <= reflections.size()) coefficients = coefficients_of(reflections.first(lag));
    double sum = 0;
    for (std::size_t j = 0; j < coefficients.size(); ++j) {
      sum += coefficients[j] * correlations[lag - 1 - j];
    }
    correlations.push_back(sum);
  }
  return correlations;
}

std::optional<double> smallest_root(std::span<const double> coefficients) {
  if (std::ranges::all_of(coefficients, [](double c) { return c == 0; })) return std::nullopt;
  // Bisection on a test of stability needs no eigenvalues.
  std::vector<double> terms;
  double low = 0;
  double high = 2;
  while (roots_beyond(coefficients, high, terms)) high *= 2;
  while (high - low > 1e-10 * high) {
    const double middle = (low + high) / 2;
    (roots_beyond(coefficients, middle, terms) ? low : high) = middle;
  }
  return high;
}

}  // namespace sonde::series
