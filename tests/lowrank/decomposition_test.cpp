#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/random.hpp"
#include "lowrank/dense.hpp"
#include "lowrank/tensor.hpp"

namespace sonde::lowrank {
namespace {

using Row = std::vector<double>;

double dot(const Row& a, const Row& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// A full SVD by Jacobi's method: the right singular vectors times their values, largest first.
std::vector<Row> full_svd(std::vector<Row> rows) {
  for (int sweep = 0; sweep < 12; ++sweep) {
    for (auto a = rows.begin(); a != rows.end(); ++a) {
      for (auto b = a + 1; b != rows.end(); ++b) {
        const double angle = std::atan2(2 * dot(*a, *b), dot(*a, *a) - dot(*b, *b)) / 2;
        const double cos = std::cos(angle);
        const double sin = std::sin(angle);
        for (std::size_t j = 0; j < a->size(); ++j) {
          const double x = std::exchange((*a)[j], cos * (*a)[j] + sin * (*b)[j]);
          (*b)[j] = cos * (*b)[j] - sin * x;
        }
      }
    }
  }
  std::ranges::sort(rows, std::greater(), [](const Row& row) { return dot(row, row); });
  return rows;
}

void expect_truncated_svd(std::size_t height, std::size_t width, std::size_t rank) {
  Random random(height);
  Matrix matrix(height, width);
  std::vector<Row> rows(height, Row(width));
  for (std::size_t i = 0; i < height; ++i) {
    for (std::size_t j = 0; j < width; ++j) {
      rows[i][j] = matrix(i, j) = j % 9 == 0 || random.chance(0.1) ? 1 : -1;
    }
  }
  const std::vector<Row> axes = full_svd(rows);
  const Matrix approximation = best_approximation(matrix, rank);
  for (std::size_t i = 0; i < height; ++i) {
    Row expected(width);
    for (const Row& axis : std::span(axes).first(std::min(rank, height))) {
      const double along = dot(rows[i], axis) / dot(axis, axis);
      for (std::size_t j = 0; j < width; ++j) expected[j] += along * axis[j];
    }
    for (std::size_t j = 0; j < width; ++j) ASSERT_NEAR(approximation(i, j), expected[j], 5e-3);
  }
}

TEST(BestApproximation, AgreesWithAFullSvd) {
  expect_truncated_svd(79, 96, 10);
  expect_truncated_svd(60, 25, 3);
  expect_truncated_svd(12, 40, 10);
  expect_truncated_svd(5, 40, 10);
}

TEST(BestApproximation, LeavesAMatrixOfLowerRankAlone) {
  for (const float value : {0.F, -1.F}) {
    Matrix matrix(40, 50);
    for (std::size_t i = 0; i < 40; ++i) std::fill_n(matrix.row(i), 50, value);
    EXPECT_NEAR(best_approximation(matrix, 10)(7, 9), value, 1e-4);
  }
}

TEST(Tensor, RecoversAPlantedTensorFromAFifthOfIt) {
  constexpr std::array<std::uint32_t, 3> kShape{30, 35, 12};
  constexpr std::size_t kRank = 3;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Random random(seed, 1);
    std::array<Row, 3> planted;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      planted[axis].resize(kShape[axis] * kRank);
      for (double& x : planted[axis]) x = axis == 2 ? random.uniform(0, 2) : random.normal();
    }
    std::vector<TensorEntry> shown;
    std::vector<TensorEntry> hidden;
    for (std::uint32_t cell = 0; cell < kShape[0] * kShape[1] * kShape[2]; ++cell) {
      TensorEntry entry{
          {cell % kShape[0], cell / kShape[0] % kShape[1], cell / kShape[0] / kShape[1]}, 0};
      for (std::size_t r = 0; r < kRank; ++r) {
        entry.value += static_cast<float>(planted[0][entry.at[0] * kRank + r] *
                                          planted[1][entry.at[1] * kRank + r] *
                                          planted[2][entry.at[2] * kRank + r]);
      }
      (random.chance(0.2) ? shown : hidden).push_back(entry);
    }
    const TensorFit fit = fit_tensor({kShape[0], kShape[1], kShape[2]}, shown,
                                     {.rank = kRank, .ridge = 1e-3F, .max_sweeps = 300});
    for (const auto [at, value] : hidden) {
      ASSERT_NEAR(fit.at(at[0], at[1], at[2]), value, 0.02) << "seed " << seed;
    }
  }
}

TEST(Tensor, GivesZeroWhereThereAreNoEntries) {
  const TensorFit fit = fit_tensor({3, 3, 2}, {{{0, 0, 0}, 1}});
  EXPECT_GT(fit.at(0, 0, 0), 0.5);
  EXPECT_EQ(fit.at(1, 0, 0), 0);
  EXPECT_EQ(fit.at(0, 0, 1), 0);
}

}  // namespace
}  // namespace sonde::lowrank
