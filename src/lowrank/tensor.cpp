#include "lowrank/tensor.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "lowrank/dense.hpp"

namespace sonde::lowrank {
namespace {

using Groups = std::vector<std::vector<TensorEntry>>;

Groups group_by(std::size_t axis, std::size_t size, const std::vector<TensorEntry>& entries) {
  Groups groups(size);
  for (const TensorEntry& entry : entries) {
    expect(entry.at[axis] < size, "an entry lies inside the tensor");
    groups[entry.at[axis]].push_back(entry);
  }
  return groups;
}

/// With the other two factors held, each row of this one is a regression of its own.
/// Returns the squared error.
double refit(std::size_t axis, const Groups& groups, float ridge, std::array<Matrix, 3>& factors) {
  const std::size_t second = (axis + 1) % 3;
  const std::size_t third = (axis + 2) % 3;
  std::vector<double> errors(groups.size());
  parallel_each(groups.size(), [&](std::size_t index) {
    const std::vector<TensorEntry>& group = groups[index];
    const std::size_t rank = factors[axis].columns();
    Matrix table(group.size(), rank + 1);
    for (std::size_t e = 0; e < group.size(); ++e) {
      const float* const a = factors[second].row(group[e].at[second]);
      const float* const b = factors[third].row(group[e].at[third]);
      std::transform(a, a + factors[axis].stride(), b, table.row(e), std::multiplies());
      table(e, rank) = group[e].value;
    }
    errors[index] = regress_last_column(table, ridge, factors[axis].row(index));
  });
  return std::accumulate(errors.begin(), errors.end(), 0.0);
}

}  // namespace

float TensorFit::at(std::size_t row, std::size_t column, std::size_t slice) const {
  float sum = 0;
  for (std::size_t r = 0; r < factors[0].columns(); ++r) {
    sum += factors[0](row, r) * factors[1](column, r) * factors[2](slice, r);
  }
  return sum;
}

TensorFit fit_tensor(const std::array<std::size_t, 3>& shape,
                     const std::vector<TensorEntry>& entries, const TensorOptions& options) {
  expect(options.rank > 0 && options.ridge > 0, "the rank and the ridge are above 0");
  TensorFit fit;
  std::array<Groups, 3> groups;
  Random random(options.seed);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    groups[axis] = group_by(axis, shape[axis], entries);
    fit.factors[axis] = Matrix(shape[axis], options.rank);
    // Slices start alike, so the first sweeps factorise their mean, which is well observed.
    for (std::size_t i = 0; i < shape[axis]; ++i) {
      std::generate_n(fit.factors[axis].row(i), options.rank,
                      [&] { return random.uniform(axis == 2 ? 0.8 : -1, 1); });
    }
  }
  double last_error = std::numeric_limits<double>::infinity();
  while (!fit.converged && fit.sweeps < options.max_sweeps) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      fit.squared_error = refit(axis, groups[axis], options.ridge, fit.factors);
    }
    ++fit.sweeps;
    fit.converged =
        std::abs(last_error - fit.squared_error) <= options.tolerance * fit.squared_error;
    last_error = fit.squared_error;
  }
  return fit;
}

}  // namespace sonde::lowrank
