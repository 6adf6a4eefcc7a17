#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace sonde::monitor {

/// The latest points of one series, in a kilobyte: a mesh has one for each of its endpoints.
class Track {
 public:
  static constexpr std::size_t kMostPoints = 128;

  struct Point {
    double time;
    double value;
  };
  /// The levels on the two sides of some moment.
  struct Step {
    double before;
    double after;
    bool is_clear;  ///< it stands out of the noise, and has not been undone

    double size() const { return after - before; }
  };

  void add(double time, double value);
  void forget_from(double time);
  void keep_last(std::size_t count);

  std::size_t size() const { return entries_.size(); }
  std::vector<Point> points() const;
  /// There must be a point.
  Point last() const { return {last_time_ / 1e3, entries_.back().value}; }
  /// The median of the last few points; 0 if there is none.
  double level() const { return level_; }
  /// Empty if either side has too few points to tell.
  std::optional<Step> step_at(double time) const;

  /// The level over a longer time. It stands still while the track leans.
  double usual() const { return usual_; }
  /// How far the latest points lie from the usual level.
  double lean() const { return lean_; }
  /// Whether they have leant far enough, for long enough, to be worth a close look. This is for
  /// logarithms, where the same distance matters on every track.
  bool is_stirred() const;

 private:
  struct Entry {
    std::uint32_t gap;  // milliseconds since the one before
    float value;
  };

  void refill(std::span<const Point> points);

  std::vector<Entry> entries_;
  double last_time_ = 0;  // in whole milliseconds, so that sums of gaps are exact
  double level_ = 0;
  double usual_ = 0;
  double lean_ = 0;
  std::size_t leaning_for_ = 0;
};

/// Of all but the highest and the lowest tenth. There must be a value.
double trimmed_mean(std::span<const double> values);

/// It reorders the values, of which there must be one.
float median_in_place(std::span<float> values);

}  // namespace sonde::monitor
