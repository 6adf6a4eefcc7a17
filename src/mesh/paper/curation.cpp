#include "sonde/curation.hpp"

#include <algorithm>
#include <optional>

#include "base/errors.hpp"
#include "mesh/layout.hpp"

namespace sonde {
namespace {

std::size_t result_count(const Trace& trace) {
  std::size_t count = 0;
  for (const TraceRound& round : trace.rounds) count += round.pairs.size();
  return count;
}

/// Keeps the results of the pairs for which `place` gives a pair, which keeps their order.
template <typename Place>
void keep_results(TraceRound& round, Place place) {
  TraceRound kept;
  kept.time = round.time;
  round.pairs.for_each([&](Pair pair, std::size_t index) {
    const std::optional<Pair> placed = place(pair);
    if (!placed) return;
    kept.pairs.add(*placed);
    kept.failed.push_back(round.failed[index]);
    if (!round.values.empty()) kept.values.push_back(round.values[index]);
  });
  round = std::move(kept);
}

void drop_sources(Trace& trace, std::size_t min_results) {
  std::vector<Endpoint> kept;
  std::vector<std::uint32_t> positions(trace.endpoints.sources.size(), mesh::kNone);
  for (std::uint32_t source = 0; source < positions.size(); ++source) {
    std::size_t results = 0;
    for (const TraceRound& round : trace.rounds) results += round.pairs.row_size(source);
    if (results < min_results) continue;
    positions[source] = kept.size();
    kept.push_back(trace.endpoints.sources[source]);
  }
  trace.endpoints.sources = std::move(kept);
  for (TraceRound& round : trace.rounds) {
    keep_results(round, [&](Pair pair) -> std::optional<Pair> {
      if (positions[pair.source] == mesh::kNone) return std::nullopt;
      return Pair{positions[pair.source], pair.target};
    });
  }
}

void drop_dead_endpoints(TraceRound& round, const Endpoints& endpoints) {
  // With 49 for a success and -1 for a failure, a sum is above 0 where under 98% failed.
  std::vector<std::int64_t> sources(endpoints.sources.size());
  std::vector<std::int64_t> targets(endpoints.targets.size());
  round.pairs.for_each([&](Pair pair, std::size_t index) {
    const int points = round.failed[index] ? -1 : 49;
    sources[pair.source] += points;
    targets[pair.target] += points;
  });
  keep_results(round, [&](Pair pair) -> std::optional<Pair> {
    if (sources[pair.source] <= 0 || targets[pair.target] <= 0) return std::nullopt;
    return pair;
  });
}

}  // namespace

FilterSummary filter_trace(Trace& trace, const TraceFilter& filter) {
  const FilterSummary before{trace.endpoints.sources.size(), trace.rounds.size(),
                             result_count(trace)};
  if (filter.min_source_results > 0) drop_sources(trace, filter.min_source_results);
  if (filter.min_round_share > 0) {
    const double least = filter.min_round_share * static_cast<double>(pairs_seen(trace).size());
    std::erase_if(trace.rounds, [&](const TraceRound& round) {
      return static_cast<double>(round.pairs.size()) < least * (1 - 1e-14);
    });
  }
  if (filter.curate) {
    for (TraceRound& round : trace.rounds) drop_dead_endpoints(round, trace.endpoints);
  }
  const std::size_t left = result_count(trace);
  if (left == before.results) return {};
  if (left == 0) refuse("the filters leave no results");
  std::erase_if(trace.rounds, [](const TraceRound& round) { return round.pairs.empty(); });
  return {before.sources - trace.endpoints.sources.size(), before.rounds - trace.rounds.size(),
          before.results - left};
}

TraceDescription describe(const Trace& trace) {
  const PairSet seen = pairs_seen(trace);
  TraceDescription description;
  description.sources = trace.endpoints.sources.size();
  description.targets = trace.endpoints.targets.size();
  description.pairs = seen.size();

  // Going back in time, each result's duration is one more than that of the next, if they agree.
  struct Next {
    std::uint32_t round = 0;  // counted from the end, from 1
    std::uint32_t duration = 0;
    bool failed = false;
  };
  std::vector<Next> nexts(seen.size());
  for (std::uint32_t number = 1; number <= trace.rounds.size(); ++number) {
    const TraceRound& round = trace.rounds[trace.rounds.size() - number];
    TraceDescription::Round counts{.time = round.time};
    mesh::for_each_slot(seen, round.pairs, [&](Pair /*pair*/, std::size_t slot) {
      const bool failed = round.failed[counts.results++];
      counts.failures += failed ? 1 : 0;
      Next& next = nexts[slot];
      const bool goes_on = next.round + 1 == number && next.failed == failed;
      next = {number, goes_on ? next.duration + 1 : 1, failed};
      auto& durations = failed ? description.failed_durations : description.ok_durations;
      if (durations.size() < next.duration) durations.resize(next.duration);
      ++durations[next.duration - 1];
    });
    description.rounds.push_back(counts);
  }
  std::ranges::reverse(description.rounds);
  return description;
}

}  // namespace sonde
