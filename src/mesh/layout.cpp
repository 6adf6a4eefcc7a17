#include "mesh/layout.hpp"

#include <numeric>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace sonde::mesh {
namespace {

using Run = PairSet::Run;

std::vector<std::uint32_t> unchanged(std::size_t count) {
  std::vector<std::uint32_t> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

bool covers(const PairSet& layout, const PairSet& pairs) {
  for (std::uint32_t source = 0; source < pairs.source_limit(); ++source) {
    const auto held = layout.row(source);
    auto around = held.begin();
    for (const Run& run : pairs.row(source)) {
      while (around != held.end() && around->end() < run.end()) ++around;
      if (around == held.end() || around->first > run.first) return false;
    }
  }
  return true;
}

/// Adds a row given as runs in order of their starts, which may overlap.
void add_row(PairSet& layout, std::uint32_t source, std::vector<Run>& runs, std::uint32_t targets) {
  std::uint32_t reached = 0;
  std::size_t size = 0;
  for (Run& run : runs) {
    const std::uint32_t end = std::max(run.end(), reached);
    run.first = std::max(run.first, reached);
    run.count = end - run.first;
    reached = end;
    size += run.count;
  }
  if (2 * size > targets) runs = {{0, targets, 0}};
  for (const Run& run : runs) layout.add({source, run.first}, run.count);
}

}  // namespace

std::vector<std::uint32_t> match_names(const std::vector<Endpoint>& endpoints,
                                       const std::vector<Endpoint>& others) {
  std::unordered_map<std::string_view, std::uint32_t> positions;
  for (std::uint32_t index = 0; index < others.size(); ++index) {
    positions.emplace(others[index].name, index);
  }
  std::vector<std::uint32_t> matches;
  matches.reserve(endpoints.size());
  for (const Endpoint& endpoint : endpoints) {
    const auto found = positions.find(endpoint.name);
    matches.push_back(found == positions.end() ? kNone : found->second);
  }
  return matches;
}

PairSet to_set(std::vector<Pair> pairs) {
  if (!std::ranges::is_sorted(pairs)) std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  PairSet set;
  for (const Pair pair : pairs) set.add(pair);
  return set;
}

std::optional<PairSet> widened(const PairSet& layout, const PairSet& pairs, std::uint32_t targets) {
  if (covers(layout, pairs)) return std::nullopt;
  PairSet wider;
  std::vector<Run> runs;
  const std::uint32_t sources = std::max(layout.source_limit(), pairs.source_limit());
  for (std::uint32_t source = 0; source < sources; ++source) {
    runs.clear();
    std::ranges::merge(layout.row(source), pairs.row(source), std::back_inserter(runs), {},
                       &Run::first, &Run::first);
    add_row(wider, source, runs, targets);
  }
  return wider;
}

PairSet renumbered(const PairSet& layout, std::span<const std::uint32_t> old_sources,
                   std::span<const std::uint32_t> old_targets) {
  const auto targets = static_cast<std::uint32_t>(old_targets.size());
  std::vector<std::uint32_t> new_targets;
  for (std::uint32_t target = 0; target < targets; ++target) {
    const std::uint32_t old = old_targets[target];
    if (old == kNone) continue;
    if (old >= new_targets.size()) new_targets.resize(old + 1, kNone);
    new_targets[old] = target;
  }

  PairSet result;
  std::vector<Run> runs;
  for (std::uint32_t source = 0; source < old_sources.size(); ++source) {
    runs.clear();
    for (const Run& run : layout.row(old_sources[source])) {
      for (std::size_t old = run.first; old < run.end() && old < new_targets.size(); ++old) {
        if (new_targets[old] != kNone) runs.push_back({new_targets[old], 1, 0});
      }
    }
    if (2 * runs.size() > targets) runs = {{0, targets, 0}};
    std::ranges::sort(runs, {}, &Run::first);
    add_row(result, source, runs, targets);
  }
  return result;
}

Move::Move(const PairSet& from, const PairSet& to, std::vector<std::uint32_t> old_sources,
           std::vector<std::uint32_t> old_targets)
    : old_sources_(std::move(old_sources)),
      old_targets_(std::move(old_targets)),
      pair_count_(to.size()) {
  if (from.empty()) return;
  to.for_each([&](Pair pair, std::size_t slot) {
    const auto old = from.index_of({old_sources_[pair.source], old_targets_[pair.target]});
    if (!old) return;
    if (!copies_.empty() && copies_.back().from + copies_.back().count == *old &&
        copies_.back().to + copies_.back().count == slot) {
      ++copies_.back().count;
    } else {
      copies_.push_back({static_cast<std::uint32_t>(*old), static_cast<std::uint32_t>(slot), 1});
    }
  });
}

Move::Move(const PairSet& from, const PairSet& to, std::size_t sources, std::size_t targets)
    : Move(from, to, unchanged(sources), unchanged(targets)) {
  renumbers_ = false;
}

}  // namespace sonde::mesh
