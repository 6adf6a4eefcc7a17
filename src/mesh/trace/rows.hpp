#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "sonde/trace.hpp"

namespace sonde::mesh {

/// A trace's rows in the order they were read. Rows of one time and source whose targets follow one
/// another are one stretch, which is most of them in any file that a program wrote.
struct TraceRows {
  struct Stretch {
    std::uint32_t time;  ///< its position in `times`
    Pair first;
    std::uint32_t count;
    std::size_t row;
  };

  void add(std::uint32_t time, Pair pair, bool has_failed) {
    Stretch* last = stretches.empty() ? nullptr : &stretches.back();
    if (last != nullptr && last->time == time && last->first.source == pair.source &&
        last->first.target + last->count == pair.target &&
        last->row + last->count == failed.size()) {
      ++last->count;
    } else {
      stretches.push_back({time, pair, 1, failed.size()});
    }
    failed.push_back(has_failed);
  }

  std::vector<double> times;
  std::deque<Stretch> stretches;
  std::vector<bool> failed;
  std::deque<float> values;  ///< one per row, or none
  std::vector<std::string> sources;
  std::vector<std::string> targets;
};

/// Sorts the names, and the rows into rounds. `format` gives the round's length and `fail_above`.
/// With `by_value_alone`, a row with no value has no result.
Trace gather_rounds(TraceRows rows, const TraceFormat& format, bool by_value_alone);

}  // namespace sonde::mesh
