// Each calculation against an independent one: a textbook form, brute force or R.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "series/ar_cost.hpp"
#include "series/autoregression.hpp"
#include "series/criteria.hpp"
#include "series/diagnostics.hpp"
#include "series/helpers.hpp"
#include "series/kernels.hpp"
#include "series/search.hpp"
#include "series/statistics.hpp"
#include "support/instruction_sets.hpp"

namespace sonde::series {
namespace {

using test::simulated;
using test::Values;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

/// Burg's recursion as textbooks give it, on forward and backward errors.
Values textbook_burg(const Values& centred, int order) {
  Values forward = centred;
  Values backward = centred;
  Values reflections;
  for (int step = 0; step < order; ++step) {
    forward.erase(forward.begin());
    backward.pop_back();
    const auto product = [](const Values& a, const Values& b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    const double k =
        2 * product(forward, backward) / (product(forward, forward) + product(backward, backward));
    for (std::size_t t = 0; t < forward.size(); ++t) {
      const double old = forward[t];
      forward[t] -= k * backward[t];
      backward[t] -= k * old;
    }
    reflections.push_back(k);
  }
  return reflections;
}

/// One segment's share of the slides' code length, at its best order.
double slides_nats(Values values, std::size_t whole) {
  remove_mean(values);
  const auto n = static_cast<double>(values.size());
  double best = kInfinity;
  for (int order = 0; order <= kMaxOrder && n >= kMinSpanOfOrder[order]; ++order) {
    double spread = variance(values);
    double log_determinant = 0;
    for (int j = 0; const double k : textbook_burg(values, order)) {
      spread *= 1 - k * k;
      log_determinant -= ++j * std::log(1 - k * k);
    }
    best =
        std::min(best, std::log(std::max(order, 1)) + (order + 2) * std::log(n) / 2 +
                           n / 2 * std::log(2 * std::numbers::pi * spread) + log_determinant / 2);
  }
  return best + std::log(whole);
}

/// The least of `nats` over every set of breaks that extends `breaks`.
double brute_force(Breaks& breaks, std::size_t size,
                   const std::function<double(const Breaks&)>& nats) {
  double best = nats(breaks);
  for (std::size_t at = (breaks.empty() ? 0 : breaks.back()) + kMinSpan; at + kMinSpan <= size;
       ++at) {
    breaks.push_back(at);
    best = std::min(best, brute_force(breaks, size, nats));
    breaks.pop_back();
  }
  return best;
}

/// Short regimes whose breaks are all marginal.
Values choppy(std::size_t size, std::uint64_t seed) {
  Random random(seed, 1);
  std::vector<Regime> regimes(size / kMinSpan);
  for (Regime& regime : regimes) {
    regime = {10 + random.below(5),
              {random.uniform(-0.9, 0.9)},
              2 * random.normal(),
              std::exp(random.normal() / 2)};
  }
  Values values = simulated(regimes, seed);
  values.resize(size);
  return values;
}

TEST(ArCost, RunsBurgsRecursionOnAnySpanWithOrWithoutALine) {
  const Values values = simulated({{300, {1.32, -0.81}, 2}, {300, {0.5}, -1}}, 1);
  test::on_every_instruction_set([&] {
    const ArCost cost(values, Code());
    Random random(2);
    for (int trial = 0; trial < 40; ++trial) {
      const std::size_t begin = trial < 2 ? 0 : random.below(550);
      const Span span{begin, trial < 2 ? 600 : begin + 50 + random.below(551 - begin)};
      const bool trend = trial % 2 == 1;
      Values part(values.begin() + span.begin, values.begin() + span.end);
      remove_mean(part);
      if (trend) remove_slope(part);
      EXPECT_THAT(cost.reflections(span, {0, kMaxOrder, trend}),
                  Pointwise(DoubleNear(1e-8), textbook_burg(part, kMaxOrder)));
    }
  });
}

TEST(Mdl, IsTheSlidesFormula) {
  const Values values = make_example("dyadic", 1024, 3).series.values;
  test::on_every_instruction_set([&] {
    const Segmentation result = segment({"x", values}, {.criterion = Criterion::kMdl});
    double expected = std::log(result.breaks.size());
    for (const Segment& part : result.segments) {
      expected += slides_nats({values.begin() + part.start, values.begin() + part.end}, 1024);
    }
    EXPECT_NEAR(result.code_length, expected, 1e-6);
  });
}

TEST(Mdl, ABreakSavesWhatTheCodeWouldGainWithoutIt) {
  const Values values = simulated({{60}, {60, {}, 3}}, 1);
  const Segmentation result = segment({"x", values}, {.criterion = Criterion::kMdl});
  ASSERT_EQ(result.breaks.size(), 1);
  EXPECT_NEAR(result.breaks[0].nats_saved, slides_nats(values, 120) - result.code_length, 1e-6);
}

TEST(ExactSearch, EqualsBruteForceOnTheSlidesFormula) {
  constexpr std::size_t kSize = 56;
  std::size_t most_breaks = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Values values = choppy(kSize, seed);
    std::map<Span, double> known;
    const auto nats = [&](const Breaks& breaks) {
      double total = std::log(std::max<std::size_t>(breaks.size(), 1));
      for (const Span span : spans_between(breaks, kSize)) {
        if (!known.contains(span)) {
          known[span] =
              slides_nats({values.begin() + span.begin, values.begin() + span.end}, kSize);
        }
        total += known[span];
      }
      return total;
    };
    Breaks none;
    const Segmentation result =
        segment({"x", values}, {.criterion = Criterion::kMdl, .search = Search::kExact});
    EXPECT_NEAR(result.code_length, brute_force(none, kSize, nats), 1e-6) << seed;
    most_breaks = std::max(most_breaks, result.breaks.size());
  }
  EXPECT_GE(most_breaks, 3);
}

TEST(ExactSearch, EqualsBruteForceWhereTheNumberOfBreaksDecides) {
  // Random costs about as large as the steps of the count's term, which is the hard case.
  constexpr std::size_t kSize = 64;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const auto evaluate = [seed](std::span<const Span> spans, std::span<Choice> choices) {
      std::ranges::transform(spans, choices.begin(), [&](Span span) {
        return Choice{Random(seed, span.begin * kSize + span.end).uniform(-1.2, 3)};
      });
    };
    const Objective objective{kSize, evaluate, [](std::size_t m) { return 3 * std::log1p(m); }};
    Breaks everywhere(kSize);
    std::iota(everywhere.begin(), everywhere.end(), 0);
    Breaks none;
    EXPECT_NEAR(objective.nats(best_partition(objective, everywhere)),
                brute_force(none, kSize, [&](const Breaks& some) { return objective.nats(some); }),
                1e-12);
  }
}

TEST(RunningMedian, EqualsSorting) {
  const Values values = simulated({{75}}, 4);
  test::on_every_instruction_set([&] {
    const Values medians = running_median(values);
    for (std::size_t t = 0; t < values.size(); ++t) {
      const std::size_t first = std::clamp<std::size_t>(t, 9, 65) - 9;
      EXPECT_EQ(medians[t], median(std::span(values).subspan(first, 19)));
    }
  });
}

TEST(Ranks, ShareTies) {
  EXPECT_THAT(ranks(Values{3, -1, 0.0, 3, -0.0, -2}), ElementsAre(5.5, 2, 3.5, 5.5, 3.5, 1));
}

TEST(Autoregression, AgreesWithR) {
  const Values reflections = {0.8, -0.6, 0.3, 0.5};
  const Values coefficients = coefficients_of(reflections);
  Values ours = reflections;
  ours.push_back(*smallest_root(coefficients));
  for (const double correlation : autocorrelations_of(reflections, 6)) ours.push_back(correlation);
  EXPECT_THAT(ours, Pointwise(DoubleNear(1e-8),
                              test::ask_r("cat(ARMAacf(x, lag.max = 4, pacf = TRUE), "
                                          "min(Mod(polyroot(c(1, -x)))), ARMAacf(x, lag.max = 6))",
                                          coefficients)));
  EXPECT_EQ(smallest_root({}), std::nullopt);
}

TEST(Diagnostics, LjungBoxAndPhillipsPerronAgreeWithR) {
  for (const Values& values : {simulated({{300, {0.96}}}, 5), simulated({{5000, {0.02}}}, 6)}) {
    const Values r = test::ask_r(
        "b <- Box.test(x, 12, 'Ljung-Box', 2); p <- PP.test(x); "
        "cat(b$statistic, b$p.value, p$statistic, p$p.value)",
        values);
    const TestResult box = *ljung_box(values, 12, 2);
    const TestResult root = *phillips_perron(values);
    EXPECT_NEAR(box.statistic, r[0], 1e-7);
    EXPECT_NEAR(box.p_value, r[1], 1e-9);
    EXPECT_NEAR(root.statistic, r[2], 1e-6);
    EXPECT_NEAR(root.p_value, r[3], 0.04);  // R interpolates a coarse table, and stops at 0.01
  }
}

TEST(Diagnostics, DufourRoyHasTheMomentsOfAllPermutations) {
  // With the right mean and variance, each lag adds exactly 1 to the statistic's mean.
  for (const std::size_t lags : {1, 2, 3}) {
    Values order = {1, 2, 3, 4, 5, 6, 7};
    Values statistics;
    do {
      statistics.push_back(dufour_roy(order, lags, 0)->statistic);
    } while (std::ranges::next_permutation(order).found);
    EXPECT_NEAR(mean(statistics), static_cast<double>(lags), 1e-10);
  }
}

TEST(Diagnostics, AreEmptyWhereTheyMeanNothing) {
  const Values constant(50, 3);
  EXPECT_FALSE(ljung_box(constant, 5, 0));
  EXPECT_FALSE(dufour_roy(constant, 5, 0));
  EXPECT_FALSE(phillips_perron(constant));
  EXPECT_FALSE(dufour_roy(simulated({{9}}, 1), 5, 0));
}

}  // namespace
}  // namespace sonde::series
