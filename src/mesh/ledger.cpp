#include "mesh/ledger.hpp"

#include "base/errors.hpp"

namespace sonde::mesh {

void Ledger::reset(std::size_t sources, std::size_t expected) {
  rows_.resize(sources);
  for (auto& entries : rows_) entries.clear();
  results_.clear();
  results_.reserve(expected);
  revisions_ = 0;
}

void Ledger::take(std::span<const Pair> pairs) {
  for (std::size_t next = 0; next < pairs.size();) {
    const std::uint32_t source = pairs[next].source;
    auto& entries = rows_[source];
    const std::size_t sorted = entries.size();
    std::size_t end = next + 1;
    while (end < pairs.size() && pairs[end].source == source && pairs[end - 1] < pairs[end]) ++end;
    // Growing by doubling would waste a third of a large round's ledger.
    if (end - next > sorted / 4) entries.reserve(sorted + end - next);
    for (; next < end; ++next) entries.push_back({pairs[next].target, kNone});
    merge_tail(source, sorted);
  }
}

void Ledger::record(std::span<const Result> results) {
  for (std::size_t next = 0; next < results.size();) {
    const std::uint32_t source = results[next].pair.source;
    auto& entries = rows_[source];
    const std::size_t sorted = entries.size();
    std::size_t at = 0;
    do {
      const Result& result = results[next++];
      while (at < sorted && entries[at].target < result.pair.target) ++at;
      const bool is_listed = at < sorted && entries[at].target == result.pair.target;
      if (!is_listed) entries.push_back({result.pair.target, kNone});
      Entry& entry = is_listed ? entries[at] : entries.back();
      if (entry.result == kNone) {
        entry.result = static_cast<std::uint32_t>(results_.size());
        results_.push_back(result);
      } else {
        results_[entry.result] = result;
        ++revisions_;
      }
    } while (next < results.size() && results[next].pair.source == source &&
             results[next].pair.target > results[next - 1].pair.target);
    merge_tail(source, sorted);
  }
}

/// Merges a row's two sorted parts, from the back so that only the second needs a copy.
void Ledger::merge_tail(std::uint32_t source, std::size_t sorted) {
  auto& entries = rows_[source];
  if (sorted == 0) return;
  tail_.assign(entries.begin() + sorted, entries.end());
  std::size_t free = entries.size();
  for (std::size_t left = tail_.size(); left > 0; --left) {
    const Entry& entry = tail_[left - 1];
    while (sorted > 0 && entries[sorted - 1].target > entry.target) {
      entries[--free] = entries[--sorted];
    }
    expect(sorted == 0 || entries[sorted - 1].target != entry.target, "no pair is asked twice");
    entries[--free] = entry;
  }
}

}  // namespace sonde::mesh
