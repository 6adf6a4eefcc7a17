// Times the library's segment() on a table, reading aside. See bench/series_speed.py.
// Usage: segment_speed TABLE REPEATS [MODEL [CRITERION [SEARCH]]]
// Prints the least CPU seconds on one thread, and the code length.

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <limits>
#include <string>

#include "base/parallel.hpp"
#include "report/series_words.hpp"
#include "sonde/segmentation.hpp"

namespace {

template <typename Value>
void set(Value& value, const std::string& wanted) {
  for (const auto& [word, meaning] : sonde::report::words_for(value)) {
    if (word == wanted) value = meaning;
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const sonde::Series series = sonde::read_series(argv[1]).front();
  sonde::SegmentOptions options;
  if (argc > 3) set(options.model, argv[3]);
  if (argc > 4) set(options.criterion, argv[4]);
  if (argc > 5) set(options.search, argv[5]);
  sonde::limit_threads(1);
  double nats = 0;
  double best = std::numeric_limits<double>::infinity();
  for (int left = std::stoi(argv[2]); left > 0; --left) {
    const std::clock_t start = std::clock();
    nats = segment(series, options).code_length;
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  fmt::print("{} {}\n", best, nats);
}
