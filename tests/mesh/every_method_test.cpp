// What must hold for every method in the table.

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <set>
#include <sstream>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "mesh/driving.hpp"
#include "sonde/error.hpp"
#include "sonde/mesh_simulator.hpp"
#include "sonde/replay.hpp"

namespace sonde {
namespace {

/// All that a replay lets out. Beliefs are kept as bits, so that NaN equals NaN.
struct Output {
  std::vector<std::vector<bool>> probed;
  std::vector<std::uint32_t> beliefs;

  bool operator==(const Output&) const = default;
};

class EveryMethod : public testing::TestWithParam<std::string> {
 protected:
  static Trace small_trace(std::uint64_t seed, std::size_t rounds = 12) {
    return simulate_trace({.sources = 17, .targets = 21, .seed = seed, .dead = 0.1, .silent = 0.1},
                          rounds);
  }

  static EstimatorOptions options() { return {.method = GetParam(), .seed = 5}; }

  static Output run(const Trace& trace, Budget budget, std::size_t warmup) {
    Output output;
    const auto keep = [&](const ReplayedRound& round) {
      output.probed.push_back(round.probed);
      for (const float belief : round.beliefs) {
        output.beliefs.push_back(std::bit_cast<std::uint32_t>(belief));
      }
    };
    replay(trace, {options(), budget, warmup, keep});
    return output;
  }

  /// Plays one round at a fifth of the offer, and returns the beliefs about it as bits.
  static std::vector<std::uint32_t> play(Estimator& estimator, const TraceRound& round) {
    estimator.begin_round(round.pairs, round.pairs.size() / 5);
    for (auto batch = estimator.ask(); !batch.empty(); batch = estimator.ask()) {
      std::vector<Result> results;
      results.reserve(batch.size());
      for (const Pair pair : batch)
        results.push_back(round.result(pair, *round.pairs.index_of(pair)));
      estimator.tell(results);
    }
    std::vector<std::uint32_t> beliefs;
    round.pairs.for_each([&](Pair pair, std::size_t /*index*/) {
      beliefs.push_back(std::bit_cast<std::uint32_t>(estimator.read(pair)));
    });
    estimator.end_round();
    return beliefs;
  }

