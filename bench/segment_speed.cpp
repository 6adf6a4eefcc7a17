// Times the library's segment() on a table, reading aside. See bench/series_speed.py.
// Usage: segment_speed TABLE REPEATS [THREADS]; prints the best seconds.

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <string>

#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "sonde/segmentation.hpp"

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const sonde::Series series = sonde::read_series(argv[1]).front();
  if (argc > 3) sonde::limit_threads(std::stoul(argv[3]));
  double best = std::numeric_limits<double>::infinity();
  for (int left = std::stoi(argv[2]); left > 0; --left) {
    const sonde::Stopwatch stopwatch;
    segment(series);
    best = std::min(best, stopwatch.seconds());
  }
  fmt::print("{}\n", best);
}
