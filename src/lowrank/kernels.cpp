#include "lowrank/kernels.hpp"

#include <array>

#include "base/dispatch.hpp"
#include "base/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lowrank/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sonde::lowrank::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kLanes>;
using Vector = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr std::size_t kWidth = hn::MaxLanes(kTag);

HWY_INLINE Vector load(const float* from) { return hn::Load(kTag, from); }
HWY_INLINE void store(Vector value, float* to) { hn::Store(value, kTag, to); }
HWY_INLINE Vector all(float value) { return hn::Set(kTag, value); }
HWY_INLINE double total(Vector value) { return hn::GetLane(hn::SumOfLanes(kTag, value)); }

/// Lane k of the result is the total of vectors[k], for a third of the cost of separate totals.
template <std::size_t Count = kWidth>
HWY_INLINE Vector totals(const Vector* vectors) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (Count > 1) {
    const Vector low = totals<Count / 2>(vectors);
    const Vector high = totals<Count / 2>(vectors + Count / 2);
    return hn::ConcatEven(kTag, high, low) + hn::ConcatOdd(kTag, high, low);
  }
#endif
  return vectors[0];
}

/// One term of a weighted sum of rows.
struct Term {
  float weight;
  const float* row;
};

/// out = first + Σ term(k) from column `at` on, Count vectors at a time so sums stay in registers.
template <std::size_t Count = 8, typename Terms>
HWY_INLINE void sum_rows(Term first, std::size_t terms, const Terms& term, std::size_t at,
                         std::size_t stride, float* out) {
  for (; at + Count * kWidth <= stride; at += Count * kWidth) {
    std::array<Vector, Count> sums;
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Count; ++v) {
      sums[v] = all(first.weight) * load(first.row + at + v * kWidth);
    }
    for (std::size_t k = 0; k < terms; ++k) {
      const Term next = term(k);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < Count; ++v) {
        sums[v] = hn::MulAdd(all(next.weight), load(next.row + at + v * kWidth), sums[v]);
      }
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Count; ++v) store(sums[v], out + at + v * kWidth);
  }
  if constexpr (Count > 1) {
    if (at < stride) sum_rows<Count - 1>(first, terms, term, at, stride, out);
  }
}

/// Row i of the product, where A's cell (i, k) is a[i·row_step + k·column_step].
void multiply_rows(const float* a, std::size_t row_step, std::size_t column_step, const Matrix& b,
                   std::size_t begin, std::size_t end, Matrix& out) {
  const std::size_t stride = b.stride();
  const float* const rows = b.row(0);
  for (std::size_t i = begin; i < end; ++i) {
    const auto term = [&](std::size_t k) {
      return Term{a[i * row_step + k * column_step], rows + k * stride};
    };
    sum_rows({0, rows}, b.rows(), term, 0, stride, out.row(i));
  }
}

void sum_node_links(const Pattern& pattern, const float* own, const float* values, const Matrix& x,
                    std::size_t begin, std::size_t end, Matrix& out) {
  const std::size_t stride = x.stride();
  const float* const rows = x.row(0);
  for (std::size_t node = begin; node < end; ++node) {
    const std::span<const Pattern::Link> links = pattern.links_of(node);
    const auto term = [&](std::size_t k) {
      return Term{values[links[k].entry], rows + links[k].other * stride};
    };
    sum_rows({own[node], x.row(node)}, links.size(), term, 0, stride, out.row(node));
  }
}

HWY_INLINE Vector dot_by_lane(const float* a, const float* b, std::size_t stride) {
  Vector sum = all(0);
  for (std::size_t at = 0; at < stride; at += kWidth) {
    sum = hn::MulAdd(load(a + at), load(b + at), sum);
  }
  return sum;
}

float dot_pair(const float* a, const float* b, std::size_t stride) {
  return static_cast<float>(total(dot_by_lane(a, b, stride)));
}

void dot_pairs(const Pattern::Ends* pairs, const Matrix& w, std::size_t begin, std::size_t end,
               float* out) {
  for (std::size_t first = begin; first < end; first += kWidth) {
    std::array<Vector, kWidth> sums;
    for (std::size_t k = 0; k < kWidth; ++k) {
      const Pattern::Ends ends = pairs[first + k];
      sums[k] = dot_by_lane(w.row(ends.row_node), w.row(ends.column_node), w.stride());
    }
    store(totals(sums.data()), out + first);
  }
}

void trace_pairs(const Pattern::Ends* pairs, const Matrix& w, const Matrix& direction,
                 std::size_t begin, std::size_t end, Parabolas& out) {
  const std::size_t stride = w.stride();
  const float* const x = w.row(0);
  const float* const dx = direction.row(0);
  for (std::size_t first = begin; first < end; first += kWidth) {
    std::array<Vector, kWidth> linear;
    std::array<Vector, kWidth> quadratic;
    for (std::size_t k = 0; k < kWidth; ++k) {
      const std::size_t u = pairs[first + k].row_node * stride;
      const std::size_t v = pairs[first + k].column_node * stride;
      Vector by_u = load(dx + u) * load(x + v);
      Vector by_v = load(x + u) * load(dx + v);
      Vector by_both = load(dx + u) * load(dx + v);
      for (std::size_t at = kWidth; at < stride; at += kWidth) {
        const Vector du = load(dx + u + at);
        const Vector dv = load(dx + v + at);
        by_u = hn::MulAdd(du, load(x + v + at), by_u);
        by_v = hn::MulAdd(dv, load(x + u + at), by_v);
        by_both = hn::MulAdd(du, dv, by_both);
      }
      linear[k] = by_u + by_v;
      quadratic[k] = by_both;
    }
    store(totals(linear.data()), &out.linear[first]);
    store(totals(quadratic.data()), &out.quadratic[first]);
  }
}

