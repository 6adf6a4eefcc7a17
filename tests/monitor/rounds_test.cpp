#include <gmock/gmock.h>

#include <map>

#include "monitor/simulation.hpp"

namespace sonde::monitor {
namespace {

using test::grid;
using test::kRound;
using test::SimulatedProbe;
using test::Simulation;

std::size_t count_from(const Simulation& world, const std::string& source) {
  return std::ranges::count(world.probes, source, &SimulatedProbe::source);
}

TEST(Rounds, ASmallMeshIsProbedWholeAndNoHostProbesItself) {
  MeshConfig config = grid(3, 4);
  config.targets[0].endpoint.name = "s0";
  Simulation world(config);
  for (int round = 0; round < 3; ++round) {
    world.run(1);
    EXPECT_EQ(world.probes.size(), 11);
    EXPECT_EQ(world.mesh().summary().pairs[Cell::kOk], 11);
  }
}

TEST(Rounds, NoRoundExceedsItsAllowanceWhateverGoesWrong) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    MeshConfig config = grid(1 + random.below(30), 2 + random.below(30));
    config.budget = Budget{.count = 1 + random.below(120)};
    config.probe.timeout = random.uniform(0.1, kRound);
    config.sources[0].absence = seed % 2 == 0 ? 100 : 0;
    config.always = {{.source = {{"s1"}}, .target = {{"t?"}}}};
    Simulation world(config, seed);
    for (int round = 0; round < 25; ++round) {
      const std::string source = fmt::format("s{}", random.below(config.sources.size()));
      std::set<std::string>& misfits = random.chance(0.5) ? world.dead : world.hung;
      if (!misfits.insert(source).second) misfits.clear();
      world.fails = [&, loss = random.uniform()](const SimulatedProbe&) {
        return random.chance(loss);
      };
      world.run(1);
      ASSERT_LE(world.probes.size(), config.budget->count) << "seed " << seed;
    }
    EXPECT_EQ(world.mesh().totals().late_rounds, 0);
  }
}

TEST(Rounds, AHealthyMeshShowsNoFailureFromItsFirstRound) {
  Simulation world(grid(50, 50));
  for (int round = 0; round < 5; ++round) {
    world.run(1);
    EXPECT_EQ(world.probes.size(), 250);
    EXPECT_EQ(world.mesh().summary().pairs[Cell::kFailed], 0);
    EXPECT_THAT(world.open(), testing::IsEmpty());
  }
}

TEST(Rounds, DoublingTheNodesKeepsAFixedCapAndShowsALongerRevisit) {
  MeshConfig config = grid(20, 20);
  config.budget = Budget{.count = 50};
  Simulation world(config);
  world.run(2);
  const std::size_t before = world.mesh().plan().revisit_rounds;
  MeshConfig doubled = grid(40, 40);
  doubled.budget = config.budget;
  world.mesh().configure(doubled);
  world.run(3);
  EXPECT_EQ(world.probes.size(), 50);
  EXPECT_GT(world.mesh().plan().revisit_rounds, 3 * before);
}

TEST(Rounds, EveryPairIsProbedWithinTheRevisitTimeShown) {
  Simulation world(grid(20, 20, 0.1));
  world.fails = [](const SimulatedProbe& probe) { return probe.target == "t1"; };
  world.run(1);
  std::set<std::string> pairs;
  for (std::size_t round = 0; round < world.mesh().plan().revisit_rounds; ++round) {
    world.run(1);
    for (const SimulatedProbe& probe : world.probes) pairs.insert(probe.source + probe.target);
  }
  EXPECT_EQ(pairs.size(), 400);
}

TEST(Rounds, SomePairsAreAlwaysProbedAndSomeNever) {
  MeshConfig config = grid(20, 20, 0.1);
  config.targets[7].endpoint.labels = {{std::string("tier"), "gold"}};
  config.always = {
      {.source = {{"s1", "s2"}}, .target = {.labels = config.targets[7].endpoint.labels}}};
  config.never = {{.source = {{"s1*"}}, .target = {{"t0"}}}};
  Simulation world(config);
  EXPECT_EQ(world.mesh().plan().pairs, 389);
  for (int round = 0; round < 30; ++round) {
    world.run(1);
    int always = 0;
    for (const SimulatedProbe& probe : world.probes) {
      EXPECT_FALSE(probe.source.starts_with("s1") && probe.target == "t0");
      if (probe.target == "t7" && (probe.source == "s1" || probe.source == "s2")) ++always;
    }
    EXPECT_EQ(always, 2);
  }
}

