#include "series/model_cost.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>
#include <utility>

#include "series/autoregression.hpp"
#include "series/statistics.hpp"

namespace sonde::series {
namespace {

std::vector<double> standardised(std::span<const double> values, const Fitted& fitted) {
  std::vector<double> scaled(values.size());
  std::ranges::transform(values, scaled.begin(),
                         [&](double value) { return (value - fitted.centre) / fitted.scale; });
  return scaled;
}

void maximise(const Family& family, std::span<const double> scaled, double tolerance,
              ModelFit& fit) {
  ModelFit tried = fit;
  const auto filter = [&](std::span<const double> parameters, Predictions& predictions) {
    tried.parameters.assign(parameters.begin(), parameters.end());
    family.predict(tried, scaled, predictions);
  };
  fit.nats = maximise_likelihood(filter, fit.parameters, tolerance);
}

/// The code of an autoregression, with the number of coefficients in place of its order.
double code_length(const ModelFit& fit, double scale, double n, const Code& code) {
  const double log_2_pi = std::log(2 * std::numbers::pi);
  const double log_variance = 2 * (fit.nats / n + std::log(scale)) - 1 - log_2_pi;
  const auto count = static_cast<int>(fit.reflections.size()) + fit.p + fit.q;
  return code.segment_nats + code.order_nats[count] +
         (count + code.base_parameters) / 2 * std::log(n) +
         code.weight * n / 2 * (log_2_pi + std::max(log_variance, code.log_hard_floor));
}

}  // namespace

const Family& family_of(Model model) {
  return model == Model::kArma ? arma_family() : garch_family();
}

Predictions Fitted::predictions(const Family& family, std::span<const double> values) const {
  Predictions found;
  family.predict(fit, standardised(values, *this), found);
  for (double& error : found.errors) error *= scale;
  for (double& variance : found.variances) variance *= scale * scale;
  return found;
}

Fitted fit_family(const Family& family, std::span<const double> values, const Code& code) {
  constexpr double kTolerance = 0.05;
  const auto n = static_cast<double>(values.size());
  Fitted best{{}, mean(values), std::sqrt(variance(values))};
  best.nats = code_length(best.fit, best.scale, n, code);
  if (best.scale == 0) return best;
  const std::vector<double> scaled = standardised(values, best);
  best.fit.reflections = best_reflections(scaled, std::min(family.prefilter_order, code.max_order));
  best.fit.parameters[1] = std::log(std::max(unexplained(best.fit.reflections), 1e-7));
  maximise(family, scaled, kTolerance, best.fit);
  best.nats = code_length(best.fit, best.scale, n, code);

  const int max_order = std::min(family.max_order, code.max_order);
  std::set<std::pair<int, int>> tried = {{0, 0}};
  for (bool has_moved = true; std::exchange(has_moved, false);) {
    const ModelFit nearby = best.fit;
    // Up by two as well, since the second order may matter where the first does not.
    constexpr std::array<std::pair<int, int>, 7> kMoves = {
        {{1, 0}, {0, 1}, {1, 1}, {2, 0}, {0, 2}, {-1, 0}, {0, -1}}};
    for (const auto& [more_p, more_q] : kMoves) {
      ModelFit fit{nearby.p + more_p, nearby.q + more_q, {}, nearby.reflections};
      if (std::min(fit.p, fit.q) < 0 || std::max(fit.p, fit.q) > max_order ||
          !family.allows(fit.p, fit.q) || n < kMinSpanOfOrder[fit.p + fit.q] ||
          !tried.emplace(fit.p, fit.q).second) {
        continue;
      }
      family.start(fit, nearby);
      maximise(family, scaled, kTolerance, fit);
      const double nats = code_length(fit, best.scale, n, code);
      if (!(nats < best.nats)) continue;
      best.fit = std::move(fit);
      best.nats = nats;
      has_moved = true;
    }
  }
  return best;
}

void polish(const Family& family, std::span<const double> values, Fitted& fitted) {
  if (fitted.scale > 0) maximise(family, standardised(values, fitted), 1e-5, fitted.fit);
}

}  // namespace sonde::series
