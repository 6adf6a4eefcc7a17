#pragma once

#include <functional>
#include <span>
#include <vector>

namespace sonde::series {

/// What a model makes of each point, given those before it.
struct Predictions {
  std::vector<double> errors;
  std::vector<double> variances;

  /// Minus the logarithm of the Gaussian likelihood.
  double nats() const;
  double nats_at(std::size_t t) const;
};

/// Fills in the predictions for some parameters, all of which may take any real value.
using Filter = std::function<void(std::span<const double> parameters, Predictions& predictions)>;

/// Moves `parameters` to the maximum of the likelihood, by damped Fisher scoring, and returns its
/// nats. It stops once a step gains under `tolerance`.
double maximise_likelihood(const Filter& filter, std::vector<double>& parameters, double tolerance);

}  // namespace sonde::series
