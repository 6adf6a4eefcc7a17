#pragma once

// Dense decompositions. Eigen is slow to compile, so it stays behind this header.

#include <cstddef>
#include <vector>

#include "lowrank/matrix.hpp"

namespace sonde::lowrank {

Matrix transposed(const Matrix& matrix);

/// Rotates W so that its columns are orthogonal and the longest come first, which leaves W·Wᵀ as it
/// was. Returns the columns' squared lengths.
std::vector<float> rotate_to_principal_axes(Matrix& w);

/// Ridge regression of a table's last column on the others. Writes their coefficients to `out`,
/// and returns the squared error.
double regress_last_column(const Matrix& table, float ridge, float* out);

/// The closest matrix of at most this rank: the truncated singular value decomposition.
Matrix best_approximation(const Matrix& matrix, std::size_t rank);

}  // namespace sonde::lowrank