  static std::unique_ptr<Estimator> start(const Endpoints& endpoints) {
    auto estimator = make_estimator(options());
    estimator->set_endpoints(endpoints);
    return estimator;
  }
};

TEST_P(EveryMethod, LearnsNothingFromResultsItDidNotProbe) {
  for (const std::size_t warmup : {0, 3}) {
    Trace trace = small_trace(warmup);
    const Output before = run(trace, {.share = 0.15}, warmup);
    Random random(1);
    for (std::size_t round = warmup; round < trace.rounds.size(); ++round) {
      TraceRound& truth = trace.rounds[round];
      for (std::size_t index = 0; index < truth.pairs.size(); ++index) {
        if (before.probed[round - warmup][index]) continue;
        truth.failed[index].flip();
        truth.values[index] = static_cast<float>(random.uniform(0, 1000));
      }
    }
    EXPECT_TRUE(run(trace, {.share = 0.15}, warmup) == before) << "warm-up " << warmup;
  }
}

TEST_P(EveryMethod, KeepsToItsAllowanceAndBelievesWhatItMeasured) {
  const Trace trace = small_trace(2, 6);
  for (const Budget budget : {Budget{.count = 1}, {.count = 7}, {.share = 0.1}, {.share = 1}}) {
    const auto check = [&](const ReplayedRound& round) {
      const auto probes = std::count(round.probed.begin(), round.probed.end(), true);
      EXPECT_LE(probes, budget.allowance(round.probed.size()));
      EXPECT_GE(probes, 1);
      for (std::size_t index = 0; index < round.probed.size(); ++index) {
        const float belief = round.beliefs[index];
        ASSERT_FALSE(belief < 0 || belief > 1);
        ASSERT_TRUE(!round.probed[index] || belief == (round.truth.failed[index] ? 1 : 0));
      }
    };
    replay(trace, {options(), budget, 0, check});
  }
}

TEST_P(EveryMethod, GivesTheSameOutputOnOneThread) {
  const Trace trace = simulate_trace({.sources = 70, .targets = 90, .seed = 3}, 3);
  const Output threaded = run(trace, {}, 0);
  limit_threads(1);
  const Output alone = run(trace, {}, 0);
  limit_threads(0);
  EXPECT_TRUE(alone == threaded);
}

TEST_P(EveryMethod, CarriesOnFromACheckpointAsIfNothingHadHappened) {
  const Trace trace = small_trace(4);
  const auto steady = start(trace.endpoints);
  auto restored = start(trace.endpoints);
  for (const TraceRound& round : trace.rounds) {
    std::stringstream checkpoint;
    restored->save(checkpoint);
    restored = restore_estimator(checkpoint, options());
    restored->set_endpoints(trace.endpoints);
    ASSERT_EQ(play(*restored, round), play(*steady, round));
  }
}

TEST_P(EveryMethod, RefusesADamagedCheckpoint) {
  const Trace trace = small_trace(5, 2);
  const auto estimator = start(trace.endpoints);
  for (const TraceRound& round : trace.rounds) play(*estimator, round);
  std::stringstream saved;
  estimator->save(saved);
  Random random(2);
  for (int trial = 0; trial < 40; ++trial) {
    std::string bytes = saved.str();
    const std::size_t at = random.below(bytes.size());
    trial % 2 == 0 ? bytes.resize(at) : void(bytes[at] ^= 0x10);
    std::istringstream damaged(bytes);
    EXPECT_THROW(restore_estimator(damaged, options()), InputError) << "byte " << at;
  }
}

TEST_P(EveryMethod, EndsARoundThatNobodyAnswersAndAsksNothingTwice) {
  const Trace trace = small_trace(6, 3);
  const auto estimator = start(trace.endpoints);
  play(*estimator, trace.rounds[0]);
  const PairSet& offer = trace.rounds[1].pairs;
  estimator->begin_round(offer, 60);
  const std::vector<Pair> chosen = {offer[3], offer[40], offer[3]};
  const std::vector<Pair> granted = estimator->reserve(chosen);
  EXPECT_THAT(granted, testing::ElementsAre(offer[3], offer[40]));
  std::set<Pair> asked(granted.begin(), granted.end());
  for (auto batch = estimator->ask(); !batch.empty(); batch = estimator->ask()) {
    for (const Pair pair : batch) {
      EXPECT_TRUE(offer.contains(pair));
      EXPECT_TRUE(asked.insert(pair).second);
    }
  }
  EXPECT_THAT(asked.size(), testing::AllOf(testing::Gt(2), testing::Le(60)));
  estimator->end_round();
  play(*estimator, trace.rounds[2]);
}

TEST_P(EveryMethod, TakesResultsThatNobodyAskedForAndTheLastCounts) {
  const auto estimator = start(small_trace(7, 1).endpoints);
  PairSet offer;
  offer.add({0, 0}, 3);
  estimator->begin_round(offer, 0);
  const std::vector<Result> results = {{{9, 9}, false}, {{0, 1}, true}, {{9, 9}, true}};
  estimator->tell(results);
  EXPECT_EQ(estimator->read({9, 9}), 1);
  estimator->tell(std::vector<Result>{{{0, 1}, false}});
  EXPECT_THAT(estimator->ask(), testing::IsEmpty());
  estimator->end_round();
  EXPECT_EQ(estimator->read({0, 1}), 0);
  EXPECT_TRUE(estimator->has_evidence({9, 9}));
}

TEST_P(EveryMethod, HistoryFollowsNamesWhenEndpointsJoinAndLeave) {
  Endpoints endpoints = small_trace(8, 1).endpoints;
  const auto estimator = start(endpoints);
  const auto run_round = [&](std::size_t allowance) {
    estimator->begin_round(PairSet::between(endpoints), allowance);
    const auto outcome = [&](Pair pair) {
      return Result{pair, endpoints.targets[pair.target].name == "t04"};
    };
    std::vector<Result> results;
    if (allowance == 0) {
      PairSet::between(endpoints).for_each(
          [&](Pair pair, auto) { results.push_back(outcome(pair)); });
      estimator->tell(results);
    }
    for (auto batch = estimator->ask(); !batch.empty(); batch = estimator->ask()) {
      results.clear();
      for (const Pair pair : batch) results.push_back(outcome(pair));
      estimator->tell(results);
    }
    estimator->end_round();
  };
  for (int round = 0; round < 5; ++round) run_round(0);

  std::ranges::reverse(endpoints.targets);  // t04 is now at 16
  endpoints.targets.back() = {"newcomer"};
  endpoints.sources.erase(endpoints.sources.begin());
  estimator->set_endpoints(endpoints);
  run_round(100);
  int flagged_there = 0;
  int flagged_where_it_was = 0;
  for (std::uint32_t source = 0; source < endpoints.sources.size(); ++source) {
    flagged_there += estimator->read({source, 16}) > 0.5F ? 1 : 0;
    flagged_where_it_was += estimator->read({source, 4}) > 0.5F ? 1 : 0;
  }
  EXPECT_GE(flagged_there, 12);
  EXPECT_EQ(flagged_where_it_was, 0);
}

INSTANTIATE_TEST_SUITE_P(, EveryMethod, testing::ValuesIn(method_names()),
                         [](const auto& method) { return method.param; });

}  // namespace
}  // namespace sonde
