#include <gmock/gmock.h>

#include "monitor/simulation.hpp"

namespace sonde::monitor {
namespace {

using test::grid;
using test::kRound;
using test::SimulatedProbe;
using test::Simulation;
using testing::ElementsAre;
using testing::IsEmpty;

using Fails = std::function<bool(const SimulatedProbe&)>;

Fails target_down(const std::string& name) {
  return [name](const SimulatedProbe& probe) { return probe.target == name; };
}

int number_in(const std::string& name) { return std::stoi(name.substr(1)); }

/// Breaks a healthy mesh for a while and repairs it. All must then be resolved, once.
std::vector<std::string> pages_of(const MeshConfig& config, const Fails& fails,
                                  std::size_t rounds = 12) {
  Simulation world(config);
  world.run(5);
  world.fails = fails;
  world.run(rounds);
  EXPECT_THAT(world.resolved, IsEmpty());
  world.fails = target_down("");
  world.run(10);
  EXPECT_THAT(world.open(), IsEmpty());
  EXPECT_EQ(world.resolved.size(), world.confirmed.size());
  for (const Incident& incident : world.resolved) EXPECT_EQ(incident.resolution, "recovered");
  return world.pages();
}

TEST(Incidents, ADeadTargetIsOneIncidentInAMeshOfAnyShape) {
  for (const auto& [sources, targets] :
       {std::pair(1, 1), {1, 3}, {3, 1}, {2, 2}, {3, 5}, {1, 300}, {300, 2}, {50, 50}}) {
    EXPECT_THAT(pages_of(grid(sources, targets), target_down("t0")), ElementsAre("target t0"))
        << sources << "x" << targets;
  }
}

TEST(Incidents, ADeadTargetIsConfirmedWithinTwoRounds) {
  int quick = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Simulation world(grid(50, 50), seed);
    const double death = 10 + Random(seed).uniform();
    world.fails = [&](const SimulatedProbe& probe) {
      return probe.target == "t7" && probe.time >= death;
    };
    world.run(15);
    ASSERT_THAT(world.pages(), ElementsAre("target t7"));
    if (world.confirmed[0].confirmed_at <= test::kEpoch + (death + 2) * kRound) ++quick;
  }
  EXPECT_GE(quick, 19);
}

TEST(Incidents, ASourceThatFailsEverythingIsOneIncident) {
  for (const auto& [sources, targets] : {std::pair(2, 2), {3, 1}, {2, 30}, {50, 50}}) {
    EXPECT_THAT(pages_of(grid(sources, targets),
                         [](const SimulatedProbe& probe) { return probe.source == "s1"; }),
                ElementsAre("source s1"))
        << sources << "x" << targets;
  }
}

TEST(Incidents, ALastingPairFailureIsOneIncident) {
  for (const int size : {2, 5, 20}) {
    const auto fails = [](const SimulatedProbe& probe) {
      return probe.source == "s1" && probe.target == "t0";
    };
    EXPECT_THAT(pages_of(grid(size, size), fails, 25), ElementsAre("pair s1 -> t0")) << size;
  }
}

TEST(Incidents, APairThatAlternatesIsOneFlappingIncident) {
  for (const int size : {5, 20}) {
    Simulation world(grid(size, size));
    world.fails = [](const SimulatedProbe& probe) {
      return probe.source == "s1" && probe.target == "t0" && static_cast<int>(probe.time) % 2 == 0;
    };
    world.run(60);
    ASSERT_THAT(world.pages(), ElementsAre("pair s1 -> t0")) << size;
    EXPECT_THAT(world.resolved, IsEmpty());
    EXPECT_TRUE(world.mesh().incidents().at(0).flapping);
  }
}

TEST(Incidents, ATargetThatManySourcesCannotReachIsOneIncident) {
  const auto fails = [](const SimulatedProbe& probe) {
    return probe.target == "t0" && number_in(probe.source) < 8;
  };
  EXPECT_THAT(pages_of(grid(20, 5), fails), ElementsAre("target t0"));
}

TEST(Incidents, AGroupAbsorbsItsMembers) {
  MeshConfig config = grid(50, 50);
  for (std::size_t at = 0; at < 50; ++at)
    config.targets[at].endpoint.labels["rack"] = std::to_string(at / 10);
  const auto fails = [](const SimulatedProbe& probe) { return number_in(probe.target) / 10 == 2; };
  EXPECT_THAT(pages_of(config, fails), ElementsAre("group rack=2"));
}

TEST(Incidents, ARackThatOnlyItsOwnNodesReachIsAGroupAndNoStormOfPairs) {
  std::size_t pages = 0;
  for (const int size : {12, 24, 60}) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      MeshConfig config = grid(size + seed % 3, size, 0.4);
      for (int at = 0; at < size; ++at) {
        config.sources[at].endpoint.labels["rack"] = std::to_string(at / 3);
        config.targets[at].endpoint = config.sources[at].endpoint;
      }
      Simulation world(config, seed);
      Random random(seed);
      world.fails = [&](const SimulatedProbe& probe) {
        const int source = number_in(probe.source);  // those that are not nodes reach them all
        const bool crosses = source < size && (source < 3) != (number_in(probe.target) < 3);
        return random.chance(0.02) || (crosses && probe.time > 10.5 && probe.time < 25);
      };
      SCOPED_TRACE(fmt::format("{} nodes, seed {}", size, seed));
      world.run(36);
      // A node whose proof comes well before its neighbours' pages first, and is absorbed.
      EXPECT_THAT(world.pages(), testing::Contains("group rack=0").Times(1));
      EXPECT_THAT(world.pages(),
                  testing::Each(testing::MatchesRegex("group rack=0|(source|target) s[012]")));
      ASSERT_EQ(world.resolved.size(), world.confirmed.size());
      for (const Incident& incident : world.resolved) {
        EXPECT_EQ(incident.resolution, incident.kind == Kind::kGroup ? "recovered" : "absorbed");
      }
      pages += world.pages().size();
    }
  }
  EXPECT_LE(pages, 45);  // for 30 faults
}

