#include "sonde/replay.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "sonde/mesh_simulator.hpp"
#include "support/files.hpp"

namespace sonde {
namespace {

using test::refusal;
using testing::ElementsAre;
using testing::HasSubstr;

ReplayOptions sweep_at(Budget budget) { return {{.method = "sweep"}, budget}; }

MeshScenario faultless(std::uint32_t sources, std::uint32_t targets) {
  return {sources, targets, 1, 0, 0, 0, 0, 0, 0, 0};
}

TEST(Scores, MatchTheirDefinitions) {
  const Confusion counts{.tp = 6, .fp = 2, .fn = 3, .tn = 9};
  EXPECT_DOUBLE_EQ(counts.sensitivity(), 6.0 / 9);
  EXPECT_DOUBLE_EQ(counts.specificity(), 9.0 / 11);
  EXPECT_DOUBLE_EQ(counts.precision(), 6.0 / 8);
  EXPECT_DOUBLE_EQ(counts.f_score(), 2 / (9.0 / 6 + 8.0 / 6));
  // Pearson's correlation of verdict and truth.
  EXPECT_DOUBLE_EQ(counts.mcc(), (0.3 - 0.4 * 0.45) / std::sqrt(0.4 * 0.6 * 0.45 * 0.55));
  EXPECT_TRUE(std::isnan(Confusion{.tn = 5}.mcc()));

  const Spread spread = Spread::of(std::vector<double>{1, NAN, 2, 6});
  EXPECT_DOUBLE_EQ(spread.mean, 3);
  EXPECT_DOUBLE_EQ(spread.sd, std::sqrt(7));

  Calibration calibration;
  for (const bool failed : {true, false, false, false}) calibration.add(0.25F, failed);
  for (const bool failed : {true, true, true, false}) calibration.add(1, failed);
  EXPECT_DOUBLE_EQ(calibration.error(), 1.0 / 8);
  EXPECT_DOUBLE_EQ(calibration.failed_when_sure(), 0.75);
}

TEST(Budget, IsAShareOrACount) {
  EXPECT_EQ(Budget::parse("29%").allowance(100), 29);
  EXPECT_EQ(Budget::parse("0.1").allowance(79), 7);
  EXPECT_EQ(Budget::parse("1").allowance(79), 1);
  EXPECT_EQ(Budget::parse("500").allowance(79), 79);
  for (const char* wrong : {"", "0", "0%", "101%", "1.5", "-3", "nan", "ten"}) {
    EXPECT_THAT(refusal([&] { Budget::parse(wrong); }), HasSubstr("expected a share")) << wrong;
  }
}

TEST(Replay, TheSweepVisitsEveryPairInTurn) {
  const ReplaySummary summary = replay(simulate_trace(faultless(8, 10), 40), sweep_at({}));
  EXPECT_EQ(summary.probes, 40 * 8);
  EXPECT_EQ(summary.longest_unprobed, 9);
  EXPECT_EQ(summary.pooled.tn, 40 * 80);
  EXPECT_EQ(summary.unprobed.tn, 40 * 72);
}

TEST(Replay, TimesTheFlaggingOfLastingFailures) {
  Trace trace = simulate_trace(faultless(8, 10), 60);
  const auto fail = [&](std::size_t index, std::size_t from, std::size_t to) {
    for (std::size_t round = from; round < to; ++round) trace.rounds[round].failed[index] = true;
  };
  fail(11, 20, 50);
  fail(22, 20, 39);                                                       // too short
  fail(33, 0, 40);                                                        // began in the warm-up
  for (std::size_t index = 70; index < 80; ++index) fail(index, 30, 60);  // a whole row

  std::size_t round = 5;
  std::size_t first_flagged = 0;
  ReplayOptions options = sweep_at({});
  options.warmup = round;
  options.on_round = [&](const ReplayedRound& scored) {
    if (first_flagged == 0 && scored.beliefs[11] > 0.5F) first_flagged = round;
    ++round;
  };
  const ReplaySummary summary = replay(trace, options);
  EXPECT_EQ(summary.lasting.failures, 11);
  EXPECT_EQ(summary.lasting_alone.failures, 1);
  EXPECT_EQ(summary.lasting_alone.mean(), first_flagged - 20);
}

TEST(Replay, RefusesStaggeredTimesWithARoundThatWorks) {
  std::string content = "time,source,target,status\n";
  for (int probe = 0; probe < 5 * 50; ++probe) {
    content += std::to_string(probe * 6) + ",s" + std::to_string(probe % 5) + ",t" +
               std::to_string(probe / 5 % 10) + (probe % 7 == 0 ? ",fail\n" : ",ok\n");
  }
  const std::string path = test::write_file("staggered.csv", content);
  EXPECT_THAT(refusal([&] { check_replay(read_trace(path), {}); }), HasSubstr("try --round 5m"));
  TraceFormat format;
  format.round = 300;
  EXPECT_THAT(check_replay(read_trace(path, format), {}), testing::IsEmpty());
}

TEST(Replay, SaysWhenItsScoresMeanLittle) {
  EXPECT_THAT(check_replay(simulate_trace(faultless(1, 30), 3), {}),
              ElementsAre(HasSubstr("one source"), HasSubstr("no failures")));
  EXPECT_THAT(check_replay(simulate_trace({.silent = 0.8}, 60), {}),
              ElementsAre(HasSubstr("itself a sample")));
  const Trace tiny = simulate_trace(faultless(2, 2), 3);
  EXPECT_THAT(refusal([&] { check_replay(tiny, {}); }), HasSubstr("--budget 1"));
  EXPECT_THAT(refusal([&] { check_replay(tiny, {.warmup = 3}); }), HasSubstr("nothing to score"));
}

TEST(Simulator, EachFaultHasTheShareThatWasAskedFor) {
  const auto failed_share = [](double MeshScenario::* rate) {
    MeshScenario scenario = faultless(40, 40);
    scenario.sites = 20;
    scenario.*rate = 0.1;
    const Confusion all = replay(simulate_trace(scenario, 300), sweep_at({.share = 1})).pooled;
    return static_cast<double>(all.tp + 40 * 40 * 300 - all.total()) / (40 * 40 * 300);
  };
  EXPECT_NEAR(failed_share(&MeshScenario::transient), 0.1, 0.005);
  EXPECT_NEAR(failed_share(&MeshScenario::lasting), 0.1, 0.01);
  EXPECT_NEAR(failed_share(&MeshScenario::site_links), 0.095, 0.015);
  EXPECT_NEAR(failed_share(&MeshScenario::dead), 0.19, 0.05);
  EXPECT_NEAR(failed_share(&MeshScenario::degraded), 0.078, 0.02);
  EXPECT_NEAR(failed_share(&MeshScenario::silent), 0.1, 0.03);
}

TEST(Simulator, SaysWhichEndpointsAreAtFault) {
  MeshScenario scenario = faultless(30, 30);
  scenario.dead = 0.2;
  const MeshSimulator mesh(scenario);
  std::size_t failures = 0;
  mesh.offer().for_each([&](Pair pair, std::size_t /*index*/) {
    const bool has_dead_end = mesh.source_fault(pair.source) + mesh.target_fault(pair.target) > 0;
    EXPECT_EQ(mesh.probe(pair).failed, has_dead_end);
    failures += has_dead_end ? 1 : 0;
  });
  EXPECT_GT(failures, 0);
}

TEST(Simulator, AShiftChangesFarMoreThanAnOrdinaryRound) {
  const Trace trace = simulate_trace({.dead = 0.1, .transient = 0, .silent = 0, .shifts = {2}}, 3);
  const auto changes = [&](std::size_t round) {
    std::size_t count = 0;
    for (std::size_t index = 0; index < trace.rounds[0].failed.size(); ++index) {
      count += trace.rounds[round].failed[index] != trace.rounds[round - 1].failed[index] ? 1 : 0;
    }
    return count;
  };
  EXPECT_GT(changes(2), 3 * changes(1));
}

}  // namespace
}  // namespace sonde
