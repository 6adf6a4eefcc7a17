#include "series/refit.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/parallel.hpp"
#include "series/autoregression.hpp"
#include "series/partition.hpp"
#include "series/statistics.hpp"

namespace sonde::series {
namespace {

class Refitter {
 public:
  Refitter(const Coding& coding, const Family& family)
      : values_(coding.values), code_(coding.code), family_(family) {
    const double spread = variance(values_);
    code_.log_hard_floor = std::max({code_.log_hard_floor, std::log(code_.added_noise),
                                     std::log(1e-18 * (spread > 0 ? spread : 1))});
  }

  /// Drops breaks in rounds, those that gain most first and never two neighbours at once.
  void merge(Breaks& breaks) {
    for (std::size_t before = 0; before != breaks.size();) {
      before = breaks.size();
      std::vector<std::pair<double, std::size_t>> useless;
      const std::vector<double> saved = savings(breaks);
      for (std::size_t at = 0; at < before; ++at) {
        const double price = code_.count_nats(before) - code_.count_nats(before - 1);
        if (saved[at] < price) useless.emplace_back(saved[at], at);
      }
      std::ranges::sort(useless);
      for (const auto& [gain, at] : useless) {
        const bool is_beside_one =
            (at > 0 && breaks[at - 1] == 0) || (at + 1 < before && breaks[at + 1] == 0);
        if (!is_beside_one) breaks[at] = 0;
      }
      std::erase(breaks, 0);
    }
    // Several breaks may each hold the others up, and still be worse than none.
    fit_all({{0, values_.size()}});
    if (nats({}) <= nats(breaks)) breaks.clear();
  }

  /// Moves each break to where one side's model gives way to the other's, if new fits agree.
  void refine(Breaks& breaks) {
    for (const std::size_t parity : {0, 1}) {
      const std::vector<Span> spans = spans_between(breaks, values_.size());
      std::vector<Span> moved;
      for (std::size_t at = parity; at < breaks.size(); at += 2) {
        const std::size_t place = handover(spans[at], spans[at + 1]);
        moved.insert(moved.end(), {{spans[at].begin, place}, {place, spans[at + 1].end}});
      }
      fit_all(moved);
      for (std::size_t at = parity, next = 0; at < breaks.size(); at += 2, next += 2) {
        if (cost(moved[next]) + cost(moved[next + 1]) < cost(spans[at]) + cost(spans[at + 1]))
          breaks[at] = moved[next].end;
      }
    }
  }

  std::vector<Piece> pieces(const Breaks& breaks) {
    const std::vector<double> saved = savings(breaks);
    const std::vector<Span> spans = spans_between(breaks, values_.size());
    std::vector<Piece> all(spans.size());
    parallel_each(spans.size(), [&](std::size_t at) {
      const Span span = spans[at];
      all[at] = {span,
                 cost(span),
                 at == 0 ? 0 : saved[at - 1],
                 false,
                 best_reflections(part(span), code_.max_order),
                 fits_.at(span)};
      polish(family_, part(span), *all[at].fitted);
    });
    return all;
  }

 private:
  std::span<const double> part(Span span) const { return values_.subspan(span.begin, span.size()); }
  double cost(Span span) const { return fits_.at(span).nats; }

  void fit_all(std::vector<Span> spans) {
    std::erase_if(spans, [&](Span span) { return !fits_.try_emplace(span).second; });
    parallel_each(spans.size(), [&](std::size_t at) {
      fits_.at(spans[at]) = fit_family(family_, part(spans[at]), code_);
    });
  }

  double nats(const Breaks& breaks) const {
    double sum = code_.count_nats(breaks.size());
    for (const Span span : spans_between(breaks, values_.size())) sum += cost(span);
    return sum;
  }

  /// What each break saves on the segments' code.
  std::vector<double> savings(const Breaks& breaks) {
    std::vector<Span> spans = spans_between(breaks, values_.size());
    for (std::size_t at = 0; at < breaks.size(); ++at)
      spans.push_back({spans[at].begin, spans[at + 1].end});
    fit_all(spans);
    std::vector<double> saved(breaks.size());
    for (std::size_t at = 0; at < breaks.size(); ++at) {
      saved[at] = cost(spans[breaks.size() + 1 + at]) - cost(spans[at]) - cost(spans[at + 1]);
    }
    return saved;
  }

  std::size_t handover(Span left, Span right) const {
    if (fits_.at(left).scale == 0 || fits_.at(right).scale == 0) return left.end;
    const auto both = part({left.begin, right.end});
    const Predictions old = fits_.at(left).predictions(family_, both);
    const Predictions now = fits_.at(right).predictions(family_, both);
    std::pair<double, std::size_t> best(0, kMinSpan);
    double sum = 0;
    for (std::size_t t = kMinSpan; t + kMinSpan < both.size(); ++t) {
      sum += old.nats_at(t) - now.nats_at(t);
      best = std::min(best, {sum, t + 1});
    }
    return left.begin + best.second;
  }

  std::span<const double> values_;
  Code code_;
  const Family& family_;
  std::map<Span, Fitted> fits_;
};

}  // namespace

std::vector<Piece> refit_pieces(const Coding& coding, const std::vector<Piece>& proposed,
                                Model model) {
  Breaks breaks;
  for (const Piece& piece : std::span(proposed).subspan(1)) breaks.push_back(piece.span.begin);
  Refitter refitter(coding, family_of(model));
  refitter.merge(breaks);
  refitter.refine(breaks);
  refitter.merge(breaks);
  return refitter.pieces(breaks);
}

}  // namespace sonde::series
