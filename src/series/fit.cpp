#include "series/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "series/search.hpp"
#include "series/statistics.hpp"

namespace sonde::series {
namespace {

// The running sums cannot resolve a variance under this share of the whole's.
constexpr double kPrecision = 1e-9;

Breaks run_search(const ArCost& cost, const SegmentOptions& options) {
  if (cost.size() < 2 * kMinSpan) return {};
  if (options.search == Search::kGenetic) return search_genetic(cost, options.seed);
  return options.search == Search::kExact ? search_exact(cost) : search_fast(cost);
}

/// The cost of `values` brought to mean 0 and variance 1, from the given variance.
ArCost standardised_cost(std::span<const double> values, double spread, Code code) {
  std::vector<double> scaled(values.begin(), values.end());
  remove_mean(scaled);
  const double factor = 1 / std::sqrt(spread);
  for (double& value : scaled) value *= factor;
  code.added_noise /= spread;
  code.log_soft_floor -= std::log(spread);
  code.log_hard_floor = std::max(code.log_hard_floor - std::log(spread), std::log(kPrecision));
  return {scaled, code};
}

void fit_span(const Coding& coding, Span whole, const SegmentOptions& options,
              std::vector<Piece>& pieces) {
  const auto values = std::span(coding.values).subspan(whole.begin, whole.size());
  const double measured = variance(values);
  const double spread = measured > 0 ? measured : 1;
  const ArCost cost = standardised_cost(values, spread, coding.code);
  const Breaks breaks = measured > 0 ? run_search(cost, options) : Breaks();
  const std::vector<Span> spans = spans_between(breaks, values.size());
  const std::vector<Choice> choices = cost.evaluate(spans);
  std::vector<Span> pairs;
  for (std::size_t at = 1; at < spans.size(); ++at) {
    pairs.push_back({spans[at - 1].begin, spans[at].end});
  }
  const std::vector<Choice> unbroken = cost.evaluate(pairs);

  const double nats_per_point = coding.code.weight * std::log(2 * std::numbers::pi * spread) / 2;
  for (std::size_t at = 0; at < spans.size(); ++at) {
    const Span span{whole.begin + spans[at].begin, whole.begin + spans[at].end};
    const std::size_t first = pieces.size();
    const double own = variance(values.subspan(spans[at].begin, span.size()));
    if (own > 0 && own < 100 * kPrecision * spread) {
      // Dwarfed by the rest of the series, as beside a huge step: look again, close up.
      fit_span(coding, span, options, pieces);
    } else {
      const double nats = choices[at].nats + nats_per_point * static_cast<double>(span.size());
      pieces.push_back(
          {span, nats, 0, choices[at].trend, cost.reflections(spans[at], choices[at])});
    }
    if (at == 0) continue;
    pieces[first].nats_saved = unbroken[at - 1].nats - choices[at - 1].nats - choices[at].nats;
  }
}

}  // namespace

std::vector<Piece> fit_pieces(const Coding& coding, const SegmentOptions& options) {
  std::vector<Piece> pieces;
  fit_span(coding, {0, coding.values.size()}, options, pieces);
  return pieces;
}

}  // namespace sonde::series
