// Pair sets, layouts and the ledger, each against the plain container that it stands for.

#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <set>

#include "base/random.hpp"
#include "mesh/layout.hpp"
#include "mesh/ledger.hpp"

namespace sonde::mesh {
namespace {

constexpr std::uint32_t kSide = 12;

Pair random_pair(Random& random) {
  return {static_cast<std::uint32_t>(random.below(kSide)),
          static_cast<std::uint32_t>(random.below(kSide))};
}

std::vector<Pair> random_pairs(Random& random) {
  std::vector<Pair> pairs(random.below(150));
  for (Pair& pair : pairs) pair = random_pair(random);
  return pairs;
}

TEST(PairSet, NumbersItsPairsLikeASortedList) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const std::vector<Pair> pairs = random_pairs(random);
    const std::set<Pair> expected(pairs.begin(), pairs.end());
    const PairSet set = to_set(pairs);
    ASSERT_EQ(set.size(), expected.size());
    auto next = expected.begin();
    set.for_each([&](Pair pair, std::size_t index) {
      EXPECT_EQ(pair, *next++);
      EXPECT_EQ(set[index], pair);
      EXPECT_EQ(set.index_of(pair), index);
    });
    for (const Pair other : random_pairs(random)) {
      EXPECT_EQ(set.contains(other), expected.contains(other));
    }
  }
}

TEST(PairSet, AHostIsNotPairedWithItself) {
  const PairSet pairs = PairSet::between({{{"a"}, {"b"}}, {{"b"}, {"c"}, {"a"}}});
  EXPECT_EQ(pairs, to_set({{0, 0}, {0, 1}, {1, 1}, {1, 2}}));
}

TEST(Layout, StateFollowsItsPairThroughWideningAndRenumbering) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const PairSet before = to_set(random_pairs(random));
    std::vector<int> state(before.size());
    std::iota(state.begin(), state.end(), 0);

    std::vector<std::uint32_t> old_sources(kSide);
    std::iota(old_sources.begin(), old_sources.end(), 0);
    old_sources[random.below(kSide)] = kNone;
    std::vector<std::uint32_t> old_targets = old_sources;
    random.shuffle(old_sources);
    if (seed % 2 == 0) random.shuffle(old_targets);
    const PairSet kept = renumbered(before, old_sources, old_targets);
    const PairSet added = to_set(random_pairs(random));
    const PairSet after = widened(kept, added, kSide).value_or(kept);
    EXPECT_FALSE(widened(after, added, kSide));
    Move(before, after, old_sources, old_targets).pairs(state, -1);

    for (std::uint32_t at = 0; at < kSide * kSide; ++at) {
      const Pair pair{at / kSide, at % kSide};
      const auto old = before.index_of({old_sources[pair.source], old_targets[pair.target]});
      const auto slot = after.index_of(pair);
      ASSERT_TRUE(slot || (!old && !added.contains(pair)));
      ASSERT_TRUE(!slot || state[*slot] == (old ? static_cast<int>(*old) : -1));
    }
  }
}

TEST(Ledger, KeepsTheLastResultOfEachPairInAnyOrder) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Ledger ledger;
    ledger.reset(kSide);
    const PairSet asked = to_set(random_pairs(random));
    std::vector<Pair> batch;
    asked.for_each([&](Pair pair, std::size_t /*index*/) { batch.push_back(pair); });
    if (seed % 2 == 0) random.shuffle(batch);
    ledger.take(batch);

    std::map<Pair, float> expected;
    for (int telling = 0; telling < 3; ++telling) {
      std::vector<Pair> pairs = random_pairs(random);
      if (telling == 1) std::ranges::sort(pairs);
      std::vector<Result> results;
      results.reserve(pairs.size());
      for (const Pair pair : pairs)
        results.push_back({pair, false, expected[pair] = random.uniform()});
      ledger.record(results);
    }
    EXPECT_EQ(ledger.results().size(), expected.size());
    for (std::uint32_t at = 0; at < kSide * kSide; ++at) {
      const Pair pair{at / kSide, at % kSide};
      EXPECT_EQ(ledger.is_taken(pair), asked.contains(pair) || expected.contains(pair));
      const Result* result = ledger.result(pair);
      ASSERT_EQ(result != nullptr, expected.contains(pair));
      ASSERT_TRUE(result == nullptr || result->value == expected[pair]);
    }
  }
}

}  // namespace
}  // namespace sonde::mesh