TEST(Rounds, ProbesAreSpreadOverTheRoundAndCappedPerTarget) {
  MeshConfig config = grid(200, 4, 0.1);
  config.max_per_target = 5;
  Simulation world(config);
  world.run(2);
  world.fails = [](const SimulatedProbe& probe) { return probe.target == "t0"; };
  world.run(1);
  std::set<int> fifths;
  for (const SimulatedProbe& probe : world.probes) {
    fifths.insert(static_cast<int>(5 * probe.time));
    const auto overlaps = [&](const SimulatedProbe& other) {
      const double after = (other.time - probe.time) * kRound;
      return other.target == probe.target && after >= 0 && after < config.probe.timeout - 1e-6;
    };
    EXPECT_LE(std::ranges::count_if(world.probes, overlaps), 5);
  }
  EXPECT_EQ(fifths.size(), 5);
}

TEST(Rounds, SlowProbesArePlannedInOneBatch) {
  MeshConfig config = grid(50, 50);
  EXPECT_GT(workable_plan(config).batches, 1);
  config.probe.timeout = 6;
  EXPECT_EQ(workable_plan(config).batches, 1);
}

TEST(Rounds, ASilentAgentsRowTurnsUnknownWithinTwoRounds) {
  for (const bool hangs : {false, true}) {
    Simulation world(grid(20, 20));
    world.run(3);
    (hangs ? world.hung : world.dead).insert("s4");
    world.run(2);
    EXPECT_EQ(world.mesh().summary().sources[4][Cell::kUnknown], 20);
    EXPECT_EQ(world.mesh().summary().pairs[Cell::kUnknown], 20);
    world.run(5);
    EXPECT_THAT(world.open(), testing::ElementsAre("confirmed silent s4"));
    world.hung = world.dead = {};
    world.run(2);
    EXPECT_EQ(world.mesh().summary().pairs[Cell::kUnknown], 0);
    EXPECT_THAT(world.open(), testing::IsEmpty());
  }
}

TEST(Rounds, AnIntermittentSourceGetsWorkWhenItCallsAndIsSilentOnlyAfterItsAbsence) {
  MeshConfig config = grid(10, 40);
  config.sources[0].absence = 20 * kRound;
  Simulation world(config);
  world.dead = {"s0"};
  world.run(15);
  EXPECT_THAT(world.open(), testing::IsEmpty());
  world.dead = {};
  world.run(1);
  EXPECT_EQ(count_from(world, "s0"), 10);
  world.dead = {"s0"};
  world.run(22);
  EXPECT_THAT(world.pages(), testing::ElementsAre("silent s0"));
}

TEST(Rounds, ALateResultOrNoObservationNeverEntersTheModel) {
  Simulation world(grid(2, 2));
  world.run(3);
  Mesh& mesh = world.mesh();
  const auto report = [&](Reason reason, double age) {
    return mesh.report(0, {"m", "t0", {reason}, age}, world.now);
  };
  EXPECT_EQ(report(Reason::kNone, 0), Mesh::Receipt::kPresent);
  EXPECT_EQ(report(Reason::kRefused, 3 * kRound), Mesh::Receipt::kLate);
  EXPECT_EQ(report(Reason::kRefused, 1), Mesh::Receipt::kLate);  // a newer one has come
  EXPECT_EQ(report(Reason::kLocal, 0), Mesh::Receipt::kNoObservation);
  EXPECT_EQ(mesh.estimator().read({0, 0}), 0);
}

TEST(Rounds, AStalledServerCountsALateRoundAndBlamesNoAgent) {
  Simulation world(grid(5, 5));
  world.run(3);
  world.pass(20 * kRound);
  world.run(3);
  EXPECT_EQ(world.mesh().totals().late_rounds, 1);
  EXPECT_THAT(world.pages(), testing::IsEmpty());
}

TEST(Rounds, PairsThatWereNeverProbedAreCounted) {
  Simulation world(grid(20, 20, 0.1));
  std::set<std::pair<std::string, std::string>> probed;
  for (int round = 0; round < 30; ++round) {
    world.run(1);
    for (const SimulatedProbe& probe : world.probes) probed.emplace(probe.source, probe.target);
    EXPECT_EQ(world.mesh().summary().never_probed, 400 - probed.size());
  }
  EXPECT_EQ(probed.size(), 400);
}

}  // namespace
}  // namespace sonde::monitor
