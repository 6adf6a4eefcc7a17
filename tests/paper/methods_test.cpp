#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "mesh/paper/sampling.hpp"
#include "sonde/mesh_simulator.hpp"
#include "sonde/replay.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace sonde {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::unique_ptr<Estimator> start(const std::string& method, const Endpoints& endpoints,
                                 const PaperOptions& paper = {}) {
  auto estimator = make_estimator({.method = method, .paper = paper});
  estimator->set_endpoints(endpoints);
  return estimator;
}

/// The margin behind a belief.
float margin_of(float belief) { return (2 * belief - 1) / (1 - std::abs(2 * belief - 1)); }

/// The margin of a lone pair, in a round without probes after these results (0 for none).
float margin_after(const std::string& method, std::vector<int> signs,
                   const PaperOptions& paper = {}) {
  const auto estimator = start(method, {{{"a"}}, {{"b"}}}, paper);
  signs.push_back(0);
  for (const int sign : signs) {
    estimator->begin_round(PairSet::between(estimator->endpoints()), 0);
    if (sign != 0) estimator->tell(std::vector<Result>{{{0, 0}, sign > 0}});
    estimator->end_round();
  }
  return margin_of(estimator->read({0, 0}));
}

std::vector<Result> answers(const std::vector<Pair>& batch, const MeshSimulator& mesh) {
  std::vector<Result> results(batch.size());
  std::ranges::transform(batch, results.begin(), [&](Pair pair) { return mesh.probe(pair); });
  return results;
}

TEST(Ewm, AveragesResultsAndKeepsItsValueBetweenThem) {
  EXPECT_TRUE(std::isnan(margin_after("ewm", {0})));
  EXPECT_FLOAT_EQ(margin_after("ewm", {1, 0, 0}), 1);
  EXPECT_NEAR(margin_after("ewm", {-1, 1, 0, 0, 1}), 0.5, 1e-6);
  EXPECT_NEAR(margin_after("ewm", {-1, 1}, {.damping = 0.25}), -0.5, 1e-6);
  EXPECT_NEAR(margin_after("ewm", {-1, 1}, {.threshold = -0.25}), 0.25, 1e-6);
}

TEST(Ssvd, ImputesTheWeightedMeanOfTheWindow) {
  EXPECT_NEAR(margin_after("ssvd", {-1, 0, 1}), (1 - 0.25) / (1 + 0.25), 1e-5);
  EXPECT_NEAR(margin_after("ssvd", {-1, 0, 1}, {.window = 2}), 1, 1e-5);
  EXPECT_NEAR(margin_after("ssvd", {-1, 0, 0, 0}, {.window = 2}), -1, 1e-5);
}

TEST(Tensor, ForgetsWhatLeavesTheWindow) {
  EXPECT_GT(margin_after("tensor", {1, 0}, {.ridge = 0.01, .window = 3}), 0.5);
  EXPECT_TRUE(std::isnan(margin_after("tensor", {1, 0, 0}, {.ridge = 0.01, .window = 3})));
}

TEST(Smoothing, FollowsEquation7OverTheWindow) {
  // The outputs are -1, -1 and 1 as measured, and then EWM's own 0.
  EXPECT_NEAR(margin_after("ewm", {-1, -1, 1}, {.damping = 0.25, .smooth = true}), -0.5, 1e-6);
  EXPECT_NEAR(margin_after("ewm", {-1, -1, 1}, {.window = 2, .smooth = true}), 0.5, 1e-6);
  // MMMF alone knows nothing of the past.
  EXPECT_TRUE(std::isnan(margin_after("mmmf", {1})));
  EXPECT_NEAR(margin_after("mmmf", {-1, 1, 1}, {.smooth = true}), 0.5, 1e-6);
}

TEST(Smf, WeighsBorrowedVerdictsByHowWellTheyMatchTheResults) {
  // Five separate pairs, so each margin is its sign less 1 / (2·C·γ). Of the three failures
  // measured one was foreseen, and of the two foreseen one came true.
  const Endpoints endpoints = MeshSimulator({.sources = 5, .targets = 5, .sites = 1}).endpoints();
  PairSet diagonal;
  for (std::uint32_t i = 0; i < 5; ++i) diagonal.add({i, i});
  const auto borrowed_margin = [&](const PaperOptions& paper, const std::vector<bool>& now) {
    const auto estimator = start("smf", endpoints, paper);
    for (const std::vector<bool>& failed : {{true, true, false, false, true}, now}) {
      estimator->begin_round(diagonal, 0);
      for (std::uint32_t i = 0; i < failed.size(); ++i) {
        estimator->tell(std::vector<Result>{{{i, i}, failed[i]}});
      }
      estimator->end_round();
    }
    return margin_of(estimator->read({4, 4}));
  };
  const std::vector<bool> now = {true, false, true, true};
  EXPECT_NEAR(borrowed_margin({}, now), 1 - 3 / 20.0, 0.01);
  EXPECT_NEAR(borrowed_margin({.trust = PaperOptions::Trust::kPrecision}, now), 1 - 2 / 20.0, 0.01);
  EXPECT_NEAR(borrowed_margin({.penalty = 2}, {false, false, false, false}), 1 - 2 / 4.0, 0.01);
  EXPECT_TRUE(std::isnan(borrowed_margin({.borrowed = 0}, now)));
}

