#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sonde/segmentation.hpp"
#include "sonde/series.hpp"

namespace sonde {

/// A stretch of a watched series, less its outliers.
struct Behaviour {
  double level = 0;
  double deviation = 0;    ///< the standard deviation
  double correlation = 0;  ///< between neighbouring points
};

/// A change, as seen soon after it began. Indices count the points given, missing ones included.
struct Change {
  std::size_t index = 0;  ///< of the new regime's first point
  std::size_t detected_at_index = 0;
  double time = 0;  ///< the times given with those two points
  double detected_at = 0;
  Behaviour before;
  Behaviour after;
  std::vector<Difference> differences;  ///< the clearest first; never empty
};

/// Finds changes in one series as its points arrive. Its memory is bounded (about 100 kB), and so
/// is its time for each point. It needs 30 points of a series before it can see a change.
class ChangeDetector {
 public:
  ChangeDetector();
  ChangeDetector(ChangeDetector&& other) noexcept;
  ChangeDetector& operator=(ChangeDetector&& other) noexcept;
  ~ChangeDetector();

  /// Takes the next point, NaN if it is missing. Each change is returned once.
  std::optional<Change> add(double value, double time = std::numeric_limits<double>::quiet_NaN());

 private:
  class State;
  std::unique_ptr<State> state_;
};

struct WatchOptions {
  SeriesTableOptions table = {};
  bool follow = false;  ///< at the end of a file, wait for it to grow
};

/// Watches each series of a table, row by row, until the table ends. "-" is standard input.
void watch_table(
    const std::string& path, const WatchOptions& options,
    const std::function<void(const std::string& series, const Change& change)>& report);

}  // namespace sonde
