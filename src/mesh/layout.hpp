#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "sonde/pairs.hpp"

// A method keeps its per-pair state in flat arrays, indexed by a layout: the set of all pairs that
// it has met. This file grows layouts, and carries state from one to the next.

namespace sonde::mesh {

/// In place of a position: there is none.
constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

/// For each of `endpoints`, the position of its name in `others`, or kNone.
std::vector<std::uint32_t> match_names(const std::vector<Endpoint>& endpoints,
                                       const std::vector<Endpoint>& others);

/// The set of the given pairs, which may be in any order and may repeat.
PairSet to_set(std::vector<Pair> pairs);

/// `layout` with `pairs` added, or nothing if it has them all. A row that is over half full becomes
/// whole, so that it is one vector loop and never has to grow again.
std::optional<PairSet> widened(const PairSet& layout, const PairSet& pairs, std::uint32_t targets);

/// What is left of `layout` under new numbers. `old_sources` and `old_targets` hold each endpoint's
/// former position, or kNone.
PairSet renumbered(const PairSet& layout, std::span<const std::uint32_t> old_sources,
                   std::span<const std::uint32_t> old_targets);

/// Carries state from one layout to another. What is new gets the value `fresh`.
class Move {
 public:
  Move(const PairSet& from, const PairSet& to, std::vector<std::uint32_t> old_sources,
       std::vector<std::uint32_t> old_targets);
  /// To a wider layout of the same endpoints.
  Move(const PairSet& from, const PairSet& to, std::size_t sources, std::size_t targets);

  /// Whether any endpoint joined, left, moved or was relabelled. If not, only the layout grew.
  bool renumbers() const { return renumbers_; }

  /// `padding` more fresh items follow the last pair's.
  template <typename T>
  void pairs(std::vector<T>& state, const T& fresh = {}, std::size_t padding = 0) const {
    std::vector<T> moved(pair_count_ + padding, fresh);
    for (const Copy& copy : copies_) std::copy_n(&state[copy.from], copy.count, &moved[copy.to]);
    state = std::move(moved);
  }

  /// For state with `width` items per source.
  template <typename T>
  void sources(std::vector<T>& state, const T& fresh = {}, std::size_t width = 1) const {
    gather(old_sources_, state, fresh, width);
  }

  /// For state with `width` items per target.
  template <typename T>
  void targets(std::vector<T>& state, const T& fresh = {}, std::size_t width = 1) const {
    gather(old_targets_, state, fresh, width);
  }

 private:
  struct Copy {
    std::uint32_t from;
    std::uint32_t to;
    std::uint32_t count;
  };

  template <typename T>
  static void gather(const std::vector<std::uint32_t>& origins, std::vector<T>& state,
                     const T& fresh, std::size_t width) {
    std::vector<T> moved(origins.size() * width, fresh);
    for (std::size_t index = 0; index < origins.size(); ++index) {
      if (origins[index] == kNone) continue;
      std::copy_n(state.begin() + origins[index] * width, width, moved.begin() + index * width);
    }
    state = std::move(moved);
  }

  std::vector<std::uint32_t> old_sources_;
  std::vector<std::uint32_t> old_targets_;
  std::vector<Copy> copies_;
  std::size_t pair_count_;
  bool renumbers_ = true;
};

/// Calls `visit(first, count, slot)` for each stretch of `source`'s row in `layout` that lies
/// within the targets `begin` .. `end`; `slot` is the stretch's first index in the layout.
template <typename Visit>
void for_each_stretch(const PairSet& layout, std::uint32_t source, std::uint32_t begin,
                      std::uint32_t end, Visit visit) {
  const auto runs = layout.row(source);
  for (auto run = std::ranges::upper_bound(runs, begin, {}, &PairSet::Run::end);
       run != runs.end() && run->first < end; ++run) {
    const std::uint32_t first = std::max(run->first, begin);
    visit(first, std::min(run->end(), end) - first, std::size_t{run->index} + (first - run->first));
  }
}

/// Calls `visit(pair, slot)` for each of `pairs`, in order, with its index in `layout`.
template <typename Visit>
void for_each_slot(const PairSet& layout, const PairSet& pairs, Visit visit) {
  for (std::uint32_t source = 0; source < pairs.source_limit(); ++source) {
    for (const PairSet::Run& run : pairs.row(source)) {
      const std::size_t slot = *layout.index_of({source, run.first});
      for (std::uint32_t step = 0; step < run.count; ++step) {
        visit(Pair{source, run.first + step}, slot + step);
      }
    }
  }
}

}  // namespace sonde::mesh
