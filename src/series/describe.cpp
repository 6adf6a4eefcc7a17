#include "series/describe.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "series/autoregression.hpp"
#include "series/diagnostics.hpp"
#include "series/kernels.hpp"
#include "series/statistics.hpp"

namespace sonde::series {
namespace {

std::optional<double> p_value(const std::optional<TestResult>& result) {
  return result ? std::optional(result->p_value) : std::nullopt;
}

std::vector<double> correlations_by_lag(std::vector<double> values) {
  const std::size_t lags = std::min<std::size_t>(kMaxOrder, values.size() / 4);
  if (lags == 0) return {};
  std::vector<double> correlations = autocorrelations(std::move(values), lags);
  if (!correlations.empty()) correlations.erase(correlations.begin());
  return correlations;
}

SegmentTests run_tests(std::span<const double> values, std::span<const double> residuals,
                       std::size_t order) {
  const std::size_t lags = order + std::min<std::size_t>(10, residuals.size() / 5);
  return {p_value(ljung_box(residuals, lags, order)), p_value(dufour_roy(residuals, lags, order)),
          p_value(phillips_perron(values)), residuals.size(),
          correlations_by_lag({residuals.begin(), residuals.end()})};
}

std::vector<double> standardised_errors(Predictions predictions) {
  for (std::size_t t = 0; t < predictions.errors.size(); ++t)
    predictions.errors[t] /= std::sqrt(predictions.variances[t]);
  return std::move(predictions.errors);
}

/// How well a stretch fixes its own figures.
struct Uncertainty {
  explicit Uncertainty(const Side& side)
      : correlations(autocorrelations_of(side.reflections, kMaxOrder)) {
    const std::vector<double> coefficients = coefficients_of(side.reflections);
    const double pull = 1 - std::reduce(coefficients.begin(), coefficients.end());
    const double redundancy = unexplained(side.reflections) / (pull * pull);
    level = side.deviation * side.deviation * std::min(1.0, redundancy / side.points);
    slope = 12 * level / (side.points * side.points);
    if (side.slope != 0) level *= 4;  // the end of a line is less sure than its middle
    log_deviation = (2 * dot(correlations, correlations) - 1) / (2 * side.points);
  }

  std::vector<double> correlations;
  double level, slope, log_deviation;  // variances of the estimates
};

/// A difference, and its size in standard errors.
using Scored = std::pair<double, Difference>;

Scored scored(Difference difference, double gap, double variance) {
  return {gap == 0 ? 0 : std::abs(gap) / std::sqrt(variance), difference};
}

/// The correlation at the first lag where it clearly differs, or else where it differs most.
Scored correlation_difference(const Side& before, const Side& after, const Uncertainty& old,
                              const Uncertainty& now, double clear) {
  Scored best{0, {Aspect::kCorrelation, 0, 0, 1}};
  if (before.deviation == 0 || after.deviation == 0) return best;
  const auto lags = static_cast<int>(std::max(before.reflections.size(), after.reflections.size()));
  for (int lag = 1; lag <= lags && best.first < clear; ++lag) {
    const double from = old.correlations[lag];
    const double to = now.correlations[lag];
    const Scored next = scored({Aspect::kCorrelation, from, to, lag}, to - from,
                               (1 - from * from) / before.points + (1 - to * to) / after.points);
    if (next.first > best.first) best = next;
  }
  return best;
}

}  // namespace

Segment describe_segment(const Coding& coding, const Piece& piece, const SegmentOptions& options) {
  const Model model = options.model;
  const auto span = std::span(coding.values).subspan(piece.span.begin, piece.span.size());
  std::vector<double> values(span.begin(), span.end());
  Segment segment;
  segment.level = remove_mean(values);
  if (piece.trend) segment.slope = remove_slope(values);
  const double spread = dot(values, values) / static_cast<double>(values.size());
  segment.deviation = std::sqrt(spread);
  segment.variance = spread * unexplained(piece.reflections);

  segment.correlation = piece.reflections.empty() ? 0 : piece.reflections[0];
  segment.coefficients = coefficients_of(piece.reflections);
  if (piece.fitted) family_of(model).describe(piece.fitted->fit, piece.fitted->scale, segment);
  segment.smallest_root = smallest_root(segment.coefficients);
  segment.outliers = std::ranges::lower_bound(coding.outliers, piece.span.end) -
                     std::ranges::lower_bound(coding.outliers, piece.span.begin);
  if (options.test_residuals && spread > 0) {
    for (double& value : values) value /= segment.deviation;
    const std::vector<double> residuals =
        piece.fitted ? standardised_errors(piece.fitted->predictions(family_of(model), span))
                     : prediction_errors(values, segment.coefficients);
    segment.tests =
        run_tests(values, residuals, segment.coefficients.size() + segment.moving_average.size());
  }
  return segment;
}

std::vector<Difference> differences_between(const Side& before, const Side& after) {
  constexpr double kClear = 3;
  const Uncertainty old(before);
  const Uncertainty now(after);
  const double log_ratio =
      before.deviation == after.deviation ? 0 : std::log(after.deviation / before.deviation);
  std::vector<Scored> all = {scored({Aspect::kLevel, before.level, after.level},
                                    after.level - before.level, old.level + now.level),
                             scored({Aspect::kTrend, before.slope, after.slope},
                                    after.slope - before.slope, old.slope + now.slope),
                             scored({Aspect::kVariability, before.deviation, after.deviation},
                                    log_ratio, old.log_deviation + now.log_deviation),
                             correlation_difference(before, after, old, now, kClear)};
  std::ranges::stable_sort(all, std::greater(), &Scored::first);
  std::vector<Difference> differences;
  for (const auto& [score, difference] : all) {
    if (differences.empty() || score >= kClear) differences.push_back(difference);
  }
  return differences;
}

}  // namespace sonde::series
