#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sonde {

struct Endpoint {
  std::string name;
  std::map<std::string, std::string> labels = {};  ///< such as site or rack

  bool operator==(const Endpoint&) const = default;
};

/// Who probes whom. A source and a target of one name are one host.
struct Endpoints {
  std::vector<Endpoint> sources;
  std::vector<Endpoint> targets;

  bool operator==(const Endpoints&) const = default;
};

/// Positions in `Endpoints::sources` and `Endpoints::targets`.
struct Pair {
  std::uint32_t source = 0;
  std::uint32_t target = 0;

  auto operator<=>(const Pair&) const = default;
};

/// What a probe found.
struct Result {
  Pair pair;
  bool failed = false;
  float value = std::numeric_limits<float>::quiet_NaN();  ///< latency or loss, in any one unit
};

/// A set of pairs, numbered from 0 by source and then by target. It is held as runs of consecutive
/// targets, so a full mesh costs by its sources and a sparse one by its pairs.
class PairSet {
 public:
  struct Run {
    std::uint32_t first;  ///< target
    std::uint32_t count;
    std::uint32_t index;  ///< of its first pair in the set

    std::uint32_t end() const { return first + count; }
    bool operator==(const Run&) const = default;
  };

  static constexpr std::size_t kMaxSize = std::numeric_limits<std::uint32_t>::max();

  /// Every source with every target, but no host with itself.
  static PairSet between(const Endpoints& endpoints);

  /// Adds `count` pairs, from `first` on along its row. They must follow all those added so far.
  void add(Pair first, std::uint32_t count = 1);

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// One more than the last source that has a pair.
  std::uint32_t source_limit() const { return first_source_ + row_ends_.size(); }

  std::span<const Run> row(std::uint32_t source) const {
    if (source < first_source_ || source >= source_limit()) return {};
    const std::size_t at = source - first_source_;
    const std::size_t begin = at == 0 ? 0 : row_ends_[at - 1];
    return std::span(runs_).subspan(begin, row_ends_[at] - begin);
  }
  std::size_t row_size(std::uint32_t source) const;

  std::optional<std::size_t> index_of(Pair pair) const;
  bool contains(Pair pair) const { return index_of(pair).has_value(); }
  Pair operator[](std::size_t index) const;

  /// Calls `visit(pair, index)` for every pair, in order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::uint32_t source = first_source_; source < source_limit(); ++source) {
      for (const Run& run : row(source)) {
        for (std::uint32_t step = 0; step < run.count; ++step) {
          visit(Pair{source, run.first + step}, std::size_t{run.index} + step);
        }
      }
    }
  }

  bool operator==(const PairSet&) const = default;

 private:
  std::vector<Run> runs_;
  std::vector<std::uint32_t> row_ends_;  // positions in runs_, from first_source_ on
  std::uint32_t first_source_ = 0;
  std::size_t size_ = 0;
};

}  // namespace sonde
