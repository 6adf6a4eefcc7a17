#include "lowrank/completion.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "support/files.hpp"
#include "support/instruction_sets.hpp"
#include "support/program.hpp"

namespace sonde::lowrank {
namespace {

/// Some dead rows and columns, some noise, and two different weights, as SMF has.
Problem seeded_problem(std::uint64_t seed, std::size_t rows, std::size_t columns, double share,
                       float weight = 10) {
  Random random(seed);
  Problem problem{rows, columns, {}};
  for (std::uint32_t i = 0; i < rows; ++i) {
    for (std::uint32_t j = 0; j < columns; ++j) {
      if (!random.chance(share)) continue;
      const bool fails = i % 11 == 3 || j % 7 == 2 || random.chance(0.1);
      problem.entries.push_back(
          {i, j, fails ? 1.F : -1.F, random.chance(0.5) ? weight : weight / 3});
    }
  }
  random.shuffle(problem.entries);
  return problem;
}

/// The problem as a semidefinite program over X = [A Y; Yᵀ B], in SDPA's sparse format.
std::string semidefinite_form(const Problem& problem) {
  const std::size_t nodes = problem.rows + problem.columns;
  const std::size_t entries = problem.entries.size();
  std::string blocks = fmt::format("{} -{}", nodes, nodes + 1 + 2 * entries);
  std::size_t block_count = 2;
  std::string sides;
  std::size_t constraint = 0;
  std::string cells;
  const auto put = [&](std::size_t matrix, std::size_t block, std::size_t i, std::size_t j,
                       double value) {
    cells += fmt::format("{} {} {} {} {}\n", matrix, block, i + 1, j + 1, value);
  };
  const auto equals = [&](double side) {
    sides += fmt::format("{} ", side);
    return ++constraint;
  };

  put(0, 2, nodes, nodes, -1);  // the bound on the diagonal, which only the max norm constrains
  for (std::size_t i = 0; i < nodes; ++i) {
    if (problem.norm == Norm::kTrace) {
      put(0, 1, i, i, -0.5);
    } else {
      put(equals(0), 1, i, i, 1);
      put(constraint, 2, i, i, 1);
      put(constraint, 2, nodes, nodes, -1);
    }
  }
  std::size_t slack = nodes + 1;
  for (const Entry& entry : problem.entries) {
    put(equals(entry.value), 1, entry.row, problem.rows + entry.column, 0.5);
    if (problem.loss == Loss::kHinge) {
      put(constraint, 2, slack, slack, entry.value);
      put(constraint, 2, slack + 1, slack + 1, -entry.value);
      put(0, 2, slack, slack, -entry.weight);
      slack += 2;
    } else {
      blocks += " 2";  // [1 e; e s] is semidefinite when s is at least e²
      put(constraint, ++block_count, 0, 1, 0.5);
      put(equals(1), block_count, 0, 0, 1);
      put(0, block_count, 1, 1, -entry.weight);
    }
  }
  return fmt::format("{}\n{}\n{}\n{}\n{}", constraint, block_count, blocks, sides, cells);
}

double csdp_optimum(const Problem& problem) {
  const std::string file = test::write_file("problem.dat-s", semidefinite_form(problem));
  const std::string out = test::run_program({"csdp", file}).out;
  const std::string label = "Primal objective value:";
  EXPECT_NE(out.find("SDP solved"), std::string::npos) << out;
  return -std::stod(out.substr(out.find(label) + label.size()));
}

/// The objective, worked out afresh from the factors.
double objective_of(const Problem& problem, const Solution& solution) {
  double norm = 0;
  for (const Matrix* factor : {&solution.left, &solution.right}) {
    for (std::size_t i = 0; i < factor->rows(); ++i) {
      const float* const row = factor->row(i);
      const double length = std::inner_product(row, row + factor->columns(), row, 0.0);
      norm = problem.norm == Norm::kMax ? std::max(norm, length) : norm + length / 2;
    }
  }
  double loss = 0;
  for (const auto [row, column, value, weight] : problem.entries) {
    loss +=
        weight * (problem.loss == Loss::kHinge ? std::max(0.F, 1 - solution.at(row, column) * value)
                                               : std::pow(solution.at(row, column) - value, 2));
  }
  return norm + loss;
}

class EachObjective : public testing::TestWithParam<std::tuple<Loss, Norm>> {
 protected:
  static void expect_optimal(Problem problem) {
    std::tie(problem.loss, problem.norm) = GetParam();
    const double optimum = csdp_optimum(problem);
    const Solution solution = complete(problem);
    EXPECT_TRUE(solution.summary.converged);
    EXPECT_LE(solution.summary.gap(), 1e-3);
    EXPECT_NEAR(objective_of(problem, solution), optimum, 1.001e-3 * optimum);
    EXPECT_NEAR(objective_of(problem, solution), solution.summary.objective, 1e-4 * optimum);
    EXPECT_LE(solution.summary.lower_bound, optimum * (1 + 2e-5));
  }
};

TEST_P(EachObjective, MatchesCsdpOnSeededProblems) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto weight = static_cast<float>(std::pow(10, random.uniform(-1.5, 2)));
    expect_optimal(seeded_problem(seed, 4 + random.below(20), 4 + random.below(20),
                                  random.uniform(0.15, 0.7), weight));
  }
}

