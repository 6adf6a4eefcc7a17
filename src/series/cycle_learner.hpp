#pragma once

#include <optional>
#include <vector>

#include "series/cycles.hpp"

namespace sonde::series {

/// Learns the cycle of a stream in bounded memory: once a day, from the last four weeks' means over
/// each quarter of an hour.
class CycleLearner {
 public:
  /// Returns whether the cycle was learnt anew. A point whose time is NaN, or goes back, is
  /// ignored.
  bool add(double value, double time);

  /// The value with the cycle taken out, if there is one.
  double adjusted(double value, double time) const;

 private:
  std::vector<double> means_;
  std::vector<double> times_;  // the mean time of each mean's points
  double count_ = 0;           // of points in the last mean
  std::optional<Cycle> cycle_;
};

}  // namespace sonde::series
