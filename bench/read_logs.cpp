// Reads a file and does no more, for readers.py: read_logs trace|series|jobs FILE

#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "sonde/jobs.hpp"
#include "sonde/series.hpp"
#include "sonde/trace.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 2) return 2;
  sonde::limit_threads(1);
  if (words[0] == "trace") return sonde::read_trace(words[1]).rounds.empty() ? 1 : 0;
  if (words[0] == "series") return sonde::read_series(words[1]).empty() ? 1 : 0;
  return sonde::read_jobs(std::vector{words[1]}).sites.empty() ? 1 : 0;
}
