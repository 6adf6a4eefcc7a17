// The default estimator against planted truth, and its parts against brute force.

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <set>

#include "base/random.hpp"
#include "mesh/causes/layer.hpp"
#include "mesh/causes/pair_memory.hpp"
#include "sonde/complete.hpp"
#include "sonde/mesh_simulator.hpp"
#include "sonde/replay.hpp"
#include "support/files.hpp"
#include "support/instruction_sets.hpp"

namespace sonde {
namespace {

using testing::ElementsAre;
using testing::Field;
using World = std::function<std::optional<Result>(Pair)>;

ReplaySummary run(const Trace& trace, const char* method, std::size_t warmup = 0) {
  return replay(trace, {{.method = method}, {}, warmup});
}

Trace without_labels(Trace trace) {
  for (auto* side : {&trace.endpoints.sources, &trace.endpoints.targets}) {
    for (Endpoint& endpoint : *side) endpoint.labels.clear();
  }
  return trace;
}

Trace without_values(Trace trace) {
  for (TraceRound& round : trace.rounds) round.values.clear();
  return trace;
}

/// Plays rounds at a tenth of the pairs, and returns how many probes were answered.
std::size_t play(Estimator& estimator, int rounds, const World& world) {
  const PairSet offer = PairSet::between(estimator.endpoints());
  std::size_t answered = 0;
  for (int round = 0; round < rounds; ++round) {
    estimator.begin_round(offer, offer.size() / 10);
    for (auto batch = estimator.ask(); !batch.empty(); batch = estimator.ask()) {
      std::vector<Result> results;
      for (const Pair pair : batch) {
        if (const auto result = world(pair)) results.push_back(*result);
      }
      estimator.tell(results);
      answered += results.size();
    }
    estimator.end_round();
  }
  return answered;
}

World failing_where(const std::function<bool(Pair)>& fails) {
  return [fails](Pair pair) { return Result{pair, fails(pair)}; };
}

/// 48 sources and 48 targets in six sites, healthy for ten rounds.
std::unique_ptr<Estimator> settled_estimator(bool has_labels) {
  const Trace labelled = simulate_trace({.sources = 48, .targets = 48}, 0);
  auto estimator = make_estimator();
  estimator->set_endpoints((has_labels ? labelled : without_labels(labelled)).endpoints);
  play(*estimator, 10, failing_where([](Pair /*pair*/) { return false; }));
  return estimator;
}

std::vector<std::string> subjects(Estimator& estimator) {
  std::vector<std::string> names;
  for (const Fault& fault : estimator.diagnosis()->faults(0.5F)) names.push_back(fault.subject);
  return names;
}

TEST(Causes, MakesAFractionOfTheSweepsErrorsAndIsCalibrated) {
  const Trace trace = without_labels(simulate_trace({.seed = 11}, 60));
  const ReplaySummary causes = run(trace, "causes");
  EXPECT_LT(4 * causes.pooled.wrong(), run(trace, "sweep").pooled.wrong());
  EXPECT_LT(causes.calibration->error(), 0.025);
  EXPECT_GT(causes.calibration->failed_when_sure(), 0.9);
  EXPECT_LE(causes.longest_unprobed, 30);
}

TEST(Causes, TheAuditTellsTheErrorRateWithoutTheTruth) {
  const ReplaySummary causes = run(simulate_trace({.seed = 12, .transient = 0.05}, 150), "causes");
  const Audit& audit = *causes.audit;
  const double truth = static_cast<double>(causes.unprobed.wrong()) / causes.unprobed.total();
  EXPECT_NEAR(audit.probes, 0.045 * causes.probes, 0.005 * causes.probes);
  EXPECT_NEAR(static_cast<double>(audit.wrong) / audit.probes, truth,
              3 * std::sqrt(truth / audit.probes));
  EXPECT_GT(audit.wrong_if_repeated, 2 * audit.wrong);
}

TEST(Causes, GainsFromLabels) {
  const Trace trace =
      without_values(simulate_trace({.sites = 10, .seed = 13, .site_links = 0.06}, 50));
  EXPECT_LT(run(trace, "causes").pooled.wrong(),
            0.8 * run(without_labels(trace), "causes").pooled.wrong());
}

TEST(Causes, GainsFromValuesAndFromSymmetry) {
  // Hosts on a line, whose latency is their distance; the far pairs are too slow.
  constexpr std::uint32_t kHosts = 80;
  Random random(3);
  Trace trace;
  std::vector<double> places;
  for (std::uint32_t host = 0; host < kHosts; ++host) {
    trace.endpoints.sources.push_back({std::to_string(host)});
    places.push_back(random.uniform(0, 200));
  }
  trace.endpoints.targets = trace.endpoints.sources;
  TraceRound round{0, PairSet::between(trace.endpoints), {}, {}};
  round.pairs.for_each([&](Pair pair, std::size_t /*index*/) {
    round.values.push_back(std::abs(places[pair.source] - places[pair.target]) + 5);
    round.failed.push_back(round.values.back() > 100);
  });
  trace.rounds.assign(8, round);
  const double wrong = run(trace, "causes").pooled.wrong();
  EXPECT_LT(wrong, 0.8 * run(without_values(trace), "causes").pooled.wrong());
  for (Endpoint& target : trace.endpoints.targets) target.name += "'";
  EXPECT_LT(wrong, 0.8 * run(trace, "causes").pooled.wrong());
}

TEST(Causes, NamesADeadTargetAndExplainsItsPairs) {
  const auto estimator = settled_estimator(true);
  EXPECT_THAT(subjects(*estimator), testing::IsEmpty());
  play(*estimator, 1, failing_where([](Pair pair) { return pair.target == 7; }));
  EXPECT_THAT(subjects(*estimator), ElementsAre("t07"));

  std::size_t inferred = 0;
  for (std::uint32_t source = 0; source < 48; ++source) {
    const Explanation why = estimator->diagnosis()->explain({source, 7});
    EXPECT_GT(why.probability, 0.5);
    EXPECT_EQ(why.causes.front().subject, "t07");
    EXPECT_THAT(why.probes, testing::Contains(Field(&Result::failed, true)));
    EXPECT_EQ(why.age == 0, why.last_result && why.last_result->failed);
    inferred += why.age == 0 ? 0 : 1;
  }
  EXPECT_GT(inferred, 24);
}

TEST(Causes, BlamesASiteALinkOrTheMeshInPlaceOfTheirMembers) {
  const auto blamed = [](const std::function<bool(Pair)>& fails) {
    const auto estimator = settled_estimator(true);
    play(*estimator, 2, failing_where(fails));
    return subjects(*estimator);
  };
  EXPECT_THAT(blamed([](Pair pair) { return pair.target % 6 == 2; }), ElementsAre("site=site2"));
  EXPECT_THAT(blamed([](Pair pair) { return pair.source % 6 == 1 && pair.target % 6 == 4; }),
              ElementsAre("site=site1 -> site=site4"));
  EXPECT_THAT(blamed([](Pair /*pair*/) { return true; }), ElementsAre("mesh"));
}

TEST(Causes, FindsABlockWithoutLabels) {
  const auto estimator = settled_estimator(false);
  play(*estimator, 15,
       failing_where([](Pair pair) { return pair.source % 6 == 1 && pair.target % 6 == 4; }));
  const std::vector<Fault> faults = estimator->diagnosis()->faults(0.5F);
  ASSERT_THAT(faults, ElementsAre(Field(&Fault::kind, Fault::Kind::kGroup)));
  EXPECT_THAT(faults[0].sources, ElementsAre(1, 7, 13, 19, 25, 31, 37, 43));
  EXPECT_THAT(faults[0].targets, ElementsAre(4, 10, 16, 22, 28, 34, 40, 46));
}

TEST(Causes, RecoversFromAnAbruptShiftWithinAFewRounds) {
  const ReplaySummary causes =
      run(simulate_trace({.seed = 14, .dead = 0.1, .shifts = {30}}, 45), "causes");
  const auto wrong_between = [&](std::size_t begin, std::size_t end) {
    Confusion sum;
    for (std::size_t round = begin; round < end; ++round) sum += causes.rounds[round];
    return static_cast<double>(sum.wrong()) / sum.total();
  };
  EXPECT_LT(wrong_between(30, 31), 0.08);  // the sweep gets a third of them wrong
  EXPECT_LT(wrong_between(33, 45), 2 * wrong_between(15, 30));
}

TEST(Causes, NoPairWaitsLongerThanTheLimitInAnyNumberOfBatches) {
  const Trace trace =
      simulate_trace({.sources = 30, .targets = 30, .degraded = 0.2, .silent = 0}, 50);
  for (const std::size_t batches : {1, 0}) {
    for (const std::size_t max_age : {9, 14}) {
      const ReplayOptions options{{.batches = batches, .max_age = max_age}};
      const ReplaySummary summary = replay(trace, options);
      EXPECT_LE(summary.longest_unprobed, max_age);
      EXPECT_EQ(summary.probes, 50 * 90);
    }
  }
  EXPECT_THAT(test::refusal([&] { check_replay(trace, {{.max_age = 4}}); }),
              testing::HasSubstr("needs --budget 20%"));
}

TEST(Causes, MuteSourcesDoNotEatTheAllowance) {
  const auto estimator = settled_estimator(false);
  const World world = [](Pair pair) {
    return pair.source < 5 ? std::nullopt : std::optional(Result{pair});
  };
  play(*estimator, 40, world);
  EXPECT_GT(play(*estimator, 20, world), 0.85 * 20 * 230);
}

TEST(Causes, OddValuesNeverMakeAProbabilityThatIsNotOne) {
  const std::array values = {0.0F, -5.0F, 1e-40F, 1e-30F, 3e38F, INFINITY, NAN, 1.0F};
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    Trace trace = simulate_trace({.sources = 1 + 4 * static_cast<std::uint32_t>(seed % 4),
                                  .targets = 14,
                                  .seed = seed,
                                  .transient = seed % 3 / 2.0,
                                  .silent = 0},
                                 12);
    for (TraceRound& round : trace.rounds) {
      for (float& value : round.values)
        value = values[seed < 8 ? seed : random.below(values.size())];
    }
    const auto check = [&](const ReplayedRound& round) {
      for (const float belief : round.beliefs) ASSERT_TRUE(belief >= 0 && belief <= 1) << seed;
    };
    replay(trace, {{}, {.share = 0.3}, seed % 2, check});
  }
}

TEST(Causes, CompletesOneSampledRoundAndAdmitsWhatItCannotKnow) {
  Trace trace = without_labels(simulate_trace({.sources = 40, .targets = 40}, 0));
  Random random(4);
  TraceRound round;
  PairSet::between(trace.endpoints).for_each([&](Pair pair, std::size_t /*index*/) {
    if (pair.source == 39 || !random.chance(0.25)) return;
    round.pairs.add(pair);
    round.failed.push_back(pair.source == 3 || pair.target == 8);
  });
  trace.rounds = {round};
  Completion completion(trace, PairSet::between(trace.endpoints));
  completion.for_each([](const Estimate& estimate) {
    const bool is_down = estimate.pair.source == 3 || estimate.pair.target == 8;
    EXPECT_EQ(estimate.belief > 0.5F, is_down);
    EXPECT_EQ(std::isnan(estimate.belief), estimate.pair.source == 39 && !is_down);
  });
  const std::vector<Pair> next = completion.next_probes(20);
  EXPECT_EQ(std::set(next.begin(), next.end()).size(), 20);
  EXPECT_THAT(next, testing::Contains(Field(&Pair::source, 39)));
}

TEST(Causes, ATileEqualsItsPairsAndEveryInstructionSetAgrees) {
  const Trace trace = simulate_trace({.sources = 250, .targets = 260, .seed = 15}, 1);
  std::vector<float> first;
  test::on_every_instruction_set([&] {
    Completion completion(trace, trace.rounds[0].pairs);
    Estimator& estimator = completion.estimator();
    estimator.begin_round({}, 0);
    std::vector<float> tile(249 * 257);
    estimator.read_tile({1, 2}, 257, tile);
    if (first.empty()) first = tile;
    double difference = 0;
    for (std::uint32_t at = 0; at < tile.size(); at += 37) {
      ASSERT_EQ(tile[at], estimator.read({1 + at / 257, 2 + at % 257}));
      difference += std::abs(tile[at] - first[at]);
    }
    EXPECT_LT(difference * 37 / tile.size(), 0.01);
  });
}

TEST(CausesParts, ALayersBeliefIsBayesRule) {
  using mesh::causes::Layer;
  using mesh::causes::Partition;
  const auto pass_given = [](int successes, const std::vector<float>& others_pass) {
    Layer layer;
    layer.regroup(Partition::whole(1), Partition::whole(1));
    layer.advance();
    for (int count = 0; count < successes; ++count) layer.count_success({});
    std::vector<float> without(others_pass.size());
    layer.weigh(std::vector<Pair>(others_pass.size()), others_pass, without);
    return std::pair(layer.pass()[0], without);
  };
  Random random(5);
  for (int trial = 0; trial < 50; ++trial) {
    const int successes = static_cast<int>(random.below(6));
    std::vector<float> others(random.below(20));
    for (float& pass : others) pass = static_cast<float>(random.uniform(0.05, 0.99));
    // The chance of passing before one more probe is the mean, over its outcomes, of that after.
    const float before = pass_given(successes, others).first;
    const float if_worked = pass_given(successes + 1, others).first;
    others.push_back(0.9F);
    const auto [if_failed, without] = pass_given(successes, others);
    EXPECT_NEAR(before, 0.9 * before * if_worked + (1 - 0.9 * before) * if_failed, 1e-4);
    EXPECT_NEAR(without.back(), before, 1e-4);
  }
}

TEST(CausesParts, AgesStopBeforeTheirStampsWrap) {
  mesh::causes::PairMemory memory;
  memory.reset(1, 5);
  for (std::size_t round = 6; round < 40'000; ++round) {
    memory.cap_ages(round);
    ASSERT_GE(memory.age(0, round), std::min<std::size_t>(round - 5, 15'000));
  }
}

TEST(CausesOnRealData, BeatsTheSweepManyTimesOverOnRipeAtlasPings) {
  const std::string path = test::real_data("mesh/menog.csv.gz");
  if (path.empty()) GTEST_SKIP() << "no real data";
  const Trace trace = read_trace(path);
  EXPECT_LT(5 * run(trace, "causes", 20).pooled.wrong(), run(trace, "sweep", 20).pooled.wrong());
}

}  // namespace
}  // namespace sonde
