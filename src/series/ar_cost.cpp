#include "series/ar_cost.hpp"

#include <algorithm>
#include <utility>

#include "base/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "series/ar_cost.cpp"
#include <hwy/foreach_target.h>
// The rest of Highway must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sonde::series::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kLanes = 8;
constexpr std::size_t kLags = LagSums::kLags;
constexpr std::size_t kStride = LagSums::kStride;
constexpr hn::CappedTag<double, kLanes> kTag;
using Vec = hn::Vec<decltype(kTag)>;

/// A number for each span of a batch. Vectors themselves cannot be array elements on every target.
struct alignas(64) PerLane {
  std::array<double, kLanes> lane;

  Vec get() const { return hn::Load(kTag, lane.data()); }
  void set(Vec value) { hn::Store(value, kTag, lane.data()); }
};
using PerLag = std::array<PerLane, kMaxOrder + 2>;

HWY_INLINE Vec all(double value) { return hn::Set(kTag, value); }

/// Part of a row of LagSums, carried on over the points `from` .. `to` - 1.
HWY_INLINE Vec carry(const double* row, const double* x, const double* partners, std::size_t from,
                     std::size_t to) {
  Vec sum = hn::Zero(kTag);
  for (std::size_t s = from; s < to; ++s) {
    sum = hn::MulAdd(all(x[s]), hn::LoadU(kTag, partners + s), sum);
  }
  return sum + hn::LoadU(kTag, row);
}

void fill_rows(LagSums& sums) {
  const double* x = sums.values();
  for (std::size_t row = 1; row < sums.forward.size(); ++row) {
    const std::size_t from = (row - 1) * kStride;
    for (std::size_t lag = 0; lag < kLags; lag += hn::Lanes(kTag)) {
      hn::StoreU(carry(&sums.forward[row - 1][lag], x, x + lag, from, from + kStride), kTag,
                 &sums.forward[row][lag]);
      hn::StoreU(
          carry(&sums.backward[row - 1][lag], x, x - (kLags - 1 - lag), from, from + kStride), kTag,
          &sums.backward[row][lag]);
    }
  }
}

/// What the recursion needs of a batch of spans.
struct Batch {
  PerLane size, mean, slope;
  PerLag products;  // of x[t] x[t + lag] within the span
  PerLag head;      // the first points
  PerLag tail;      // the last points, last first
};

void gather(const LagSums& sums, Span span, std::size_t order, std::size_t lane, Batch& batch) {
  const double* x = sums.values();
  const std::size_t first_row = span.begin / kStride;
  const std::size_t last_row = span.end / kStride;
  alignas(64) LagSums::Row before;
  alignas(64) LagSums::Row through;
  for (std::size_t lag = 0; lag <= order; lag += hn::Lanes(kTag)) {
    const std::size_t mirror = kLags - hn::Lanes(kTag) - lag;
    hn::Store(carry(&sums.forward[first_row][lag], x, x + lag, first_row * kStride, span.begin),
              kTag, &before[lag]);
    hn::Store(carry(&sums.backward[last_row][mirror], x, x - (kLags - 1 - mirror),
                    last_row * kStride, span.end),
              kTag, &through[mirror]);
  }
  for (std::size_t lag = 0; lag <= order; ++lag) {
    batch.products[lag].lane[lane] = through[kLags - 1 - lag] - before[lag];
    batch.head[lag].lane[lane] = x[span.begin + lag];
    batch.tail[lag].lane[lane] = *(x + span.end - 1 - lag);
  }
  const double sum = sums.sums[span.end] - sums.sums[span.begin];
  const double middle = static_cast<double>(span.begin + span.end - 1) / 2;
  batch.size.lane[lane] = static_cast<double>(span.size());
  batch.mean.lane[lane] = sum;
  batch.slope.lane[lane] = sums.moments[span.end] - sums.moments[span.begin] - middle * sum;
}

/// The sum of squares of n evenly spaced times about their middle.
HWY_INLINE Vec time_spread(Vec n) { return n * (n * n - all(1)) * all(1.0 / 12); }

void gather_batch(const LagSums& sums, std::span<const Span> spans, int order, Batch& batch) {
  for (std::size_t lane = 0; lane < hn::Lanes(kTag); ++lane) {
    gather(sums, spans[std::min(lane, spans.size() - 1)], order, lane, batch);
  }
  const Vec n = batch.size.get();
  batch.mean.set(batch.mean.get() / n);
  batch.slope.set(batch.slope.get() / hn::Max(time_spread(n), all(0.5)));
}

