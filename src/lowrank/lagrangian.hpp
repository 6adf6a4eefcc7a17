#pragma once

#include <vector>

#include "lowrank/kernels.hpp"
#include "lowrank/pattern.hpp"

namespace sonde::lowrank {

/// The augmented Lagrangian of a completion problem, as a function of the factors W = [U; V].
///
/// A large C makes the loss stiff, and the hinge and the max norm have corners. So each entry's
/// loss is replaced by a soft spring, whose target is moved between descents until the spring pulls
/// as hard as the loss would. The norm becomes ½ Σ mass·|row of W|²: each mass is 1 for the trace
/// norm, and for the max norm mass flows to the longest rows. Forces and masses are the dual
/// variables, which is where the lower bound comes from.
class Lagrangian {
 public:
  /// `duals` are those of an earlier solution, or empty.
  Lagrangian(const Problem& problem, const Pattern& pattern, const std::vector<Entry>& duals);

  /// Takes conjugate-gradient steps on W, then updates the dual variables.
  void descend(Matrix& w, std::size_t steps);

  struct Primal {
    double objective;
    double stretch;  ///< the multiple of Y that has this objective
  };
  /// The true objective after the last descent.
  Primal primal() const;

  /// A lower bound on the optimum; or 0, sooner, if it would be less than `needed`.
  double lower_bound(const Matrix& w, double needed) const;

  std::vector<Entry> duals() const;

 private:
  void aim_springs();
  void estimate_curvature(const Matrix& w);
  Slope weigh_rows(float step);
  Slope slope_at(float step);
  float line_search();

  const Pattern& pattern_;
  Loss loss_;
  Norm norm_;
  float scale_;    ///< of this objective over the problem's, so that masses average 1
  float penalty_;  ///< ρ, which sets how stiff the springs are
  float most_penalty_;
  float mass_penalty_;  ///< the same for the lengths of the rows
  Springs springs_;
  Parabolas predictions_;  ///< Y at each entry
  Floats forces_;
  std::vector<Pattern::Ends> selves_;  ///< each node paired with itself
  Parabolas lengths_;                  ///< squared, of each row of W
  Floats settled_masses_;              ///< as the last descent left them
  Floats masses_;
  Matrix gradient_;
  Matrix last_gradient_;
  Matrix direction_;
  Matrix curvature_;  ///< the Hessian's diagonal, as preconditioner
};

}  // namespace sonde::lowrank
