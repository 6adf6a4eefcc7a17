// Prints the least wall time of one call of the public API, for scripts/bench. Only `workload`
// counts the reading of its file. Usage: library CALL FILE METHOD

#include <algorithm>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "sonde/complete.hpp"
#include "sonde/forecast.hpp"
#include "sonde/jobs.hpp"
#include "sonde/replay.hpp"
#include "sonde/watch.hpp"

namespace {

std::function<void()> prepare(const std::string& call, const std::string& path,
                              const sonde::EstimatorOptions& options) {
  if (call == "workload") return [path] { find_site_regimes(sonde::read_jobs({&path, 1})); };
  if (call == "replay")
    return [options, trace = sonde::read_trace(path)] { replay(trace, {options}); };
  if (call == "complete") {
    return [options, trace = sonde::read_trace(path)] {
      sonde::Completion(trace, sonde::PairSet::between(trace.endpoints), options)
          .for_each([](const sonde::Estimate& /*estimate*/) {});
    };
  }
  const sonde::Series series = sonde::read_series(path).front();
  if (call == "segment") return [series] { segment(series); };
  if (call == "forecast") return [series] { forecast(series, 24); };
  return [series] {
    sonde::ChangeDetector detector;
    for (const double value : series.values) detector.add(value);
  };
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::function<void()> call = prepare(argv[1], argv[2], {.method = argv[3]});
  std::vector<double> times;
  for (const sonde::Stopwatch all; times.size() < 20 && all.seconds() < 3;) {
    const sonde::Stopwatch one;
    call();
    times.push_back(one.seconds());
  }
  std::cout << std::ranges::min(times) << '\n';
}