HWY_INLINE Vector value_at(const Parabolas& y, std::size_t at, Vector step) {
  const Vector mean_speed = hn::MulAdd(step, load(&y.quadratic[at]), load(&y.linear[at]));
  return hn::MulAdd(step, mean_speed, load(&y.value[at]));
}

void advance_parabolas(Parabolas& y, float step) {
  for (std::size_t at = 0; at < y.value.size(); at += kWidth) {
    store(value_at(y, at, all(step)), &y.value[at]);
  }
}

Slope pull_springs(const Springs& springs, const Parabolas& y, float step, Floats& forces) {
  Vector first = all(0);
  Vector second = all(0);
  for (std::size_t at = 0; at < forces.size(); at += kWidth) {
    const Vector stiffness = load(&springs.stiffness[at]);
    const Vector free = stiffness * (value_at(y, at, all(step)) - load(&springs.target[at]));
    const Vector force = hn::Clamp(free, load(&springs.least[at]), load(&springs.most[at]));
    const Vector bend = all(2) * load(&y.quadratic[at]);
    const Vector speed = hn::MulAdd(all(step), bend, load(&y.linear[at]));
    store(force, &forces[at]);
    first = hn::MulAdd(force, speed, first);
    second += hn::MulAdd(force, bend, hn::IfThenElseZero(force == free, stiffness * speed * speed));
  }
  return {total(first), total(second)};
}

double scaled_dot_cells(const float* a, const float* b, const float* divisor, std::size_t count) {
  Vector sum = all(0);
  for (std::size_t at = 0; at < count; at += kWidth) {
    sum += load(a + at) * load(b + at) / load(divisor + at);
  }
  return total(sum);
}

void turn_cells(float* direction, float keep, const float* gradient, const float* divisor,
                std::size_t count) {
  for (std::size_t at = 0; at < count; at += kWidth) {
    const Vector ascent = load(gradient + at) / load(divisor + at);
    store(hn::MulSub(all(keep), load(direction + at), ascent), direction + at);
  }
}

void add_scaled_cells(float* x, float step, const float* direction, std::size_t count) {
  for (std::size_t at = 0; at < count; at += kWidth) {
    store(hn::MulAdd(all(step), load(direction + at), load(x + at)), x + at);
  }
}

}  // namespace
}  // namespace sonde::lowrank::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sonde::lowrank {
namespace {

/// Shares out `count` items that take `work` multiply-adds in all, if that is worth waking threads.
template <typename Body>
void share_out(std::size_t count, std::size_t work, const Body& body) {
  constexpr std::size_t kWorkPerPiece = 500'000;
  if (work < 2 * kWorkPerPiece) {
    body(0, count);
  } else {
    parallel_pieces(count, padded(1 + count / (work / kWorkPerPiece)), body);
  }
}

Matrix multiply(const Matrix& a, std::size_t rows, std::size_t row_step, std::size_t column_step,
                const Matrix& b) {
  Matrix out(rows, b.columns());
  if (b.cells().empty()) return out;
  share_out(rows, rows * b.cells().size(), [&](std::size_t begin, std::size_t end) {
    SONDE_DISPATCH(multiply_rows)(a.row(0), row_step, column_step, b, begin, end, out);
  });
  return out;
}

}  // namespace

float dot(const float* a, const float* b, std::size_t stride) {
  return SONDE_DISPATCH(dot_pair)(a, b, stride);
}

Matrix product(const Matrix& a, const Matrix& b) { return multiply(a, a.rows(), a.stride(), 1, b); }

Matrix transposed_product(const Matrix& a, const Matrix& b) {
  return multiply(a, a.columns(), 1, a.stride(), b);
}

void sum_links(const Pattern& pattern, const Floats& own, const Floats& values, const Matrix& x,
               Matrix& out) {
  share_out(x.rows(), pattern.links.size() * x.stride(), [&](std::size_t begin, std::size_t end) {
    SONDE_DISPATCH(sum_node_links)(pattern, own.data(), values.data(), x, begin, end, out);
  });
}

void Parabolas::advance(float step) { SONDE_DISPATCH(advance_parabolas)(*this, step); }

void dot_rows(std::span<const Pattern::Ends> pairs, const Matrix& w, Floats& out) {
  share_out(pairs.size(), pairs.size() * w.stride(), [&](std::size_t begin, std::size_t end) {
    SONDE_DISPATCH(dot_pairs)(pairs.data(), w, begin, end, out.data());
  });
}

void trace_line(std::span<const Pattern::Ends> pairs, const Matrix& w, const Matrix& direction,
                Parabolas& out) {
  share_out(pairs.size(), 3 * pairs.size() * w.stride(), [&](std::size_t begin, std::size_t end) {
    SONDE_DISPATCH(trace_pairs)(pairs.data(), w, direction, begin, end, out);
  });
}

Slope pull(const Springs& springs, const Parabolas& y, float step, Floats& forces) {
  return SONDE_DISPATCH(pull_springs)(springs, y, step, forces);
}

double scaled_dot(const Matrix& a, const Matrix& b, const Matrix& divisor) {
  return SONDE_DISPATCH(scaled_dot_cells)(a.row(0), b.row(0), divisor.row(0), a.cells().size());
}

void turn(Matrix& direction, float keep, const Matrix& gradient, const Matrix& divisor) {
  SONDE_DISPATCH(turn_cells)
  (direction.row(0), keep, gradient.row(0), divisor.row(0), direction.cells().size());
}

void add_scaled(Matrix& x, float step, const Matrix& direction) {
  SONDE_DISPATCH(add_scaled_cells)(x.row(0), step, direction.row(0), x.cells().size());
}

}  // namespace sonde::lowrank
#endif
