#include "mesh/causes/blend.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace sonde::mesh::causes {
namespace {

using Vector = Eigen::Matrix<float, kFeatureCount, 1>;
using Matrix = Eigen::Matrix<double, kFeatureCount, kFeatureCount>;
using View = Eigen::Map<const Vector>;

constexpr double kPriorCurvature = 5;
constexpr double kMemory = 0.85;
/// Added to each example's weight, so that steps stay short where forecasts are near 0 or 1.
constexpr float kDamping = 0.005F;
constexpr float kSure = 0.9F;

Features prior_weights() {
  Features weights = {};
  weights[kCausalOdds] = 0.8F;
  weights[kOwnLevel] = 0.3F;
  weights[kFittedLevel] = 0.5F;
  return weights;
}

float logistic(float odds) { return 1 / (1 + std::exp(-std::clamp(odds, -20.0F, 20.0F))); }

}  // namespace

Blend::Blend() {
  state_.weights = prior_weights();
  Eigen::Map<Matrix>(state_.curvature.data()).diagonal().setConstant(kPriorCurvature);
}

float Blend::probability(const Features& features) const {
  return logistic(View(features.data()).dot(View(state_.weights.data())));
}

float Blend::ceiling() const {
  const double misses = state_.sure_misses + 1.5 * std::sqrt(state_.sure_misses);
  return static_cast<float>(std::max(1 - (misses + 1) / (state_.sure_forecasts + 9), 0.8));
}

void Blend::step() {
  if (examples_.empty()) return;
  Eigen::Map<Vector> weights(state_.weights.data());
  Eigen::Map<Matrix> curvature(state_.curvature.data());
  for (const Example& example : examples_) {
    if (probability(example.features) < kSure) continue;
    ++state_.sure_forecasts;
    state_.sure_misses += example.failed ? 0 : 1;
  }

  // A batch that overturns the past takes several steps, each of bounded length.
  const Vector start = weights;
  Matrix updated;
  for (int steps = 0; steps < 8; ++steps) {
    Eigen::Matrix<float, kFeatureCount, kFeatureCount> added = decltype(added)::Zero();
    Vector slope = Vector::Zero();
    for (const Example& example : examples_) {
      const View features(example.features.data());
      const float chance = probability(example.features);
      slope += ((example.failed ? 1.0F : 0.0F) - chance) * features;
      added.noalias() +=
          ((chance * (1 - chance) + kDamping) * features).eval().lazyProduct(features.transpose());
    }
    updated = curvature + added.cast<double>();
    const Vector change =
        updated.llt()
            .solve(slope.cast<double>() + curvature * (start - weights).cast<double>())
            .cast<float>();
    const float length = change.norm();
    if (!std::isfinite(length)) break;
    weights += change / std::max(2 * length, 1.0F);
    if (length < 0.2F) break;
  }
  curvature = updated;
  examples_.clear();
}

void Blend::end_round() {
  Eigen::Map<Vector> weights(state_.weights.data());
  Eigen::Map<Matrix> curvature(state_.curvature.data());
  // What fades is replaced by the prior, so a weight that nothing bears on drifts back to it.
  const double renewed = (1 - kMemory) * kPriorCurvature;
  curvature *= kMemory;
  curvature.diagonal().array() += renewed;
  const Vector away = View(prior_weights().data()) - weights;
  weights += curvature.llt().solve(renewed * away.cast<double>()).cast<float>();
  state_.sure_forecasts *= 0.99;
  state_.sure_misses *= 0.99;
}

}  // namespace sonde::mesh::causes
