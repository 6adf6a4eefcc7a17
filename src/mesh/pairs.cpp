#include "sonde/pairs.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "mesh/layout.hpp"

namespace sonde {

PairSet PairSet::between(const Endpoints& endpoints) {
  const auto targets = static_cast<std::uint32_t>(endpoints.targets.size());
  const std::vector<std::uint32_t> twins = mesh::match_names(endpoints.sources, endpoints.targets);
  PairSet pairs;
  for (std::uint32_t source = 0; source < twins.size(); ++source) {
    const std::uint32_t twin = std::min(twins[source], targets);
    pairs.add({source, 0}, twin);
    if (twin < targets) pairs.add({source, twin + 1}, targets - twin - 1);
  }
  return pairs;
}

void PairSet::add(Pair first, std::uint32_t count) {
  if (count == 0) return;
  if (size_ + count > kMaxSize) refuse("a mesh may have at most {} pairs", kMaxSize);
  if (empty()) first_source_ = first.source;
  const bool same_row = first.source + 1 == source_limit();
  expect(same_row ? first.target >= runs_.back().end() : first.source >= source_limit(),
         "pairs are added in order");
  if (same_row && first.target == runs_.back().end()) {
    runs_.back().count += count;
  } else {
    row_ends_.resize(first.source - first_source_ + 1, static_cast<std::uint32_t>(runs_.size()));
    runs_.push_back({first.target, count, static_cast<std::uint32_t>(size_)});
    ++row_ends_.back();
  }
  size_ += count;
}

std::size_t PairSet::row_size(std::uint32_t source) const {
  const auto runs = row(source);
  return runs.empty() ? 0 : runs.back().index + runs.back().count - runs.front().index;
}

std::optional<std::size_t> PairSet::index_of(Pair pair) const {
  const auto runs = row(pair.source);
  const auto run = std::ranges::upper_bound(runs, pair.target, {}, &Run::end);
  if (run == runs.end() || run->first > pair.target) return std::nullopt;
  return run->index + (pair.target - run->first);
}

Pair PairSet::operator[](std::size_t index) const {
  expect(index < size_, "a pair's index is within its set");
  const auto run = std::ranges::upper_bound(runs_, index, {}, &Run::index) - 1;
  const auto row = std::ranges::upper_bound(row_ends_, run - runs_.begin());
  return {static_cast<std::uint32_t>(first_source_ + (row - row_ends_.begin())),
          static_cast<std::uint32_t>(run->first + (index - run->index))};
}

}  // namespace sonde
