#pragma once

// Matrix completion: the Y that minimises  norm(Y) + Σ weight · loss(Y[row, column], value).
//
// The problem is convex, but is solved in the factored form Y = U·Vᵀ, where both norms are simple
// and a step costs entries × rank. A semidefinite solver, which the literature uses, is cubic in
// the entries. The rank grows until a feasible point of the dual shows the optimum is reached.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "lowrank/matrix.hpp"

namespace sonde::lowrank {

struct Entry {
  std::uint32_t row = 0;
  std::uint32_t column = 0;
  float value = 0;   ///< +1 or -1 under the hinge loss
  float weight = 1;  ///< C; above 0
};

enum class Loss {
  kSquared,  ///< (y - value)²
  kHinge,    ///< max(0, 1 - y · value)
};

enum class Norm {
  kTrace,  ///< the sum of the singular values
  kMax,    ///< the least, over factorisations, of the largest squared length of a row of U or V
};

struct Problem {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<Entry> entries;  ///< in any order, each cell at most once
  Loss loss = Loss::kSquared;
  Norm norm = Norm::kTrace;  ///< kMax only with the hinge loss
};

struct SolverOptions {
  double tolerance = 1e-3;  ///< the relative duality gap at which to stop
  std::size_t max_iterations = 5000;
  std::size_t max_rank = 512;
  std::uint64_t seed = 0;
};

struct Summary {
  double objective = 0;        ///< of the factors returned
  double lower_bound = 0;      ///< on the optimum, from the dual
  std::size_t iterations = 0;  ///< gradient evaluations
  bool converged = false;      ///< whether the gap closed before the iterations ran out

  /// How far above the optimum the objective can be, as a share of the objective.
  double gap() const { return objective > 0 ? 1 - lower_bound / objective : 0; }
};

struct Solution {
  Matrix left;               ///< U, with spare columns that are close to zero
  Matrix right;              ///< V
  std::vector<Entry> duals;  ///< each entry's multiplier as its value, by row and then column
  std::vector<std::uint32_t> parts;  ///< the connected part of each row, then of each column
  Summary summary;

  /// A cell of Y: exactly 0 where no chain of entries links the row to the column. The objective is
  /// blind to those cells, and the factors hold only noise there.
  float at(std::size_t row, std::size_t column) const;
};

/// `start` is the solution of a similar problem of the same shape, to begin from.
Solution complete(const Problem& problem, const SolverOptions& options = {},
                  const Solution* start = nullptr);

}  // namespace sonde::lowrank