TEST(Incidents, APairThatLostProbesJustBeforeItsRackFailedDoesNotPageAheadOfIt) {
  std::size_t pair_pages = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    MeshConfig config = grid(12, 12, 0.4);
    for (int at = 0; at < 12; ++at) {
      config.sources[at].endpoint.labels["rack"] = std::to_string(at / 3);
      config.targets[at].endpoint = config.sources[at].endpoint;
    }
    Simulation world(config, seed);
    Random random(seed);
    int losses = 0;
    double rack_fails_at = 1e9;
    world.fails = [&](const SimulatedProbe& probe) {
      const int source = number_in(probe.source);
      const int target = number_in(probe.target);
      if (source == 0 && target == 7 && probe.time > 60) {
        if (++losses == 3) rack_fails_at = std::ceil(probe.time);
        return true;
      }
      return random.chance(0.03) || ((source < 3) != (target < 3) && probe.time > rack_fails_at);
    };
    world.run(90);
    EXPECT_THAT(world.pages(), testing::Contains("group rack=0")) << seed;
    // Now and then the three losses are proof by themselves, before the rack has failed.
    pair_pages += std::ranges::count_if(world.confirmed, [&](const Incident& incident) {
      const double round = (incident.confirmed_at - test::kEpoch) / config.round;
      return incident.kind == Kind::kPair && round > rack_fails_at + 0.01;
    });
  }
  EXPECT_EQ(pair_pages, 0);
}

TEST(Incidents, NearlyEveryPairFailingIsOneIncident) {
  for (const int size : {3, 50}) {
    Random random(1);
    const auto fails = [&](const SimulatedProbe&) { return size < 10 || random.chance(0.97); };
    EXPECT_THAT(pages_of(grid(size, size), fails), ElementsAre("mesh m")) << size;
  }
}

TEST(Incidents, NearlyEveryPairFailingIsOneIncidentUnderATinyBudgetToo) {
  MeshConfig config = grid(200, 200);
  config.budget = Budget{.count = 100};
  EXPECT_THAT(pages_of(config, [](const SimulatedProbe& probe) { return probe.time > 5.7; }),
              ElementsAre("mesh m"));
}

