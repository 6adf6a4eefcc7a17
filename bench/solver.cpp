// The least processor time of some cold solves of one problem, on one thread, for solver.py.
// Usage: solver squared|hinge trace|max C TOLERANCE REPEATS < problem
// The problem is "rows columns", then "row column value" for each entry, counted from 0.

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "lowrank/completion.hpp"

int main(int argc, char** argv) {
  using namespace sonde::lowrank;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 5) return 2;
  Problem problem;
  problem.loss = words[0] == "hinge" ? Loss::kHinge : Loss::kSquared;
  problem.norm = words[1] == "max" ? Norm::kMax : Norm::kTrace;
  std::cin >> problem.rows >> problem.columns;
  Entry entry{.weight = std::stof(words[2])};
  while (std::cin >> entry.row >> entry.column >> entry.value) problem.entries.push_back(entry);
  sonde::limit_threads(1);

  Solution solution;
  double seconds = std::numeric_limits<double>::infinity();
  for (int repeat = std::stoi(words[4]); repeat > 0; --repeat) {
    const std::clock_t start = std::clock();
    solution = complete(problem, {.tolerance = std::stod(words[3])});
    seconds = std::min(seconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  fmt::print("{:.6f} {:.6f} {:.6f} {} {}\n", seconds, solution.summary.objective,
             solution.summary.lower_bound, solution.summary.iterations, solution.left.columns());
}