/// Burg's recursion on a batch of spans, each less a straight line through its mean.
class Burg {
 public:
  Burg(const Batch& batch, Vec slope, int order, double added_noise) {
    const Vec n = batch.size.get();
    const Vec mean = batch.mean.get();
    const Vec rise = slope * (n - all(1)) * all(0.5);
    // What is left is orthogonal to every line, so its products with the lagged line come down to
    // sums over the two ends.
    Vec head_sum = all(0);
    Vec tail_sum = all(0);
    Vec ramps = all(0);
    for (int lag = 0; lag <= order; ++lag) {
      const Vec shift = slope * all(lag);
      const Vec pairs = n - all(lag);
      const Vec line =
          pairs * (mean * mean - shift * shift * all(0.25)) + slope * slope * time_spread(pairs);
      const Vec ends = tail_sum * (mean + rise) + head_sum * (mean - rise) + slope * ramps;
      lagged_[lag].set(all(2) * (batch.products[lag].get() - line + ends));
      head_[lag].set(batch.head[lag].get() - (mean - rise + shift));
      tail_[lag].set(batch.tail[lag].get() - (mean + rise - shift));
      head_sum += head_[lag].get();
      tail_sum += tail_[lag].get();
      ramps += tail_sum - head_sum;
    }
    lagged_[0].set(hn::MulAdd(n, all(2 * added_noise), lagged_[0].get()));
    negligible_.set(n * all(1e-13));
    filter_[0].set(all(1));
  }

  Vec sum_of_squares() const { return lagged_[0].get() * all(0.5); }

  /// Raises the order to `order`, from the one below, and returns the reflection coefficient.
  HWY_INLINE Vec raise(int order) {
    drop_ends(order - 1);
    Vec cross = all(0);
    Vec energy = all(0);
    for (int j = 0; j < order; ++j) {
      cross = hn::MulAdd(filter_[j].get(), gradient_[order - j].get(), cross);
      energy = hn::MulAdd(filter_[j].get(), gradient_[j].get(), energy);
    }
    const Vec limit = all(1 - 1e-10);
    const Vec ratio = hn::IfThenElseZero(energy > negligible_.get(), hn::Neg(cross) / energy);
    const Vec k = hn::Clamp(ratio, hn::Neg(limit), limit);
    filter_[order].set(all(0));
    reflect(filter_, order, k);
    reflect(gradient_, order, k);
    return hn::Neg(k);
  }

 private:
  static HWY_INLINE void reflect(PerLag& terms, int order, Vec k) {
    for (int j = 0; 2 * j <= order; ++j) {
      const Vec low = terms[j].get();
      const Vec high = terms[order - j].get();
      terms[j].set(hn::MulAdd(k, high, low));
      terms[order - j].set(hn::MulAdd(k, low, high));
    }
  }

  /// The next order has one prediction error fewer at each end: takes those two out of the sums.
  HWY_INLINE void drop_ends(int order) {
    if (order == 0) gradient_[0] = lagged_[0];
    const Vec head = head_[order].get();
    const Vec tail = tail_[order].get();
    Vec head_error = head;
    Vec tail_error = tail;
    Vec next = lagged_[order + 1].get();
    for (int j = 1; j <= order; ++j) {
      const Vec weight = filter_[j].get();
      head_error = hn::MulAdd(weight, head_[order - j].get(), head_error);
      tail_error = hn::MulAdd(weight, tail_[order - j].get(), tail_error);
      PerLane& sum = lagged_[order + 1 - j];
      sum.set(hn::NegMulAdd(head_[j - 1].get(), head,
                            hn::NegMulAdd(tail_[j - 1].get(), tail, sum.get())));
      next = hn::MulAdd(weight, sum.get(), next);
    }
    for (int j = 0; j <= order; ++j) {
      const Vec rest = hn::NegMulAdd(head_[order - j].get(), head_error, gradient_[j].get());
      gradient_[j].set(hn::NegMulAdd(tail_[order - j].get(), tail_error, rest));
    }
    gradient_[order + 1].set(next);
  }

  PerLag lagged_, head_, tail_;
  PerLag filter_;    // the prediction-error filter
  PerLag gradient_;  // the errors' covariance matrix times the filter
  PerLane negligible_;
};

/// Calls `visit(order, nats)` for each order, with an infinite cost where a span is too short.
template <typename Visit>
HWY_INLINE void each_order(const Batch& batch, Vec slope, const Code& code, int max_order,
                           const Visit& visit) {
  Burg burg(batch, slope, max_order, code.added_noise);
  const Vec n = batch.size.get();
  const Vec log_n = hn::Log(kTag, n);
  const Vec hard_floor = all(code.log_hard_floor);
  const Vec soft_floor = all((1 - kSoftSlope) * code.log_soft_floor);
  Vec log_variance = hn::Log(kTag, hn::Max(burg.sum_of_squares() / n, all(1e-300)));
  Vec log_determinant = all(0);
  for (int order = 0; order <= max_order; ++order) {
    if (order > 0) {
      const Vec k = burg.raise(order);
      const Vec log_shrinkage = hn::Log(kTag, hn::NegMulAdd(k, k, all(1)));
      log_variance += log_shrinkage;
      log_determinant = hn::NegMulAdd(all(order), log_shrinkage, log_determinant);
    }
    const Vec hard = hn::Max(log_variance, hard_floor);
    const Vec floored = hn::Max(hard, hn::MulAdd(all(kSoftSlope), hard, soft_floor));
    const Vec nats =
        all(code.segment_nats + code.order_nats[order]) +
        all(0.5 * (order + code.base_parameters)) * log_n +
        all(0.5 * code.weight) * hn::MulAdd(n - all(code.lost_points), floored, log_determinant);
    const double least = order == 0 ? 0 : kMinSpanOfOrder[order];
    visit(order, hn::IfThenElse(n < all(least), all(kInfinity), nats));
  }
}