TEST(Incidents, WhatOutlastsAMomentOfTotalFailureIsStillPaged) {
  for (const auto& [sources, targets] : {std::pair(1, 2), {1, 4}, {1, 5}, {4, 4}, {30, 30}}) {
    for (int dead = 1; dead < targets; dead += 1 + targets / 10) {
      Simulation world(grid(sources, targets));
      world.fails = [&](const SimulatedProbe& probe) {
        return probe.time >= 3 && (probe.time < 4 || number_in(probe.target) < dead);
      };
      world.run(12);
      EXPECT_THAT(world.pages(), testing::Not(IsEmpty()))
          << sources << "x" << targets << " " << dead;
    }
  }
}

TEST(Incidents, ADeadNodeThatIsAgentAndTargetIsOneIncident) {
  for (const int size : {2, 3, 30}) {
    MeshConfig config = grid(size, size);
    for (int at = 0; at < size; ++at) config.targets[at].endpoint = config.sources[at].endpoint;
    Simulation world(config);
    world.run(5);
    world.fails = target_down("s1");
    world.dead = {"s1"};
    world.run(15);
    EXPECT_THAT(world.open(), ElementsAre("confirmed target s1")) << size;
    world.fails = target_down("");
    world.dead = {};
    world.run(6);
    EXPECT_THAT(world.open(), IsEmpty());
    EXPECT_THAT(world.pages(), ElementsAre("target s1"));
  }
}

TEST(Incidents, WhenTheProbersDieDuringAnOutageItStaysOpenAndStale) {
  Simulation world(grid(20, 20));
  world.fails = target_down("t3");
  world.run(6);
  for (const Member& source : world.mesh().config().sources)
    world.dead.insert(source.endpoint.name);
  world.run(15);
  EXPECT_THAT(world.pages(), ElementsAre("target t3", "mesh silent sources"));
  EXPECT_THAT(world.resolved, IsEmpty());
  EXPECT_TRUE(world.mesh().incidents().at(0).stale);
}

TEST(Incidents, RollingEveryAgentPagesNobody) {
  Simulation world(grid(12, 12));
  world.run(3);
  for (int first = 0; first < 12; first += 4) {
    world.dead.clear();
    for (int at = first; at < first + 4; ++at) world.dead.insert(fmt::format("s{}", at));
    world.run(3);
  }
  world.dead.clear();
  world.run(6);
  EXPECT_THAT(world.pages(), IsEmpty());
  EXPECT_THAT(world.open(), IsEmpty());
}

TEST(Incidents, ReplacingAFifthOfTheNodesPagesNobodyAndKeepsTheOthersHistory) {
  MeshConfig config = grid(30, 30);
  Simulation world(config);
  world.fails = target_down("t20");
  world.run(10);
  const std::string id = world.confirmed.at(0).id;
  for (int at = 0; at < 6; ++at) {
    world.dead.insert(config.sources[at].endpoint.name);
    config.sources[at].endpoint.name = fmt::format("s{}", 100 + at);
    config.targets[at].endpoint.name = fmt::format("t{}", 100 + at);
  }
  std::ranges::reverse(config.targets);
  world.fails = [](const SimulatedProbe& probe) {
    return probe.target == "t20" || number_in(probe.target) < 6;
  };
  world.mesh().configure(config);
  world.run(1);
  EXPECT_GT(world.mesh().estimator().read(*world.mesh().roster().pair("s10", "t20")), 0.5);
  world.run(10);
  EXPECT_THAT(world.pages(), ElementsAre("target t20"));
  EXPECT_EQ(world.mesh().incidents().at(0).id, id);
}

TEST(Incidents, AFailingTargetThatIsRemovedClosesAsRemoved) {
  Simulation world(grid(5, 5));
  world.fails = target_down("t4");
  world.run(5);
  world.mesh().configure(grid(5, 4));
  world.run(2);
  ASSERT_EQ(world.resolved.size(), 1);
  EXPECT_EQ(world.resolved[0].resolution, "removed");
}

