#include "lowrank/pattern.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/errors.hpp"
#include "base/random.hpp"

namespace sonde::lowrank {
namespace {

/// A stable counting sort.
std::vector<Entry> sorted_by(const std::vector<Entry>& entries, std::uint32_t Entry::* key,
                             std::size_t keys) {
  std::vector<std::size_t> next(keys + 1);
  for (const Entry& entry : entries) {
    expect(entry.*key < keys, "an entry lies inside the matrix");
    ++next[entry.*key + 1];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Entry> sorted(entries.size());
  for (const Entry& entry : entries) sorted[next[entry.*key]++] = entry;
  return sorted;
}

/// The symmetric tridiagonal matrix that Lanczos iteration builds.
struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> beside;  ///< beside[k] joins k - 1 and k

  /// Whether bound·I - T is positive definite, by the signs of its pivots.
  bool eigenvalues_below(double bound) const {
    double pivot = 1;
    for (std::size_t k = 0; k < diagonal.size() && pivot > 0; ++k) {
      pivot = bound - diagonal[k] - beside[k] * beside[k] / pivot;
    }
    return pivot > 0;
  }

  double largest_eigenvalue() const {
    double low = std::ranges::max(diagonal);
    double high = low + 2 * std::ranges::max(beside);
    for (int halving = 0; halving < 26; ++halving) {
      const double middle = (low + high) / 2;
      (eigenvalues_below(middle) ? high : low) = middle;
    }
    return high;
  }
};

/// Sets out[node] to the sum over its links of value · in[other], for the nodes begin .. end.
void spread(const Pattern& pattern, std::span<const float> values, std::size_t begin,
            std::size_t end, const std::vector<double>& in, std::vector<double>& out) {
  for (std::size_t node = begin; node < end; ++node) {
    double sum = 0;
    for (const auto [other, entry] : pattern.links_of(node)) sum += values[entry] * in[other];
    out[node] = sum;
  }
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Pattern::Pattern(const Problem& problem)
    : rows(problem.rows),
      entries(sorted_by(sorted_by(problem.entries, &Entry::column, problem.columns), &Entry::row,
                        problem.rows)),
      ends(padded(entries.size())),
      first_link(problem.rows + problem.columns + 1),
      links(2 * entries.size()) {
  for (std::size_t e = 0; e < entries.size(); ++e) {
    ends[e] = {entries[e].row, static_cast<std::uint32_t>(rows + entries[e].column)};
    ++first_link[ends[e].row_node + 1];
    ++first_link[ends[e].column_node + 1];
  }
  linked_nodes = first_link.size() - std::ranges::count(first_link, 0);
  std::partial_sum(first_link.begin(), first_link.end(), first_link.begin());
  std::vector<std::size_t> next = first_link;
  for (std::uint32_t e = 0; e < entries.size(); ++e) {
    links[next[ends[e].row_node]++] = {ends[e].column_node, e};
    links[next[ends[e].column_node]++] = {ends[e].row_node, e};
  }
}

std::vector<std::uint32_t> Pattern::connected_parts() const {
  constexpr std::uint32_t kUnvisited = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> parts(nodes(), kUnvisited);
  std::vector<std::uint32_t> pending;
  for (std::uint32_t first = 0; first < nodes(); ++first) {
    if (parts[first] != kUnvisited) continue;
    parts[first] = first;
    pending.push_back(first);
    while (!pending.empty()) {
      const std::uint32_t node = pending.back();
      pending.pop_back();
      for (const Link link : links_of(node)) {
        if (parts[link.other] != kUnvisited) continue;
        parts[link.other] = first;
        pending.push_back(link.other);
      }
    }
  }
  return parts;
}

double spectral_norm(const Pattern& pattern, std::span<const float> values, double limit) {
  // Near the optimum the top singular values crowd together at 1, which takes many steps to
  // resolve.
  const std::size_t steps = std::min<std::size_t>(80, 2 * pattern.rows);
  Random random;
  std::vector<double> previous(pattern.rows);
  std::vector<double> current(pattern.rows);
  std::vector<double> next(pattern.rows);
  std::vector<double> by_column(pattern.nodes());
  for (double& x : next) x = random.uniform(-1, 1);
  double length = std::sqrt(dot(next, next));

  Tridiagonal lanczos;  // of Z·Zᵀ
  for (std::size_t step = 0; step < steps; ++step) {
    previous.swap(current);
    for (std::size_t i = 0; i < pattern.rows; ++i) current[i] = next[i] / length;
    spread(pattern, values, pattern.rows, pattern.nodes(), current, by_column);
    spread(pattern, values, 0, pattern.rows, by_column, next);
    const double along = dot(next, current);
    lanczos.diagonal.push_back(along);
    lanczos.beside.push_back(step == 0 ? 0 : length);
    if (!lanczos.eigenvalues_below(limit * limit)) return std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < pattern.rows; ++i) {
      next[i] -= along * current[i] + length * previous[i];
    }
    length = std::sqrt(dot(next, next));
    if (length <= 1e-9 * along) break;
  }
  return std::sqrt(lanczos.largest_eigenvalue());
}

}  // namespace sonde::lowrank
