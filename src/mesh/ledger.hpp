#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mesh/layout.hpp"
#include "sonde/pairs.hpp"

namespace sonde::mesh {

/// One round's probes: which pairs are taken, and what came back. It costs by the probes, not by
/// the mesh.
class Ledger {
 public:
  struct Entry {
    std::uint32_t target;
    std::uint32_t result;  ///< its position in results(), or kNone while unanswered
  };

  /// `expected` is about how many results will come.
  void reset(std::size_t sources, std::size_t expected = 0);

  /// Marks pairs as asked for. None may be taken yet. Quickest if they are in order.
  void take(std::span<const Pair> pairs);
  /// Quickest if the results are in order.
  void record(std::span<const Result> results);

  /// The entry of a pair that was asked for or answered; otherwise null.
  const Entry* find(Pair pair) const {
    const auto& entries = rows_[pair.source];
    const auto entry = std::ranges::lower_bound(entries, pair.target, {}, &Entry::target);
    return entry != entries.end() && entry->target == pair.target ? &*entry : nullptr;
  }
  bool is_taken(Pair pair) const { return find(pair) != nullptr; }
  /// This round's result for a pair, or null.
  const Result* result(Pair pair) const {
    const Entry* entry = find(pair);
    return entry != nullptr && entry->result != kNone ? &results_[entry->result] : nullptr;
  }

  /// A source's entries, by target.
  std::span<const Entry> row(std::uint32_t source) const { return rows_[source]; }
  /// One result per pair, in the order that the pairs were first answered.
  const std::vector<Result>& results() const { return results_; }
  /// How often a result was replaced by a later one.
  std::size_t revisions() const { return revisions_; }

 private:
  void merge_tail(std::uint32_t source, std::size_t sorted);

  std::vector<std::vector<Entry>> rows_;
  std::vector<Result> results_;
  std::vector<Entry> tail_;
  std::size_t revisions_ = 0;
};

}  // namespace sonde::mesh
