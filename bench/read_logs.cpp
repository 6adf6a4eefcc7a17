// Reads a file and prints the most bytes that were resident, for readers.py.
// Usage: read_logs trace|series|jobs FILE

#include <fmt/core.h>

#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "memory.hpp"
#include "sonde/jobs.hpp"
#include "sonde/series.hpp"
#include "sonde/trace.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 2) return 2;
  sonde::limit_threads(1);
  const double before = sonde::bench::peak_bytes();
  if (words[0] == "trace") sonde::read_trace(words[1]);
  if (words[0] == "series") sonde::read_series(words[1]);
  if (words[0] == "jobs") sonde::read_jobs(std::vector{words[1]});
  fmt::print("{}\n", sonde::bench::peak_bytes() - before);
}
