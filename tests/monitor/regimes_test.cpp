#include <gmock/gmock.h>

#include "monitor/latency_world.hpp"
#include "support/files.hpp"

namespace sonde::monitor {
namespace {

using test::grid;
using test::round_at;
using test::SimulatedProbe;
using test::Simulation;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Picks = std::function<bool(const SimulatedProbe&)>;

/// Doubles the latency of the probes that it picks, from round 60 until `end`.
void slow_down(Simulation& world, Picks picks, double end = 1e9) {
  test::set_latencies(world, 1, 0.15, [picks = std::move(picks), end](const SimulatedProbe& probe) {
    return probe.time >= 60 && probe.time < end && picks(probe) ? 2 : 1;
  });
}

bool is_to_t3(const SimulatedProbe& probe) { return probe.target == "t3"; }
bool is_none(const SimulatedProbe& /*probe*/) { return false; }

/// The quiet news, as "t3" for a confirmation and "t3 recovered" for an end.
std::vector<std::string> news(const Simulation& world) {
  std::vector<std::string> all;
  all.reserve(world.quiet.size());
  for (const Incident& incident : world.quiet)
    all.push_back(incident.subject +
                  (incident.resolution.empty() ? "" : " " + incident.resolution));
  return all;
}

TEST(Regimes, ASlowTargetIsFoundSoonPagesNobodyAndRecovers) {
  for (const MeshConfig& config : {grid(1, 5), grid(3, 8), grid(30, 30, 0.1)}) {
    Simulation world(config);
    slow_down(world, is_to_t3, 120);
    world.run(300);
    ASSERT_THAT(news(world), ElementsAre("t3", "t3 recovered"));
    EXPECT_THAT(world.pages(), IsEmpty());
    const Incident& incident = world.quiet[1];
    EXPECT_EQ(incident.id, world.quiet[0].id);
    EXPECT_NEAR(round_at(incident.since), 60, 3);
    EXPECT_LT(round_at(incident.confirmed_at), 90);
    EXPECT_NEAR(round_at(incident.resolved_at), 133, 8);
    EXPECT_THAT(incident.summary, HasSubstr("latency of t3 rose from"));
    const Regime& regime = incident.regime.value();
    EXPECT_NEAR(regime.after / regime.before, 2, 0.25);
    EXPECT_LT(round_at(regime.times.front()), 25);
    EXPECT_EQ(regime.times.size(), regime.values.size());
  }
}

TEST(Regimes, ALastingShiftBecomesTheNewNormal) {
  Simulation world(grid(10, 10, 0.5));
  slow_down(world, is_to_t3, 300);
  world.run(350);
  ASSERT_THAT(news(world), ElementsAre("t3", "t3 settled", "t3"));
  EXPECT_THAT(world.quiet[2].summary, HasSubstr("fell"));
}

TEST(Regimes, AChangingMixOfNearAndFarSourcesIsNoChange) {
  // Sources s0 to s4 are near every target, and s5 to s9 fifty times as far. They take turns.
  MeshConfig config = grid(10, 10, 0.2);
  for (Member& source : config.sources) source.absence = 1e6;
  Simulation world(config);
  Random random(2);
  world.latency = [&](const SimulatedProbe& probe) {
    return (probe.source < "s5" ? 0.004 : 0.2) * test::jitter(random, 0.15);
  };
  for (int turn = 0; turn < 8; ++turn) {
    world.dead = turn % 2 == 0 ? std::set<std::string>{"s0", "s1", "s2", "s3", "s4"}
                               : std::set<std::string>{"s5", "s6", "s7", "s8", "s9"};
    world.run(70);
  }
  EXPECT_GT(world.mesh().totals().ok, 5000);
  EXPECT_THAT(news(world), IsEmpty());
}

TEST(Regimes, ASteadyMeshHasNone) {
  Simulation world(grid(12, 12, 0.2));
  slow_down(world, is_none);
  Random random(3);
  world.fails = [&](const SimulatedProbe&) { return random.chance(0.01); };
  world.run(3000);
  EXPECT_THAT(news(world), IsEmpty());
}

TEST(Regimes, WhatShiftsTogetherIsOneIncident) {
  const std::vector<std::pair<std::string, Picks>> cases = {
      {"source s1", [](const SimulatedProbe& probe) { return probe.source == "s1"; }},
      {"most targets", [](const SimulatedProbe&) { return true; }},
      {"site=lyon", [](const SimulatedProbe& probe) { return probe.target.size() == 2; }}};
  for (MeshConfig config : {grid(2, 40), grid(20, 40, 0.15)}) {
    for (Member& target : config.targets)
      target.endpoint.labels["site"] = target.endpoint.name.size() == 2 ? "lyon" : "paris";
    for (const auto& [subject, picks] : cases) {
      Simulation world(config);
      slow_down(world, picks, 120);
      world.run(200);
      EXPECT_THAT(news(world), ElementsAre(subject, subject + " recovered"));
    }
  }
}

TEST(Regimes, LossThatRisesIsOneOfTheMesh) {
  MeshConfig config = grid(30, 30, 0.2);
  config.regimes = RegimeMode::kAlert;
  Simulation world(config);
  Random random(4);
  world.fails = [&](const SimulatedProbe& probe) {
    return random.chance(probe.time >= 60 && probe.time < 120 ? 0.04 : 0.005);
  };
  world.run(300);
  ASSERT_THAT(world.pages(), ElementsAre("regime m"));
  ASSERT_EQ(world.resolved.size(), 1);
  EXPECT_EQ(world.resolved[0].resolution, "recovered");
  EXPECT_NEAR(world.resolved[0].regime.value().after, 0.04, 0.01);
}

TEST(Regimes, AnOutageOrMaintenanceIsNotToldTwice) {
  MeshConfig config = grid(6, 6);
  config.maintenance = {{test::kEpoch + 1500, test::kEpoch + 2000, {.names = {"t3"}}}};
  Simulation world(config);
  world.fails = [](const SimulatedProbe& probe) {
    return (probe.target == "t1" && probe.time >= 60 && probe.time < 120) ||
           (probe.target == "t3" && probe.source < "s2" && probe.time >= 151 && probe.time < 198);
  };
  test::set_latencies(world, 1, 0.15, [](const SimulatedProbe& probe) {
    return probe.target == "t3" && probe.time >= 151 && probe.time < 198 ? 5 : 1;
  });
  world.run(260);
  EXPECT_THAT(world.pages(), ElementsAre("target t1"));
  EXPECT_THAT(news(world), IsEmpty());
}

TEST(Regimes, ItFollowsEndpointsByNameAndCanBeTurnedOff) {
  MeshConfig config = grid(3, 8);
  Simulation world(config);
  slow_down(world, [](const SimulatedProbe& probe) { return probe.target > "t5"; });
  world.run(55);
  config.targets.erase(config.targets.begin());
  std::ranges::reverse(config.sources);
  world.mesh().configure(config);
  world.run(35);
  ASSERT_EQ(world.quiet.size(), 1);
  EXPECT_THAT(world.quiet[0].summary, HasSubstr("latency of 2 targets rose"));
  config.regimes = RegimeMode::kOff;
  world.mesh().configure(config);
  world.run(60);
  ASSERT_EQ(world.quiet.size(), 2);
  EXPECT_EQ(world.quiet[1].resolution, "removed");
}

TEST(Regimes, RestartsLoseNothingAndRepeatNothing) {
  const MeshConfig config = grid(3, 8);
  Simulation world(config, 0, test::scratch_path("regimes"));
  slow_down(world, is_to_t3, 120);
  world.fails = [](const SimulatedProbe& probe) {
    return probe.target == "t1" && probe.time >= 100 && probe.time < 150;
  };
  const auto restart_after = [&](std::size_t rounds) {
    world.run(rounds);
    world.whole().commit();
    world.whole().store().flush(30);
    world.restart(config);
    std::vector<Incident> regimes = world.whole().incidents();
    std::erase_if(regimes, [](const Incident& one) { return one.kind != Kind::kRegime; });
    return regimes;
  };
  EXPECT_THAT(restart_after(64), IsEmpty());  // the shift has begun, and is not yet known
  const std::vector<Incident> open = restart_after(30);
  ASSERT_EQ(open.size(), 1);
  EXPECT_NEAR(round_at(open[0].since), 60, 3);
  EXPECT_GT(open[0].regime.value().values.size(), 50);
  restart_after(45);
  restart_after(15);
  const std::vector<Incident> all = restart_after(60);
  ASSERT_EQ(all.size(), 1);
  EXPECT_EQ(all[0].id, open[0].id);
  EXPECT_EQ(all[0].resolution, "recovered");
  EXPECT_THAT(world.pages(), ElementsAre("target t1"));
}

}  // namespace
}  // namespace sonde::monitor
