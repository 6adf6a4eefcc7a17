#include "series/linear.hpp"

namespace sonde::series {

std::vector<double> solve(Columns matrix, std::vector<double> right) {
  const std::size_t size = right.size();
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t row = pivot + 1; row < size; ++row) {
      const double factor = matrix[pivot][row] / matrix[pivot][pivot];
      for (std::size_t at = row; at < size; ++at) matrix[row][at] -= factor * matrix[pivot][at];
      right[row] -= factor * right[pivot];
    }
  }
  for (std::size_t row = size; row-- > 0;) {
    for (std::size_t at = row + 1; at < size; ++at) right[row] -= matrix[row][at] * right[at];
    right[row] /= matrix[row][row];
  }
  return right;
}

}  // namespace sonde::series
