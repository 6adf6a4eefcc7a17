#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lowrank/completion.hpp"

namespace sonde::lowrank {

/// A problem's entries as a bipartite graph. Its nodes are the rows and then the columns, so one
/// matrix W = [U; V] holds both factors and one loop serves both.
struct Pattern {
  /// An entry, seen from one of its two nodes.
  struct Link {
    std::uint32_t other;
    std::uint32_t entry;
  };
  struct Ends {
    std::uint32_t row_node;
    std::uint32_t column_node;
  };

  explicit Pattern(const Problem& problem);

  std::size_t nodes() const { return first_link.size() - 1; }
  std::span<const Link> links_of(std::size_t node) const {
    return {links.data() + first_link[node], links.data() + first_link[node + 1]};
  }
  /// For each node, a number that it shares with exactly the nodes connected to it.
  std::vector<std::uint32_t> connected_parts() const;

  std::size_t rows;
  std::size_t linked_nodes = 0;  ///< those with an entry
  std::vector<Entry> entries;    ///< by row, then column
  std::vector<Ends> ends;        ///< of each entry, padded to a multiple of kLanes
  std::vector<std::size_t> first_link;
  std::vector<Link> links;
};

/// The largest singular value of the sparse matrix that has `values` at the pattern's entries, by
/// Lanczos iteration. Gives infinity as soon as it is known to exceed `limit`.
double spectral_norm(const Pattern& pattern, std::span<const float> values, double limit);

}  // namespace sonde::lowrank
