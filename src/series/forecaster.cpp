#include "series/forecaster.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "series/quantile_regression.hpp"
#include "series/statistics.hpp"

namespace sonde::series {
namespace {

// A little wider than 5 and 95%, since a fit covers less of the future than of its own past.
constexpr Forecaster::Quantiles kShares = {0.04, 0.5, 0.96};
// When the current regime is this old, a point of an earlier one counts half.
constexpr double kHalfWeightAge = 150;
constexpr std::size_t kLeastCases = 150;
constexpr std::size_t kMostCases = 3000;

/// The autoregression of the current regime, and of the points before it while it is short.
Predictor regime_predictor(const History& history) {
  constexpr std::size_t kLeastPoints = 300;
  const std::size_t size = history.values.size();
  // Each point is taken about its own regime's line, so that no jump passes for memory.
  std::vector<double> deviations;
  for (std::size_t t = std::min(history.regime_start, size - std::min(size, kLeastPoints));
       t < size; ++t) {
    deviations.push_back(history.adjusted[t] - history.lines[t]);
  }
  return {deviations, kMaxOrder};
}

}  // namespace

Forecaster::Forecaster(const History& history)
    : history_(history), origin_(history.values.size() - 1), predictor_(regime_predictor(history)) {
  const auto size = static_cast<double>(origin_ + 1);
  for (const Situation& then : history.situations) typical_move_ += then.usual_move / size;
  // Until there are cases to learn from, the interval is normal, and wider for a fit to few points.
  const double width = kNormal95 * (1 + 3 * static_cast<double>(predictor_.order() + 1) / size);
  corrections_ = {-width, 0, width};
}

Forecaster::Quantiles Forecaster::next() {
  predictor_.advance();
  ++ahead_;
  const double spread = predictor_.deviation();
  if (ahead_ >= next_fit_ && spread > 0 && origin_ >= kLeastCases + 10 * ahead_) {
    fit_corrections(spread);
    next_fit_ = ahead_ + 1 + ahead_ / 24;  // far horizons differ little from one to the next
  }
  Quantiles quantiles = corrections_;
  for (double& quantile : quantiles) quantile = first_forecast(origin_) + quantile * spread;
  std::ranges::sort(quantiles);
  return quantiles;
}

double Forecaster::first_forecast(std::size_t t) const {
  const Situation& then = history_.situations[t];
  const auto past = std::span(history_.adjusted).first(t + 1);
  return history_.restored(predictor_.predict(past, then.level, then.slope), t, ahead_);
}

/// The size of error to expect from `t`, up to a constant.
double Forecaster::error_scale(std::size_t t) const {
  const Situation& then = history_.situations[t];
  return then.usual_move + 0.3 * (then.recent_move + typical_move_);
}

auto Forecaster::features(std::size_t t, double forecast, double unit) const
    -> std::array<double, kFeatures> {
  constexpr double kConstant = 30;  // large, so that the ridge leaves its coefficient alone
  const Situation& then = history_.situations[t];
  const double now = history_.adjusted[t];
  const double unchanged = history_.restored(now, t, ahead_);
  return {kConstant,
          (unchanged - forecast) / unit,
          (unchanged - history_.values[t]) / unit,
          (then.averages[0] - now) / unit,
          (then.averages[1] - now) / unit,
          (then.averages[2] - now) / unit,
          std::abs(then.averages[2] - now) / unit,
          (then.level - now) / unit,
          (then.recent_move - then.usual_move) / error_scale(t),
          (typical_move_ - then.usual_move) / (error_scale(t) + typical_move_)};
}

void Forecaster::fit_corrections(double spread) {
  if (typical_move_ == 0) return;
  const std::size_t end = origin_ + 1 - ahead_;
  const std::size_t stride = 1 + ahead_ / 48;  // closer cases would be much the same case
  const std::size_t begin = std::max(kMinSpan, end - std::min(end, kMostCases * stride));
  Cases cases;
  std::vector<double> forecasts;
  std::vector<double> sizes;
  for (std::size_t t = begin; t < end; t += stride) {
    forecasts.push_back(first_forecast(t));
    cases.targets.push_back((history_.values[t + ahead_] - forecasts.back()) / error_scale(t));
    sizes.push_back(std::abs(cases.targets.back()));
  }
  const double mean_size = mean(sizes);
  const double size = std::max(quantile(std::move(sizes), 0.7), mean_size / 10);
  if (size == 0) return;

  const auto age = static_cast<double>(origin_ + 1 - history_.regime_start);
  cases.features.assign(kFeatures, std::vector<double>(forecasts.size()));
  for (std::size_t row = 0, t = begin; t < end; ++row, t += stride) {
    const auto own = features(t, forecasts[row], size * error_scale(t));
    for (std::size_t at = 0; at < kFeatures; ++at) cases.features[at][row] = own[at];
    cases.targets[row] /= size;
    cases.weights.push_back(t >= history_.regime_start ? 1
                                                       : kHalfWeightAge / (kHalfWeightAge + age));
  }

  const double unit = size * error_scale(origin_);
  const auto now = features(origin_, first_forecast(origin_), unit);
  // Cases that overlap say less than their number suggests.
  const double ridge = 3 * std::sqrt(static_cast<double>(ahead_) / static_cast<double>(stride));
  for (std::size_t at = 0; at < kShares.size(); ++at) {
    fit_quantile(cases, kShares[at], ridge, coefficients_[at]);
    corrections_[at] =
        unit / spread * std::inner_product(now.begin(), now.end(), coefficients_[at].begin(), 0.0);
  }
}

}  // namespace sonde::series
