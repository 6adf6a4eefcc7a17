// Times the reading of a trace, and weighs it. Usage: read_trace FILE

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "memory.hpp"
#include "sonde/trace.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const double before = sonde::bench::peak_bytes();
  std::size_t results = 0;
  std::size_t held = 0;
  {
    const sonde::Trace trace = sonde::read_trace(words.at(0));
    for (const sonde::TraceRound& round : trace.rounds) results += round.pairs.size();
    held = mallinfo2().uordblks + mallinfo2().hblkhd;
  }
  const double peak = sonde::bench::peak_bytes() - before;
  double best = 1e9;
  for (int trial = 0; trial < 5; ++trial) {
    const sonde::Stopwatch watch;
    sonde::read_trace(words.at(0));
    best = std::min(best, watch.seconds());
  }
  fmt::print("{{\"results\": {}, \"seconds\": {}, \"held\": {}, \"peak\": {}}}\n", results, best,
             held, peak);
}
