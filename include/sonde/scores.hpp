#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace sonde {

/// Verdicts against the truth; failure is the positive class. A rate of no cases is NaN.
struct Confusion {
  std::size_t tp = 0;
  std::size_t fp = 0;
  std::size_t fn = 0;
  std::size_t tn = 0;

  void add(bool said_failed, bool failed) {
    tp += said_failed && failed ? 1 : 0;
    fp += said_failed && !failed ? 1 : 0;
    fn += !said_failed && failed ? 1 : 0;
    tn += !said_failed && !failed ? 1 : 0;
  }
  Confusion& operator+=(const Confusion& other);

  std::size_t total() const { return tp + fp + fn + tn; }
  std::size_t wrong() const { return fp + fn; }
  double sensitivity() const;
  double specificity() const;
  double precision() const;
  double f_score() const;
  /// Matthews' correlation. 0 if every verdict is the same, NaN if every truth is.
  double mcc() const;
};

/// The mean and the standard deviation of the values that are not NaN.
struct Spread {
  double mean;
  double sd;

  static Spread of(std::span<const double> values);
};

/// Probabilities against what happened, in ten equal bins.
struct Calibration {
  struct Bin {
    std::size_t count = 0;
    std::size_t failures = 0;
    double expected_failures = 0;
  };
  std::array<Bin, 10> bins = {};

  void add(float probability, bool failed);
  /// The gap between probability and failure rate, averaged over the bins by their counts.
  double error() const;
  /// The share that failed among pairs given 0.9 or more.
  double failed_when_sure() const;
};

/// How long failures went before the first verdict of "fail". One never flagged counts its length.
struct FlaggingDelay {
  std::size_t failures = 0;
  std::size_t missed = 0;
  std::size_t rounds = 0;

  double mean() const;
};

}  // namespace sonde
