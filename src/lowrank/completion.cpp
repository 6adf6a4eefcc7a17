#include "lowrank/completion.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/errors.hpp"
#include "base/random.hpp"
#include "lowrank/dense.hpp"
#include "lowrank/kernels.hpp"
#include "lowrank/lagrangian.hpp"

namespace sonde::lowrank {
namespace {

constexpr std::size_t kStepsPerDescent = 10;

/// The factors W = [U; V], and the choice of how many columns they have.
class Factors {
 public:
  Factors(const Problem& problem, const Pattern& pattern, const SolverOptions& options,
          const Solution* start)
      : pattern_(pattern),
        random_(options.seed),
        widest_(std::min(options.max_rank, padded(std::min(problem.rows, problem.columns) + 1))) {
    for (const Entry& entry : pattern.entries) size_ = std::max(size_, std::abs(entry.value));
    if (start == nullptr || start->left.columns() == 0) {
      // Enough to interpolate the entries, which is what a large C asks for.
      const std::size_t guess = 2 * pattern.entries.size() / pattern.linked_nodes;
      w = Matrix(pattern.nodes(), std::min({padded(guess + 1), widest_, 8 * kLanes}));
      shake(0, 0.1F);
      return;
    }
    expect(start->left.rows() == problem.rows && start->right.rows() == problem.columns,
           "a warm start has the problem's shape");
    w = Matrix(pattern.nodes(), std::min(start->left.columns(), widest_));
    for (std::size_t node = 0; node < w.rows(); ++node) {
      if (pattern.links_of(node).empty()) continue;
      const bool is_row = node < problem.rows;
      std::copy_n(is_row ? start->left.row(node) : start->right.row(node - problem.rows),
                  w.columns(), w.row(node));
    }
    shake(0, 0.03F);
  }

  /// Makes the columns orthogonal, which suits a diagonal preconditioner, and keeps a few spare.
  /// A minimum with a spare column is the convex optimum. Before `mature`, spare columns have not
  /// had the time to fade, so their absence means nothing.
  void review(bool mature) {
    const std::vector<float> energies = rotate_to_principal_axes(w);
    const auto count_above = [&](float least) -> std::size_t {
      return std::ranges::count_if(energies, [&](float energy) { return energy > least * size_; });
    };
    const std::size_t used = count_above(0.02F);
    if (used < w.columns()) {
      resize(std::min(w.columns(), padded(used + 2)));
      // A column near zero has next to no gradient, and would be slow to come back if needed.
      shake(count_above(5e-3F), 0.2F / std::sqrt(static_cast<float>(w.rows())));
    } else if (mature) {
      resize(std::min(widest_, padded(used + used / 4 + 1)));
      shake(used, 0.03F);
    }
  }

  /// The rows begin .. end, times `factor`.
  Matrix rows(std::size_t begin, std::size_t end, float factor) const {
    Matrix out(end - begin, w.columns());
    std::transform(w.row(begin), w.row(end), out.row(0), [&](float x) { return factor * x; });
    return out;
  }

  Matrix w;

 private:
  /// Adds noise to the columns from `first` on. Nodes without entries stay at zero.
  void shake(std::size_t first, float amount) {
    const double reach = amount * std::sqrt(size_);
    for (std::size_t node = 0; node < w.rows(); ++node) {
      if (pattern_.links_of(node).empty()) continue;
      for (std::size_t k = first; k < w.columns(); ++k) {
        w(node, k) += static_cast<float>(random_.uniform(-reach, reach));
      }
    }
  }

  void resize(std::size_t columns) {
    if (columns == w.columns()) return;
    Matrix resized(w.rows(), columns);
    for (std::size_t node = 0; node < w.rows(); ++node) {
      std::copy_n(w.row(node), std::min(columns, w.columns()), resized.row(node));
    }
    w = std::move(resized);
  }

  const Pattern& pattern_;
  Random random_;
  std::size_t widest_;
  float size_ = 0;  ///< of the largest value
};

void check(const Problem& problem, const SolverOptions& options) {
  expect(options.max_rank > 0 && options.tolerance > 0, "the rank and the tolerance are above 0");
  expect(problem.norm != Norm::kMax || problem.loss == Loss::kHinge,
         "the max norm goes with the hinge loss");
  for (const Entry& entry : problem.entries) {
    expect(std::isfinite(entry.value) && std::isfinite(entry.weight) && entry.weight > 0,
           "an entry has a finite value and a weight above 0");
    expect(problem.loss != Loss::kHinge || std::abs(entry.value) == 1,
           "the hinge loss takes values of +1 and -1");
  }
}

}  // namespace

float Solution::at(std::size_t row, std::size_t column) const {
  if (parts[row] != parts[left.rows() + column]) return 0;
  return dot(left.row(row), right.row(column), left.stride());
}

Solution complete(const Problem& problem, const SolverOptions& options, const Solution* start) {
  check(problem, options);
  const Pattern pattern(problem);
  Solution solution{
      Matrix(problem.rows, 0), Matrix(problem.columns, 0), {}, pattern.connected_parts(), {}};
  Summary& summary = solution.summary;
  summary.converged = std::ranges::all_of(problem.entries, [](Entry e) { return e.value == 0; });
  if (summary.converged) return solution;

  Factors factors(problem, pattern, options, start);
  Lagrangian lagrangian(problem, pattern, start != nullptr ? start->duals : solution.duals);
  Lagrangian::Primal primal{};
  std::size_t next_check = 3;
  for (std::size_t descents = 1;; ++descents) {
    lagrangian.descend(factors.w, kStepsPerDescent);
    summary.iterations += kStepsPerDescent;
    const bool last = summary.iterations >= options.max_iterations;
    if (descents >= next_check || last) {
      next_check = descents + 1 + descents / 10;
      primal = lagrangian.primal();
      summary.objective = primal.objective;
      const double needed = primal.objective * (1 - options.tolerance);
      summary.lower_bound = lagrangian.lower_bound(factors.w, last ? 0 : needed);
      summary.converged = summary.lower_bound >= needed;
      if (summary.converged || last) break;
    }
    if (std::has_single_bit(descents) || descents % 16 == 0) factors.review(descents >= 8);
  }
  const auto stretch = static_cast<float>(std::sqrt(primal.stretch));
  solution.left = factors.rows(0, problem.rows, stretch);
  solution.right = factors.rows(problem.rows, pattern.nodes(), stretch);
  solution.duals = lagrangian.duals();
  return solution;
}

}  // namespace sonde::lowrank