TEST(Batches, FollowTable3) {
  const MeshSimulator mesh({.sources = 25, .targets = 40, .silent = 0});
  const auto sizes = [&](const std::string& method, const PaperOptions& paper = {}) {
    const auto estimator = start(method, mesh.endpoints(), paper);
    estimator->begin_round(mesh.offer(), 100);
    const std::size_t promised = estimator->batches_left();
    std::vector<std::size_t> found;
    for (auto batch = estimator->ask(); !batch.empty(); batch = estimator->ask()) {
      found.push_back(batch.size());
      estimator->tell(answers(batch, mesh));
    }
    EXPECT_EQ(found.size(), promised);
    return found;
  };
  for (const char* method : {"ewm", "ssvd", "tensor", "mmmf", "smf"}) {
    EXPECT_THAT(sizes(method), ElementsAre(100));
  }
  EXPECT_THAT(sizes("smfa"), ElementsAre(50, 10, 10, 10, 10, 10));
  EXPECT_THAT(sizes("mmmfa", {.first_batch = 0.2, .later_batch = 0.3}),
              ElementsAre(20, 30, 30, 20));
}

TEST(Sampling, TakesTheExtremesAndBreaksTiesEvenly) {
  const std::vector<float> margins = {0.9F, -0.1F, NAN, -2, 0.5F, -0.5F, 0.5F};
  Random random(1);
  std::vector<int> picks(margins.size());
  for (int trial = 0; trial < 900; ++trial) {
    std::vector<mesh::Candidate> pool(margins.size());
    for (std::uint32_t slot = 0; slot < pool.size(); ++slot) pool[slot] = {{0, slot}, slot};
    for (const auto taken : mesh::take_uncertain(pool, 3, margins, random)) ++picks[taken.slot];
    ASSERT_THAT(mesh::pairs_of(mesh::take_confident(pool, 2, margins, random)),
                ElementsAre(Pair{0, 0}, Pair{0, 3}));
    ASSERT_EQ(mesh::take_random(pool, 5, random).size(), 2U);
  }
  const auto a_third = testing::AllOf(testing::Gt(250), testing::Lt(350));
  EXPECT_THAT(picks, ElementsAre(0, 900, 900, 0, a_third, a_third, a_third));
}

class PaperMethod : public testing::TestWithParam<std::tuple<std::string, bool>> {
 protected:
  static EstimatorOptions options() {
    const auto [method, extras] = GetParam();
    return {.method = method,
            .paper = {.smooth = extras, .self_calibrate = extras, .detect_changes = extras}};
  }
};

TEST_P(PaperMethod, FindsDeadEndpoints) {
  const Trace trace = simulate_trace({.sources = 30, .targets = 30, .seed = 1, .dead = 0.15}, 8);
  EXPECT_GT(replay(trace, {options(), {.share = 0.25}, 3}).unprobed.mcc(), 0.6);
}

TEST_P(PaperMethod, IsNotDisturbedByReadsOrCheckpoints) {
  const auto play = [](bool disturbed) {
    MeshSimulator mesh({.sources = 14, .targets = 16, .seed = 2, .dead = 0.1});
    auto estimator = make_estimator(options());
    estimator->set_endpoints(mesh.endpoints());
    std::vector<Pair> probes;
    for (int round = 0; round < 5; ++round, mesh.next_round()) {
      estimator->begin_round(mesh.offer(), 50);
      for (auto batch = estimator->ask(); !batch.empty(); batch = estimator->ask()) {
        probes.insert(probes.end(), batch.begin(), batch.end());
        for (const Result& result : answers(batch, mesh)) {
          estimator->tell({&result, 1});
          if (disturbed && result.pair.source % 5 == 0) estimator->read({0, 0});
        }
      }
      estimator->end_round();
      if (!disturbed || round == 4) continue;
      std::stringstream checkpoint;
      estimator->save(checkpoint);
      estimator = restore_estimator(checkpoint, options());
    }
    std::vector<float> beliefs(16);
    estimator->read_row({3, 0}, beliefs);
    std::ranges::replace_if(beliefs, [](float belief) { return std::isnan(belief); }, -1);
    return std::pair(probes, beliefs);
  };
  EXPECT_EQ(play(true), play(false));
}

INSTANTIATE_TEST_SUITE_P(, PaperMethod,
                         testing::Combine(testing::Values("ewm", "ssvd", "tensor", "mmmf", "mmmfa",
                                                          "smf", "smfa"),
                                          testing::Bool()));

TEST(PaperOptions, AreCheckedByTheLibraryAndTheCommand) {
  EXPECT_EQ(test::refusal([] { make_estimator({.method = "smf", .paper = {.window = 0}}); }),
            "window is 0; expected 1 to 1000");
  const test::Outcome outcome = test::run_sonde({"replay", "-", "--uncertain", "2"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("expected 0 to 1"));
}

TEST(Smfa, CompletesASingleSampledRound) {
  const std::string trace = "time,source,target,status\n1,a,x,ok\n1,a,y,fail\n1,b,x,ok\n";
  EXPECT_THAT(test::run_sonde({"complete", "-", "--method", "smfa"}, trace).out,
              HasSubstr(",b,y,0,,fail"));
}

TEST(SyntheticGrid, SmfAndSmfaScoreAsInThePaper) {
  const std::string path = test::real_data("mesh/synthetic-grid.csv.gz");
  if (path.empty()) GTEST_SKIP() << "needs the real traces";
  const Trace trace = read_trace(path);
  EXPECT_GE(replay(trace, {.estimator = {.method = "smf"}, .warmup = 20}).pooled.mcc(), 0.78);
  EXPECT_GE(replay(trace, {.estimator = {.method = "smfa"}, .warmup = 20}).pooled.mcc(), 0.83);
}

}  // namespace
}  // namespace sonde
