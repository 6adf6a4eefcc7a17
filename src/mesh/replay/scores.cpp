#include "sonde/scores.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sonde {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

double ratio(double part, double whole) { return whole > 0 ? part / whole : kUndefined; }

}  // namespace

Confusion& Confusion::operator+=(const Confusion& other) {
  tp += other.tp;
  fp += other.fp;
  fn += other.fn;
  tn += other.tn;
  return *this;
}

double Confusion::sensitivity() const { return ratio(tp, tp + fn); }
double Confusion::specificity() const { return ratio(tn, tn + fp); }
double Confusion::precision() const { return ratio(tp, tp + fp); }
double Confusion::f_score() const { return ratio(2 * tp, 2 * tp + fp + fn); }

double Confusion::mcc() const {
  if (tp + fn == 0 || tn + fp == 0) return kUndefined;
  if (tp + fp == 0 || tn + fn == 0) return 0;
  const auto times = [](double a, double b) { return a * b; };
  return (times(tp, tn) - times(fp, fn)) /
         std::sqrt(times(tp + fp, tp + fn) * times(tn + fp, tn + fn));
}

Spread Spread::of(std::span<const double> values) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }
  return {count > 0 ? mean : kUndefined, std::sqrt(ratio(squares, count - 1))};
}

void Calibration::add(float probability, bool failed) {
  Bin& bin = bins[std::min(static_cast<std::size_t>(probability * 10.0), bins.size() - 1)];
  ++bin.count;
  bin.failures += failed ? 1 : 0;
  bin.expected_failures += probability;
}

double Calibration::error() const {
  double gap = 0;
  double count = 0;
  for (const Bin& bin : bins) {
    gap += std::abs(bin.expected_failures - static_cast<double>(bin.failures));
    count += static_cast<double>(bin.count);
  }
  return ratio(gap, count);
}

double Calibration::failed_when_sure() const {
  return ratio(bins.back().failures, bins.back().count);
}

double FlaggingDelay::mean() const { return ratio(rounds, failures); }

}  // namespace sonde
