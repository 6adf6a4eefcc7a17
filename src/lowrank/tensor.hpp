#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "lowrank/matrix.hpp"

namespace sonde::lowrank {

struct TensorEntry {
  std::array<std::uint32_t, 3> at;  ///< row, column, slice
  float value;
};

struct TensorOptions {
  std::size_t rank = 10;
  float ridge = 0.1F;       ///< above 0, so that a row with few entries still has one solution
  double tolerance = 1e-3;  ///< stop when a sweep lowers the squared error by less than this share
  std::size_t max_sweeps = 50;
  std::uint64_t seed = 0;
};

/// A sum of rank-one tensors: cell (i, j, k) is the sum over r of A(i, r)·B(j, r)·C(k, r).
struct TensorFit {
  std::array<Matrix, 3> factors;
  double squared_error = 0;  ///< at the entries
  std::size_t sweeps = 0;
  bool converged = false;

  float at(std::size_t row, std::size_t column, std::size_t slice) const;
};

/// CANDECOMP/PARAFAC fitted to the entries alone, by alternating least squares. The problem is not
/// convex, and the fit is a local minimum.
TensorFit fit_tensor(const std::array<std::size_t, 3>& shape,
                     const std::vector<TensorEntry>& entries, const TensorOptions& options = {});

}  // namespace sonde::lowrank
