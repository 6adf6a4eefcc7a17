#include "mesh/driving.hpp"

#include <algorithm>
#include <vector>

namespace sonde::mesh {

void tell_all(Estimator& estimator, const TraceRound& round) {
  std::vector<Result> results;
  results.reserve(round.pairs.size());
  round.pairs.for_each(
      [&](Pair pair, std::size_t index) { results.push_back(round.result(pair, index)); });
  estimator.tell(results);
}

void read_beliefs(Estimator& estimator, const PairSet& pairs, std::uint32_t source,
                  std::span<float> beliefs) {
  const auto runs = pairs.row(source);
  if (runs.empty()) return;
  const std::uint32_t first = runs.front().first;
  const std::size_t breadth = runs.back().end() - first;
  // A call costs as much as some dozens of pairs, so read across small gaps.
  const bool at_once = runs.size() > 1 && breadth < beliefs.size() + 32 * runs.size();
  std::vector<float> row(at_once ? breadth : 0);
  if (at_once) estimator.read_row({source, first}, row);
  for (const PairSet::Run& run : runs) {
    const auto part = beliefs.subspan(run.index - runs.front().index, run.count);
    if (at_once) {
      std::copy_n(&row[run.first - first], run.count, part.begin());
    } else {
      estimator.read_row({source, run.first}, part);
    }
  }
}

}  // namespace sonde::mesh
