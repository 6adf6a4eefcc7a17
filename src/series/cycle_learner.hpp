#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "series/cycles.hpp"
#include "sonde/segmentation.hpp"

namespace sonde::series {

/// Learns the cycle of a stream in bounded memory: once a day, from the last four weeks' means over
/// each quarter of an hour.
class CycleLearner {
 public:
  /// Returns whether the cycle was learnt anew. A point whose time is NaN, or goes back, is
  /// ignored.
  bool add(double value, double time);

  /// The value with the cycle taken out, if there is one. NaN at an edge of the cycle that is too
  /// sharp to place.
  double adjusted(double value, double time) const;

  /// Whether much the same change came at that time a day or a week before. It remembers this one.
  bool is_echo(double time, const Difference& difference);

 private:
  std::vector<double> means_;
  std::vector<double> times_;  // the mean time of each mean's points
  double count_ = 0;           // of points in the last mean
  std::optional<Cycle> cycle_;

  double last_value_ = 0;
  double last_time_ = 0;
  double usual_move_ = 0;  // from one point to the next
  double usual_gap_ = 0;
  std::vector<std::pair<double, Difference>> changes_;  // the latest, with their times
};

}  // namespace sonde::series