TEST_P(EachObjective, ClosesItsGapAtAnyShapeAndPenalty) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed, 1);
    const std::size_t rows = 1 + random.below(40);
    const std::size_t columns = 1 + random.below(40);
    const auto weight = static_cast<float>(std::pow(10, random.uniform(-3, 4)));
    Problem problem = seeded_problem(seed, rows, columns, random.uniform(0.02, 0.5), weight);
    std::tie(problem.loss, problem.norm) = GetParam();
    const Summary summary = complete(problem).summary;
    EXPECT_TRUE(summary.converged) << "seed " << seed;
    EXPECT_GE(summary.gap(), -1e-5) << "seed " << seed;
  }
}

TEST_P(EachObjective, MatchesCsdpWithEmptyRowsAndColumns) {
  Problem problem = seeded_problem(1, 20, 16, 0.5);
  std::erase_if(problem.entries, [](Entry e) { return e.row % 3 == 0 || e.column > 12; });
  expect_optimal(problem);
}

TEST_P(EachObjective, MatchesCsdpOnOneObservation) {
  expect_optimal({5, 7, {{2, 3, 1, 10}}});
  expect_optimal({1, 1, {{0, 0, -1, 0.2F}}});
}

TEST_P(EachObjective, MatchesCsdpWhenAllResultsAreAlike) {
  for (const float value : {-1.F, 1.F}) {
    Problem problem = seeded_problem(2, 15, 18, 0.3);
    for (Entry& entry : problem.entries) entry.value = value;
    expect_optimal(problem);
  }
}

TEST_P(EachObjective, MatchesCsdpOnOneRowAndOnAFullMatrix) {
  expect_optimal(seeded_problem(3, 1, 30, 0.6));
  expect_optimal(seeded_problem(4, 30, 1, 0.6));
  expect_optimal(seeded_problem(5, 10, 12, 1));
}

TEST_P(EachObjective, MatchesCsdpWithEveryInstructionSet) {
  test::on_every_instruction_set([&] { expect_optimal(seeded_problem(6, 19, 21, 0.3)); });
}

INSTANTIATE_TEST_SUITE_P(Completion, EachObjective,
                         testing::Values(std::tuple(Loss::kSquared, Norm::kTrace),
                                         std::tuple(Loss::kHinge, Norm::kTrace),
                                         std::tuple(Loss::kHinge, Norm::kMax)));

TEST(Completion, NoEntriesGiveZero) {
  const Solution solution = complete({3, 4, {}});
  EXPECT_TRUE(solution.summary.converged);
  EXPECT_EQ(solution.summary.objective, 0);
  EXPECT_EQ(solution.at(2, 3), 0);
}

TEST(Completion, SaysNothingAcrossUnconnectedParts) {
  const Solution y = complete({3, 3, {{0, 0, 1, 10}, {1, 1, -1, 10}}});
  EXPECT_NEAR(y.at(0, 0), 0.95, 0.01);
  EXPECT_EQ(y.at(0, 1), 0);
  EXPECT_EQ(y.at(1, 0), 0);
  EXPECT_EQ(y.at(2, 2), 0);
}

TEST(Completion, GrowsTheRankFromANarrowStart) {
  const Problem problem = seeded_problem(7, 70, 70, 0.6);
  const Solution narrow = complete(problem, {.max_iterations = 200, .max_rank = 4});
  EXPECT_FALSE(narrow.summary.converged);
  EXPECT_GT(narrow.summary.gap(), 0.1);

  const Solution grown = complete(problem, {}, &narrow);
  EXPECT_TRUE(grown.summary.converged);
  EXPECT_GT(grown.left.columns(), 32U);
  EXPECT_LE(narrow.summary.lower_bound, grown.summary.objective);
  EXPECT_NEAR(grown.summary.objective / complete(problem).summary.objective, 1, 1e-3);
}

TEST(Completion, AWarmStartSavesIterations) {
  Problem problem = seeded_problem(8, 80, 90, 0.2);
  const Solution before = complete(problem);
  problem.entries.resize(problem.entries.size() - 5);
  const Summary cold = complete(problem).summary;
  const Summary warm = complete(problem, {}, &before).summary;
  EXPECT_LT(warm.iterations, cold.iterations);
  EXPECT_NEAR(warm.objective / cold.objective, 1, 1e-3);
}

TEST(Completion, GivesTheSameBitsOnAnyNumberOfThreads) {
  const Problem problem = seeded_problem(9, 250, 250, 0.25);
  limit_threads(1);
  const Matrix alone = complete(problem, {.max_iterations = 24}).left;
  limit_threads(4);
  const Matrix shared = complete(problem, {.max_iterations = 24}).left;
  limit_threads(0);
  EXPECT_TRUE(std::ranges::equal(alone.cells(), shared.cells()));
}

TEST(Completion, RejectsBrokenProblems) {
  EXPECT_THROW(complete({2, 2, {{2, 0, 1, 1}}}), std::logic_error);
  EXPECT_THROW(complete({2, 2, {{0, 0, 1, 0}}}), std::logic_error);
  EXPECT_THROW(complete({2, 2, {{0, 0, 0.5F, 1}}, Loss::kHinge}), std::logic_error);
}

}  // namespace
}  // namespace sonde::lowrank