TEST(Incidents, ATargetThatLeavesOrRestsIsNotAccusedWhileItsRoundRunsOut) {
  MeshConfig rests = grid(20, 5);
  rests.targets[4].resting = true;
  for (const MeshConfig& next : {grid(20, 4), rests, grid(20, 5)}) {
    Simulation world(grid(20, 5));
    world.fails = [](const SimulatedProbe& probe) {
      return probe.target == "t4" && probe.time > 20.6 && probe.time < 22;
    };
    world.run(21);
    world.mesh().configure(next);  // just too late for the round that has begun
    world.run(4);
    EXPECT_EQ(world.pages().size(), next.targets == grid(20, 5).targets ? 1 : 0);
  }
}

TEST(Incidents, ARestingTargetStartsAfreshButItsSilentAgentIsAnIncident) {
  MeshConfig config = grid(5, 5);
  config.targets[4].resting = true;
  Simulation world(config);
  world.fails = target_down("t4");
  world.dead = {"s0"};
  world.run(8);
  world.mesh().configure(grid(5, 5));
  world.run(1);
  EXPECT_THAT(world.pages(), ElementsAre("silent s0"));
  EXPECT_EQ(world.mesh().evidence().records(kTargets)[4].run.failures, 0);
  world.run(4);
  EXPECT_THAT(world.pages(), ElementsAre("silent s0", "target t4"));
}

TEST(Incidents, ATargetThatAlternatesIsOneFlappingIncident) {
  for (const auto& [sources, targets] : {std::pair(1, 3), {3, 3}, {50, 50}}) {
    Simulation world(grid(sources, targets));
    world.run(5);
    world.fails = [](const SimulatedProbe& probe) {
      return probe.target == "t1" && static_cast<int>(probe.time) % 2 == 0;
    };
    world.run(50);
    ASSERT_THAT(world.pages(), ElementsAre("target t1")) << sources;
    EXPECT_THAT(world.resolved, IsEmpty());
    EXPECT_TRUE(world.mesh().incidents().at(0).flapping);
  }
}

TEST(Incidents, OneLoneFailureOrOneBadRoundPagesNobody) {
  for (const int size : {1, 3, 50}) {
    EXPECT_THAT(pages_of(grid(size, size), target_down("t0"), 1), IsEmpty()) << size;
    EXPECT_THAT(pages_of(
                    grid(size, size), [](const SimulatedProbe&) { return true; }, 1),
                IsEmpty())
        << size;
  }
}

TEST(Incidents, LossPagesNobodyWhetherRandomOrInBursts) {
  Random random(1);
  const Fails scattered = [&](const SimulatedProbe&) { return random.chance(0.01); };
  const Fails bursts = [](const SimulatedProbe& probe) {
    return Random(static_cast<int>(probe.time), number_in(probe.target)).chance(0.01);
  };
  for (const Fails& fails : {scattered, bursts}) {
    Simulation world(grid(50, 50));
    world.fails = fails;
    world.run(300);
    EXPECT_THAT(world.pages(), IsEmpty());
  }
}

TEST(Incidents, MoreProofIsNeededWhereMoreIsLost) {
  const auto rounds_to_confirm = [](double loss) {
    Random random(2);
    Simulation world(grid(1, 50));
    world.fails = [&](const SimulatedProbe& probe) {
      return random.chance(loss) || (probe.time > 30 && probe.target == "t0");
    };
    world.run(50);
    EXPECT_THAT(world.pages(), ElementsAre("target t0"));
    return (world.confirmed.at(0).confirmed_at - test::kEpoch) / kRound - 30;
  };
  EXPECT_GT(rounds_to_confirm(0.1), rounds_to_confirm(0) + 1.5);
}

TEST(Incidents, MaintenanceSuppressesUntilItEnds) {
  MeshConfig config = grid(5, 5);
  config.maintenance = {{test::kEpoch, test::kEpoch + 10.5 * kRound, {{"t2"}}}};
  Simulation world(config);
  world.fails = target_down("t2");
  world.run(10);
  EXPECT_THAT(world.pages(), IsEmpty());
  EXPECT_TRUE(world.mesh().incidents().at(0).suppressed);
  EXPECT_EQ(world.mesh().summary().pairs[Cell::kMaintenance], 5);
  world.run(2);
  EXPECT_THAT(world.pages(), ElementsAre("target t2"));
}

}  // namespace
}  // namespace sonde::monitor
