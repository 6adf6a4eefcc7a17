#pragma once

// Segment models that are fitted by likelihood. A new one is a file with a Family, and a row in
// family_of.

#include <cstddef>
#include <span>
#include <vector>

#include "series/likelihood.hpp"
#include "sonde/segmentation.hpp"

namespace sonde::series {

/// A model of values with mean 0 and variance 1. Its two orders are p and q. Its parameters are a
/// level, a logarithm of a variance, then p of one kind and q of another.
struct ModelFit {
  int p = 0;
  int q = 0;
  std::vector<double> parameters = {0, 0};
  std::vector<double> reflections = {};  ///< of an autoregression taken out first, if any
  double nats = 0;                       ///< of the likelihood

  std::span<const double> first_kind() const { return std::span(parameters).subspan(2, p); }
  std::span<const double> second_kind() const { return std::span(parameters).subspan(2 + p, q); }
};

struct Family {
  int max_order;
  /// Whether those orders make a model.
  bool (*allows)(int p, int q);
  /// Gives a fit its first parameters, from one of other orders.
  void (*start)(ModelFit& fit, const ModelFit& nearby);
  /// The highest order of an autoregression to take out first.
  int prefilter_order;
  void (*predict)(const ModelFit& fit, std::span<const double> values, Predictions& predictions);
  /// Fills in the coefficients and variances, for values whose standard deviation was `scale`.
  void (*describe)(const ModelFit& fit, double scale, Segment& segment);
};

const Family& arma_family();
const Family& garch_family();
const Family& family_of(Model model);

/// The exact innovations of a stationary ARMA model with unit noise, of orders up to 3.
void predict_arma(std::span<const double> ar, std::span<const double> ma, double level,
                  std::span<const double> values, Predictions& predictions);

}  // namespace sonde::series
