#include "lowrank/dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>

#include "base/random.hpp"
#include "lowrank/kernels.hpp"

namespace sonde::lowrank {
namespace {

using View = Eigen::Map<Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>, 0,
                        Eigen::OuterStride<>>;

View view(Matrix& matrix) {
  return {matrix.row(0), static_cast<Eigen::Index>(matrix.rows()),
          static_cast<Eigen::Index>(matrix.columns()),
          Eigen::OuterStride<>(static_cast<Eigen::Index>(matrix.stride()))};
}

struct Axes {
  Matrix directions;  ///< as columns
  std::vector<float> energies;
};

/// The `count` leading eigenvectors and eigenvalues of Wᵀ·W.
Axes principal_axes(const Matrix& w, std::size_t count) {
  Matrix gram = transposed_product(w, w);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver{Eigen::MatrixXf(view(gram))};
  Axes axes{Matrix(w.columns(), count), std::vector<float>(count)};
  for (std::size_t k = 0; k < count; ++k) {
    const auto from = static_cast<Eigen::Index>(w.columns() - 1 - k);
    view(axes.directions).col(static_cast<Eigen::Index>(k)) = solver.eigenvectors().col(from);
    axes.energies[k] = std::max(0.0F, solver.eigenvalues()(from));
  }
  return axes;
}

void orthonormalise(Matrix& matrix) {
  View cells = view(matrix);
  const Eigen::HouseholderQR<Eigen::MatrixXf> qr{Eigen::MatrixXf(cells)};
  Eigen::MatrixXf basis = Eigen::MatrixXf::Identity(cells.rows(), cells.cols());
  basis.applyOnTheLeft(qr.householderQ());
  cells = basis;
}

}  // namespace

Matrix transposed(const Matrix& matrix) {
  Matrix out(matrix.columns(), matrix.rows());
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < matrix.columns(); ++j) out(j, i) = matrix(i, j);
  }
  return out;
}

std::vector<float> rotate_to_principal_axes(Matrix& w) {
  Axes axes = principal_axes(w, w.columns());
  w = product(w, axes.directions);
  return std::move(axes.energies);
}

double regress_last_column(const Matrix& table, float ridge, float* out) {
  Matrix gram = transposed_product(table, table);
  const auto count = static_cast<Eigen::Index>(table.columns() - 1);
  Eigen::MatrixXf normal = view(gram).topLeftCorner(count, count);
  // Rounding must not make the matrix indefinite, however small the ridge.
  ridge += 1e-6F * normal.diagonal().maxCoeff();
  normal.diagonal().array() += ridge;
  const Eigen::VectorXf moments = view(gram).col(count).head(count);
  const Eigen::VectorXf coefficients = normal.llt().solve(moments);
  std::copy_n(coefficients.data(), count, out);
  const float explained = coefficients.dot(moments) + ridge * coefficients.squaredNorm();
  return std::max(0.0F, view(gram)(count, count) - explained);
}

// Subspace iteration, at rows × columns × rank a step where a full decomposition is cubic.
Matrix best_approximation(const Matrix& matrix, std::size_t rank) {
  constexpr int kMostSteps = 200;
  const std::size_t full_rank = std::min(matrix.rows(), matrix.columns());
  if (rank >= full_rank) return matrix;

  // The further the basis reaches past the rank, the wider the gap that sets the pace.
  Matrix basis(matrix.columns(), std::min(full_rank, padded(rank + kLanes)));
  Random random;
  for (std::size_t i = 0; i < basis.rows(); ++i) {
    std::generate_n(basis.row(i), basis.columns(), [&] { return random.uniform(-1, 1); });
  }
  Matrix image = product(matrix, basis);
  Matrix left;   // the leading left singular vectors, times their singular values
  Matrix right;  // the leading right singular vectors
  for (int step = 0; step < kMostSteps; ++step) {
    orthonormalise(image);
    basis = transposed_product(matrix, image);
    orthonormalise(basis);
    image = product(matrix, basis);
    const Axes axes = principal_axes(image, rank);
    left = product(image, axes.directions);
    right = product(basis, axes.directions);

    // An exact pair has Aᵀ·A·v = σ²·v.
    Matrix back = transposed_product(matrix, left);
    bool settled = true;
    for (std::size_t k = 0; k < rank; ++k) {
      const auto column = static_cast<Eigen::Index>(k);
      const float energy = axes.energies[k];
      const float residual = (view(back).col(column) - energy * view(right).col(column)).norm();
      settled = settled && residual <= 1e-4F * energy + 2e-6F * axes.energies[0];
    }
    if (settled) break;
  }
  return product(left, transposed(right));
}

}  // namespace sonde::lowrank