void evaluate_batch(const LagSums& sums, const Code& code, std::span<const Span> spans,
                    int max_order, std::span<Choice> choices) {
  const auto longest = static_cast<double>(std::ranges::max(spans, {}, &Span::size).size());
  while (max_order > 0 && longest < kMinSpanOfOrder[max_order]) --max_order;
  Batch batch;
  gather_batch(sums, spans, max_order, batch);

  constexpr int kTrendMark = 32;  // added to the order of a model that has a trend
  PerLane best;
  PerLane model;
  best.set(all(kInfinity));
  model.set(all(0));
  const auto try_models = [&](Vec slope, Vec extra, int mark) HWY_ATTR {
    each_order(batch, slope, code, max_order, [&](int order, Vec nats) HWY_ATTR {
      const auto better = nats + extra < best.get();
      best.set(hn::IfThenElse(better, nats + extra, best.get()));
      model.set(hn::IfThenElse(better, all(order + mark), model.get()));
    });
  };
  try_models(all(0), all(0), 0);

  // A trend is tried only where it would pay its price if the noise were white.
  const Vec n = batch.size.get();
  const Vec explained = batch.slope.get() * batch.slope.get() * time_spread(n);
  const Vec left = batch.products[0].get() - n * batch.mean.get() * batch.mean.get() - explained;
  const auto pays = n * explained > all(2 * code.trend_nats) * hn::Max(left, n * all(1e-12));
  if (!hn::AllFalse(kTag, pays)) {
    try_models(batch.slope.get(), hn::IfThenElse(pays, all(code.trend_nats), all(kInfinity)),
               kTrendMark);
  }
  for (std::size_t lane = 0; lane < spans.size(); ++lane) {
    const auto chosen = static_cast<int>(model.lane[lane]);
    choices[lane] = {best.lane[lane], chosen % kTrendMark, chosen >= kTrendMark};
  }
}

void evaluate_spans(const LagSums& sums, const Code& code, std::span<const Span> spans,
                    int max_order, std::span<Choice> choices) {
  for (std::size_t at = 0; at < spans.size(); at += hn::Lanes(kTag)) {
    const std::size_t count = std::min(hn::Lanes(kTag), spans.size() - at);
    evaluate_batch(sums, code, spans.subspan(at, count), max_order, choices.subspan(at, count));
  }
}

double find_nats_at_order(const LagSums& sums, const Code& code, Span span, int order) {
  Batch batch;
  gather_batch(sums, {&span, 1}, order, batch);
  double nats = 0;
  each_order(batch, all(0), code, order,
             [&](int /*order*/, Vec cost) HWY_ATTR { nats = hn::GetLane(cost); });
  return nats;
}

void find_reflections(const LagSums& sums, Span span, bool trend, std::span<double> reflections) {
  const auto max_order = static_cast<int>(reflections.size());
  Batch batch;
  gather_batch(sums, {&span, 1}, max_order, batch);
  Burg burg(batch, trend ? batch.slope.get() : all(0), max_order, 0);
  for (int order = 1; order <= max_order; ++order) {
    reflections[order - 1] = hn::GetLane(burg.raise(order));
  }
}

}  // namespace
}  // namespace sonde::series::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sonde::series {

ArCost::ArCost(std::span<const double> values, Code code) : code_(std::move(code)) {
  sums_.padded.resize(values.size() + 2 * LagSums::kLags);
  std::ranges::copy(values, sums_.padded.begin() + LagSums::kLags);
  sums_.sums.resize(values.size() + 1);
  sums_.moments.resize(values.size() + 1);
  double sum = 0;
  double moment = 0;
  for (std::size_t t = 0; t < values.size(); ++t) {
    sums_.sums[t + 1] = sum += values[t];
    sums_.moments[t + 1] = moment += static_cast<double>(t) * values[t];
  }
  sums_.forward.resize(values.size() / LagSums::kStride + 1);
  sums_.backward.resize(sums_.forward.size());
  SONDE_DISPATCH(fill_rows)(sums_);
}

void ArCost::evaluate(std::span<const Span> spans, int max_order, std::span<Choice> choices) const {
  const int order = std::min(max_order, code_.max_order);
  SONDE_DISPATCH(evaluate_spans)(sums_, code_, spans, order, choices);
}

std::vector<Choice> ArCost::evaluate(std::span<const Span> spans) const {
  std::vector<Choice> choices(spans.size());
  evaluate(spans, kMaxOrder, choices);
  return choices;
}

double ArCost::nats_at_order(Span span, int order) const {
  return SONDE_DISPATCH(find_nats_at_order)(sums_, code_, span, order);
}

std::vector<double> ArCost::reflections(Span span, const Choice& choice) const {
  std::vector<double> found(choice.order);
  SONDE_DISPATCH(find_reflections)(sums_, span, choice.trend, found);
  return found;
}

}  // namespace sonde::series
#endif
