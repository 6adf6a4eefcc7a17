#include <gmock/gmock.h>

#include <filesystem>

#include "monitor/blocks.hpp"
#include "monitor/database.hpp"
#include "monitor/export.hpp"
#include "monitor/simulation.hpp"
#include "support/files.hpp"

namespace sonde::monitor {
namespace {

using test::grid;
using test::kRound;
using test::SimulatedProbe;
using test::Simulation;
using testing::ElementsAre;
using testing::HasSubstr;

std::string fresh_folder() {
  return test::scratch_path(testing::UnitTest::GetInstance()->current_test_info()->name());
}

std::vector<StoredRound> stored_rounds(Simulation& world) {
  world.whole().commit();
  world.whole().store().flush(30);
  std::vector<StoredRound> rounds;
  world.whole().history().read_rounds("m", 0, INT64_MAX, true,
                                      [&](const StoredRound& round) { rounds.push_back(round); });
  return rounds;
}

std::size_t stored_results(Simulation& world) {
  std::size_t count = 0;
  for (const StoredRound& round : stored_rounds(world)) count += round.samples.size();
  return count;
}

TEST(Blocks, KeepResultsInUnderEightBytesEach) {
  Random random(1);
  std::vector<Sample> samples;
  for (std::uint32_t at = 0; at < 1'000'000; at += 1 + random.below(19)) {
    samples.push_back(
        {{at / 1000, at % 1000},
         static_cast<float>(random.uniform(-5, 60)),
         random.chance(0.01) ? -1 : static_cast<float>(0.02 * std::exp(2 * random.normal())),
         static_cast<Reason>(random.chance(0.9) ? 0 : 2 + random.below(12)),
         random.chance(0.01)});
  }
  std::string block = pack_samples(samples);
  EXPECT_LE(block.size(), 8 * samples.size());
  const std::vector<Sample> back = unpack_samples(block);
  ASSERT_EQ(back.size(), samples.size());
  for (std::size_t at = 0; at < back.size(); ++at) {
    ASSERT_EQ(std::tie(back[at].pair, back[at].reason, back[at].late),
              std::tie(samples[at].pair, samples[at].reason, samples[at].late));
    ASSERT_NEAR(back[at].at, samples[at].at, 6e-4);
    ASSERT_NEAR(back[at].latency, samples[at].latency,
                0.0101 * std::abs(samples[at].latency) + 1e-7);
  }
  ++block[block.size() / 2];
  EXPECT_THROW(unpack_samples(block), std::runtime_error);
}

TEST(History, ShowsEachRoundAsItWasBelievedWithAGapForASilentAgent) {
  Simulation world(grid(20, 20), 0, fresh_folder());
  std::vector<Counts> believed;
  std::size_t results = 0;
  for (int round = 1; round <= 110; ++round) {
    world.dead = {round >= 20 && round < 30 ? "s3" : ""};
    world.fails = [&](const SimulatedProbe& probe) {
      return probe.target == fmt::format("t{}", round / 10);
    };
    if (round == 50) world.mesh().configure(grid(21, 19));
    world.run(1);
    believed.push_back(world.mesh().summary().pairs);
    results += world.probes.size();
  }
  const std::vector<StoredRound> rounds = stored_rounds(world);
  ASSERT_EQ(rounds.size(), 111);
  for (std::size_t at = 0; at < 110; ++at) {
    for (const Cell cell : {Cell::kOk, Cell::kFailed, Cell::kUnknown}) {
      ASSERT_EQ(std::ranges::count(rounds[at].cells, cell), believed[at][cell]) << at;
    }
  }
  EXPECT_EQ(rounds[25].cells[3 * 20], Cell::kUnknown);
  EXPECT_EQ(stored_results(world), results);
}

TEST(History, AnIncidentKeepsItsIdThroughACrashAndARecoveryMeanwhileResolvesOnce) {
  const MeshConfig config = grid(20, 20);
  Simulation world(config, 0, fresh_folder());
  world.fails = [](const SimulatedProbe& probe) { return probe.target == "t3"; };
  world.run(6);
  world.restart(config);
  world.run(3);
  ASSERT_THAT(world.open(), ElementsAre("confirmed target t3"));
  world.fails = [](const SimulatedProbe&) { return false; };
  world.pass(100 * kRound);
  for (int crash = 0; crash < 2; ++crash) {
    world.restart(config);
    world.run(6);
  }
  ASSERT_EQ(world.confirmed.size(), 1);
  ASSERT_EQ(world.resolved.size(), 1);
  EXPECT_EQ(world.resolved[0].id, world.confirmed[0].id);
}

TEST(History, TheEstimatorComesBackFromAGoodABadOrNoCheckpoint) {
  const MeshConfig config = grid(20, 20);
  const std::string folder = fresh_folder();
  Simulation world(config, 0, folder);
  world.fails = [](const SimulatedProbe& probe) { return probe.target == "t3"; };
  world.run(35);
  for (const double kept : {1.0, 0.5, 0.0}) {
    world.restart(config);  // waits for the checkpoint to be written
    int checkpoints = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (entry.path().extension() != ".checkpoint") continue;
      std::filesystem::resize_file(
          entry, static_cast<std::size_t>(kept * static_cast<double>(entry.file_size())));
      ++checkpoints;
    }
    EXPECT_EQ(checkpoints, 1);
    world.restart(config);
    EXPECT_GT(world.mesh().estimator().read({5, 3}), 0.5) << kept;
    EXPECT_LT(world.mesh().estimator().read({5, 4}), 0.5) << kept;
  }
}

TEST(History, AResultThatIsSentAgainCountsOnceEvenAcrossACrash) {
  const MeshConfig config = grid(1, 2);
  Simulation world(config, 0, fresh_folder());
  const probe::Report report{"m", "t0", {}, 0};
  const probe::Call first{"s0", "session", 1, 1, {report, report}};
  const probe::Posting posting{"s0", {report}, {"id-1"}};
  for (int attempt = 0; attempt < 3; ++attempt) {
    world.whole().take(first, world.now);
    EXPECT_EQ(world.whole().take(posting, world.now).repeated, attempt > 0);
    EXPECT_EQ(stored_results(world), 3);
    EXPECT_EQ(world.whole().answer(first, world.now).stored, 2);
    if (attempt == 1) world.restart(config);
  }
  // Results 3 and 4 were lost in a crash, so 5 must wait until they have been sent again.
  world.whole().take(probe::Call{"s0", "session", 3, 5, {report}}, world.now);
  EXPECT_EQ(world.whole().answer(first, world.now).received, 2);
  world.whole().take(probe::Call{"s0", "session", 3, 3, {report, report, report}}, world.now);
  EXPECT_EQ(world.whole().answer(first, world.now).stored, 2);
  EXPECT_EQ(stored_results(world), 6);
}

TEST(History, IsKeptByAgeButAClockThatJumpsDeletesNothing) {
  const std::string folder = fresh_folder();
  const Retention retention{.age = 100 * kRound};
  Simulation world(grid(2, 2), 0, folder, retention);
  const auto rounds_after_retention = [&] {
    stored_rounds(world);
    SQLite::Database database = open_database(folder, true);
    enforce_retention(database, folder, retention, world.now.wall);
    return stored_rounds(world).size();
  };
  world.run(50);
  world.now.wall += 1e8;
  world.run(10);
  world.now.wall -= 1e8;
  world.run(10);
  EXPECT_EQ(rounds_after_retention(), 71);
  EXPECT_EQ(world.whole().clock_steps(), 2);
  EXPECT_THAT(world.pages(), testing::IsEmpty());
  world.run(60);
  EXPECT_THAT(rounds_after_retention(), testing::AllOf(testing::Ge(100), testing::Le(115)));
}

TEST(History, IsKeptBySize) {
  const std::string folder = fresh_folder();
  const Retention retention{.bytes = 3.4e6};  // of which 3 MB are left for SQLite's log
  Simulation world(grid(20, 20, 1), 0, folder, retention);
  Random random(1);
  world.fails = [&](const SimulatedProbe&) { return random.chance(0.2); };
  world.run(500);
  const std::vector<StoredRound> rounds = stored_rounds(world);
  EXPECT_GT(rounds.front().round.number, 50);
  EXPECT_GT(rounds.size(), 10);
  EXPECT_LE(world.whole().store().health().disk_bytes, retention.bytes);
}

TEST(History, OneServerHasADirectoryAndANewerSchemaIsRefused) {
  const std::string folder = fresh_folder();
  {
    const Store store(folder, {});
    EXPECT_THAT([&] { Store(folder, {}); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("another server")));
  }
  open_database(folder, true).exec("PRAGMA user_version = 2");
  EXPECT_THAT(test::refusal([&] { Store(folder, {}); }), HasSubstr("newer Sonde"));
}

TEST(Availability, KeepsMeasuredInferredAndUnknownApartAndBlamesNoTargetForOthersFaults) {
  const MeshConfig config = grid(20, 20);
  const std::string folder = fresh_folder();
  Simulation world(config, 0, folder);
  const auto during = [](const SimulatedProbe& probe, double from) {
    return probe.time >= from && probe.time < from + 6;
  };
  world.fails = [&](const SimulatedProbe& probe) {
    return (probe.source == "s1" && during(probe, 5)) || during(probe, 20) ||
           (probe.target == "t0" && during(probe, 35));
  };
  world.run(50);
  world.pass(10 * kRound);
  world.restart(config);
  world.run(5);
  stored_rounds(world);
  EXPECT_THAT(world.pages(), ElementsAre("source s1", "mesh m", "target t0"));
  const std::vector<Availability> rows = availability({folder});
  ASSERT_EQ(rows.size(), 20);
  for (const Availability& row : rows) {
    const double down = row.measured_down + row.inferred_down;
    EXPECT_NEAR(down, row.target == "t0" ? 6 * kRound : 0, row.target == "t0" ? kRound : 0)
        << row.target;
    EXPECT_NEAR(down + row.measured_up + row.inferred_up + row.unknown + row.excused, 65 * kRound,
                1e-3);
    EXPECT_GE(row.unknown, 10 * kRound - 1e-3);
    EXPECT_GT(row.inferred_up, row.measured_up);
    EXPECT_GT(row.measured_up, 0);
  }
}

}  // namespace
}  // namespace sonde::monitor
