#include <algorithm>
#include <vector>

#include "sonde/trace.hpp"

namespace sonde {

PairSet pairs_seen(const Trace& trace) {
  // Each row's runs over all rounds, as first target and end.
  std::vector<std::vector<std::pair<std::uint32_t, std::uint32_t>>> rows(
      trace.endpoints.sources.size());
  const PairSet* previous = nullptr;
  for (const TraceRound& round : trace.rounds) {
    if (round.pairs.empty() || (previous != nullptr && *previous == round.pairs)) continue;
    previous = &round.pairs;
    for (std::uint32_t source = round.pairs[0].source; source < round.pairs.source_limit();
         ++source) {
      for (const auto& run : round.pairs.row(source))
        rows[source].emplace_back(run.first, run.end());
    }
  }
  PairSet seen;
  for (std::uint32_t source = 0; source < rows.size(); ++source) {
    std::ranges::sort(rows[source]);
    std::uint32_t reached = 0;
    for (const auto& [first, end] : rows[source]) {
      if (end <= reached) continue;
      const std::uint32_t start = std::max(first, reached);
      seen.add({source, start}, end - start);
      reached = end;
    }
  }
  return seen;
}

}  // namespace sonde
