#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "series/code.hpp"

namespace sonde::series {

/// The points begin .. end - 1.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  auto operator<=>(const Span&) const = default;
};

/// The cheapest model of a span.
struct Choice {
  double nats = 0;
  int order = 0;
  bool trend = false;
};

/// Running sums from which any span's autocovariances follow in constant time.
struct LagSums {
  static constexpr std::size_t kLags = 24;    // orders 0 to 20, in whole vectors
  static constexpr std::size_t kStride = 16;  // a row at every point would take 384 bytes a point
  using Row = std::array<double, kLags>;

  std::vector<double> padded;   ///< the series, between kLags zeros on each side
  std::vector<double> sums;     ///< of x[s], for s < t
  std::vector<double> moments;  ///< of s x[s]
  std::vector<Row> forward;     ///< of x[s] x[s + lag], at every kStride-th t
  std::vector<Row> backward;    ///< of x[s] x[s - lag], with the lags reversed

  const double* values() const { return padded.data() + kLags; }
};

/// The code length of any span under its best autoregression, in time that does not depend on the
/// span's length. Burg's recursion runs on the lagged sums and the points at the span's two ends
/// (Vos 2013, "A fast implementation of Burg's method"), one span to each vector lane.
///
/// Yule-Walker is cheaper, but its bias near a unit root makes false breaks; least squares takes
/// its lags from before the span, and so answers a jump with two breaks.
class ArCost {
 public:
  /// `values` should have a mean near 0 and a variance near 1.
  ArCost(std::span<const double> values, Code code);

  std::size_t size() const { return sums_.sums.size() - 1; }
  const Code& code() const { return code_; }

  /// Tries the orders up to `max_order`, or to the code's own limit if that is lower.
  void evaluate(std::span<const Span> spans, int max_order, std::span<Choice> choices) const;
  std::vector<Choice> evaluate(std::span<const Span> spans) const;

  /// The code length of a span at exactly that order; infinite if the span is too short.
  double nats_at_order(Span span, int order) const;

  /// Burg's reflection coefficients (partial autocorrelations) for that choice.
  std::vector<double> reflections(Span span, const Choice& choice) const;

 private:
  LagSums sums_;
  Code code_;
};

}  // namespace sonde::series
