#include "mesh/trace/rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"

namespace sonde::mesh {
namespace {

/// Fills `endpoints` in order of name, and returns each name's position there.
std::vector<std::uint32_t> sort_names(const std::vector<std::string>& names,
                                      std::vector<Endpoint>& endpoints) {
  std::vector<std::uint32_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t index) -> auto& { return names[index]; });
  std::vector<std::uint32_t> positions(names.size());
  for (const std::uint32_t index : order) {
    positions[index] = static_cast<std::uint32_t>(endpoints.size());
    endpoints.push_back({names[index]});
  }
  return positions;
}

struct Draft {
  double time;
  std::size_t begin;  // of its stretches
  std::size_t end;
  std::size_t rows_without_result = 0;
  std::size_t rows_replaced = 0;
};

/// Sorts a round's results, given in order of time, and keeps the last for each pair.
TraceRound to_round(std::vector<Result>& results, bool has_values, Draft& draft) {
  if (!std::ranges::is_sorted(results, {}, &Result::pair)) {
    std::ranges::stable_sort(results, {}, &Result::pair);
  }
  TraceRound round;
  round.time = draft.time;
  if (has_values) round.values.reserve(results.size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Result& result = results[index];
    if (index + 1 < results.size() && results[index + 1].pair == result.pair) continue;
    round.pairs.add(result.pair);
    round.failed.push_back(result.failed);
    if (has_values) round.values.push_back(result.value);
  }
  draft.rows_replaced = results.size() - round.pairs.size();
  return round;
}

std::vector<Draft> draft_rounds(TraceRows& rows, double length) {
  const auto time_of = [&](const TraceRows::Stretch& stretch) { return rows.times[stretch.time]; };
  if (!std::ranges::is_sorted(rows.stretches, {}, time_of)) {
    std::ranges::stable_sort(rows.stretches, {}, time_of);
  }
  std::vector<Draft> drafts;
  for (std::size_t index = 0; index < rows.stretches.size(); ++index) {
    double time = time_of(rows.stretches[index]);
    if (length > 0) time = std::floor(time / length) * length;
    if (drafts.empty() || drafts.back().time != time) drafts.push_back({time, index, index});
    ++drafts.back().end;
  }
  return drafts;
}

}  // namespace

Trace gather_rounds(TraceRows rows, const TraceFormat& format, bool by_value_alone) {
  Trace trace;
  const auto sources = sort_names(rows.sources, trace.endpoints.sources);
  const auto targets = sort_names(rows.targets, trace.endpoints.targets);
  std::vector<Draft> drafts = draft_rounds(rows, format.round);
  const bool has_values = !rows.values.empty();
  // Rounded like the values, or one that equals the limit could come out above it.
  const auto limit = static_cast<float>(format.fail_above.value_or(INFINITY));

  trace.rounds.resize(drafts.size());
  parallel_each(drafts.size(), [&](std::size_t number) {
    Draft& draft = drafts[number];
    std::vector<Result> results;
    for (std::size_t index = draft.begin; index < draft.end; ++index) {
      const TraceRows::Stretch& stretch = rows.stretches[index];
      for (std::uint32_t step = 0; step < stretch.count; ++step) {
        Result result{{sources[stretch.first.source], targets[stretch.first.target + step]}};
        if (has_values) result.value = rows.values[stretch.row + step];
        result.failed = rows.failed[stretch.row + step] || result.value > limit;
        if (by_value_alone && std::isnan(result.value)) {
          ++draft.rows_without_result;
        } else {
          results.push_back(result);
        }
      }
    }
    trace.rounds[number] = to_round(results, has_values, draft);
  });

  for (const Draft& draft : drafts) {
    trace.rows_without_result += draft.rows_without_result;
    trace.rows_replaced += draft.rows_replaced;
  }
  std::erase_if(trace.rounds, [](const TraceRound& round) { return round.pairs.empty(); });
  return trace;
}

}  // namespace sonde::mesh
