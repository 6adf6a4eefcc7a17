#include "mesh/paper/adaptation.hpp"

#include <gmock/gmock.h>

#include "sonde/mesh_simulator.hpp"
#include "sonde/replay.hpp"
#include "support/program.hpp"

namespace sonde {
namespace {

void play(mesh::SplitBandit& bandit, int rounds, int uncertain_finds, int random_finds) {
  for (int round = 0; round < rounds; ++round) {
    bandit.fade();
    for (int probe = 0; probe < 100; ++probe) {
      bandit.learn(true, probe < uncertain_finds);
      bandit.learn(false, probe < random_finds);
    }
  }
}

TEST(SplitBandit, FollowsRecentYieldsAndNeverDropsAnArm) {
  mesh::SplitBandit bandit;
  EXPECT_EQ(bandit.share(0.3, 1), 0.3);
  play(bandit, 20, 30, 10);
  EXPECT_NEAR(bandit.share(0.3, 1), 0.9, 0.01);
  EXPECT_NEAR(bandit.share(0.3, 3), 0.5, 0.01);
  play(bandit, 50, 0, 50);
  EXPECT_EQ(bandit.share(0.3, 1), 0.05);
}

TEST(ChangeDetector, NeedsAHabitAndAClearBreakFromIt) {
  mesh::ChangeDetector detector;
  EXPECT_FALSE(detector.is_change({1000, 900}));
  for (int round = 0; round < 5; ++round) detector.learn({1000, 30}, false);
  EXPECT_TRUE(detector.is_change({1000, 90}));
  EXPECT_FALSE(detector.is_change({1000, 50}));
  EXPECT_FALSE(detector.is_change({11, 1})) << "the same rate, on too few probes";
  detector.learn({1000, 30}, true);
  EXPECT_FALSE(detector.is_change({1000, 90})) << "whole rounds have a habit of their own";
}

ReplaySummary smfa(const Trace& trace, PaperOptions paper) {
  paper.tolerance = 0.02;
  return replay(trace, {.estimator = {.method = "smfa", .paper = paper}});
}

TEST(ChangeDetection, ReportsAShiftAndRecoversFasterFromIt) {
  for (const bool smooth : {false, true}) {
    std::size_t plain = 0;
    std::size_t detecting = 0;
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      const Trace trace = simulate_trace({.seed = seed, .dead = 0.1, .shifts = {8}}, 9);
      const ReplaySummary run = smfa(trace, {.smooth = smooth, .detect_changes = true});
      EXPECT_THAT(run.changes, testing::Contains(trace.rounds[8].time));
      detecting += run.rounds[8].wrong();
      plain += smfa(trace, {.smooth = smooth}).rounds[8].wrong();
    }
    EXPECT_LT(detecting, 0.95 * plain);
  }
}

TEST(ChangeDetection, IsQuietAndCheapOnASteadyMesh) {
  const Trace trace =
      simulate_trace({.dead = 0, .degraded = 0, .site_links = 0, .lasting = 0.03}, 100);
  const ReplaySummary run = smfa(trace, {.detect_changes = true});
  EXPECT_LE(run.changes.size(), 2U);
  EXPECT_LT(run.pooled.wrong(), 1.02 * smfa(trace, {}).pooled.wrong());
}

TEST(ChangeDetection, IsShownByReplay) {
  const std::string trace =
      test::run_sonde({"simulate", "mesh", "--sources", "50", "--targets", "50", "--rounds", "9",
                       "--dead", "15%", "--shift-at", "8"})
          .out;
  EXPECT_THAT(test::run_sonde({"replay", "-", "--method", "smf", "--detect-changes"}, trace).out,
              testing::HasSubstr("Abrupt changes of the whole mesh\nsmf at 10%: 20"));
}

TEST(SelfCalibration, EscapesABadSplit) {
  const Trace trace = simulate_trace({.seed = 1, .dead = 0.06}, 20);
  const std::size_t calibrated =
      smfa(trace, {.uncertain_share = 0.02, .self_calibrate = true}).pooled.wrong();
  EXPECT_LT(calibrated, 0.9 * smfa(trace, {.uncertain_share = 0.02}).pooled.wrong());
}

}  // namespace
}  // namespace sonde
