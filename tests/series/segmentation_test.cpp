#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "series/helpers.hpp"
#include "support/files.hpp"

namespace sonde::test {
namespace {

using series::make_example;
using series::Noise;
using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Ge;
using testing::IsEmpty;
using testing::Le;

auto near(std::size_t index, std::size_t margin) {
  return AllOf(Ge(index - margin), Le(index + margin));
}

/// In how many of `seeds` runs something holds.
int runs_where(int seeds, const std::function<bool(std::uint64_t seed)>& holds) {
  int count = 0;
  for (int seed = 0; seed < seeds; ++seed) count += holds(seed) ? 1 : 0;
  return count;
}

TEST(Segment, RecoversTheSlidesExample) {
  const Segmentation result = segment(make_example("dyadic", 4096, 1).series);
  ASSERT_EQ(result.segments.size(), 3);
  EXPECT_THAT(result.breaks[0].index, near(2048, 20));
  EXPECT_THAT(result.breaks[1].index, near(3072, 30));
  const std::vector<Values> truth = {{0.9}, {1.69, -0.81}, {1.32, -0.81}};
  for (std::size_t at = 0; at < truth.size(); ++at) {
    const Segment& found = result.segments[at];
    EXPECT_THAT(found.coefficients, testing::Pointwise(testing::DoubleNear(0.06), truth[at]));
    EXPECT_NEAR(found.variance, 1, 0.15);
    EXPECT_NEAR(*found.smallest_root, 1 / 0.9, 0.06);
    EXPECT_GT(*found.tests.ljung_box, 0.001);
    EXPECT_LT(*found.tests.phillips_perron, 0.01);
  }
}

TEST(Segment, FastMostlyReachesExactAndNeverBeatsIt) {
  for (const Criterion criterion : {Criterion::kRobust, Criterion::kMdl}) {
    const auto reaches = [&](std::uint64_t seed) {
      const Series series = make_example("dyadic", 400, seed).series;
      const double exact =
          segment(series, {.criterion = criterion, .search = Search::kExact}).code_length;
      const double fast =
          segment(series, {.criterion = criterion, .search = Search::kFast}).code_length;
      EXPECT_GE(fast, exact - 1e-6);
      return fast <= exact + 1e-6;
    };
    EXPECT_GE(runs_where(12, reaches), 10);
  }
}

TEST(Genetic, FindsAClearBreakAndNeverBeatsExact) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const Series series{"x", simulated({{120, {0.8}}, {80, {-0.5}, 5}, {60, {}, 5, 2}}, seed)};
    SegmentOptions options{.criterion = Criterion::kMdl, .search = Search::kGenetic, .seed = seed};
    const Segmentation genetic = segment(series, options);
    EXPECT_THAT(genetic.breaks, testing::Contains(testing::Field(&Break::index, near(120, 8))));
    options.search = Search::kExact;
    EXPECT_GE(genetic.code_length, segment(series, options).code_length - 1e-6);
  }
}

TEST(Nml, CountsShortSegmentsBetterThanMdl) {
  std::vector<series::Regime> regimes(10, {30});
  for (std::size_t at = 1; at < regimes.size(); at += 2) regimes[at].level = 10;
  const auto right = [&](Criterion criterion) {
    return runs_where(100, [&](std::uint64_t seed) {
      return breaks_of(simulated(regimes, seed), {.criterion = criterion, .search = Search::kFast})
                 .size() == 9;
    });
  };
  EXPECT_GT(right(Criterion::kNml), std::max(right(Criterion::kMdl), 70));
}

Values moving_average(Values values, double theta) {
  for (std::size_t t = values.size() - 1; t > 0; --t) values[t] += theta * values[t - 1];
  return values;
}

TEST(Arma, AgreesWithRsArima) {
  const Values values = moving_average(simulated({{1500, {1.1, -0.5}, 20, 3}}, 2), 0.8);
  const Segmentation result =
      segment({"x", values}, {.criterion = Criterion::kMdl, .model = Model::kArma});
  ASSERT_EQ(result.segments.size(), 1);
  const Segment& found = result.segments[0];
  const Values r = ask_r(
      "f <- arima(x, c(2, 0, 1), method = 'ML'); cat(f$coef[1:3], f$sigma2, f$loglik)", values);
  EXPECT_THAT(found.coefficients, ElementsAre(DoubleNear(r[0], 1e-3), DoubleNear(r[1], 1e-3)));
  EXPECT_THAT(found.moving_average, ElementsAre(DoubleNear(r[2], 1e-3)));
  EXPECT_NEAR(found.variance, r[3], 1e-2);
  EXPECT_NEAR(result.code_length, -r[4] - 750 + std::log(3) + 3.5 * std::log(1500), 0.1);
}

TEST(Arma, FindsABreakInTheMovingAverage) {
  Values values = moving_average(simulated({{700}}, 2), 0.9);
  std::ranges::copy(moving_average(simulated({{700}}, 3), -0.9), std::back_inserter(values));
  const Segmentation result = segment({"x", values}, {.model = Model::kArma});
  ASSERT_EQ(result.breaks.size(), 1);
  EXPECT_THAT(result.breaks[0].index, near(700, 5));
  EXPECT_THAT(result.segments[1].moving_average, ElementsAre(DoubleNear(-0.9, 0.06)));
}

TEST(Garch, AgreesWithRsTseriesAndMergesWhatMdlWouldBreak) {
  Random random(1);
  const Series series{"x", series::simulate_garch(6000, 0.3, 0.6, random)};
  EXPECT_GE(breaks_of(series, {.criterion = Criterion::kMdl}).size(), 3);
  const Segmentation result =
      segment(series, {.criterion = Criterion::kMdl, .model = Model::kGarch});
  ASSERT_EQ(result.segments.size(), 1);
  const Garch& found = *result.segments[0].garch;
  const Values r =
      ask_r("cat(tseries::garch(x - mean(x), c(1, 1), trace = FALSE)$coef)", series.values);
  EXPECT_NEAR(found.omega, r[0], 2e-3);
  EXPECT_THAT(found.alpha, ElementsAre(DoubleNear(r[1], 2e-3)));
  EXPECT_THAT(found.beta, ElementsAre(DoubleNear(r[2], 2e-3)));
}

TEST(Garch, KeepsARealChange) {
  Series series = make_example("garch", 3000, 2).series;
  for (double& value : std::span(series.values).last(1500)) value *= 4;
  EXPECT_THAT(breaks_of(series, {.model = Model::kGarch}), ElementsAre(near(1500, 15)));
}

TEST(Segment, FindsManyBreaksWhateverTheThreads) {
  const series::Planted planted = make_example("many", 60'000, 2);
  const Indices found = breaks_of(planted.series);
  EXPECT_NEAR(found.size(), planted.breaks.size(), 3);
  limit_threads(1);
  EXPECT_EQ(breaks_of(planted.series), found);
  limit_threads(0);
}

TEST(Robust, RarelyBreaksAStationarySeriesEvenWithHeavyTails) {
  for (const double phi : {0.7, 0.95, -0.7}) {
    const auto false_breaks = [&](Noise noise, Criterion criterion) {
      return runs_where(50, [&](std::uint64_t seed) {
        return !breaks_of(simulated({{1024, {phi}}}, seed, noise), {.criterion = criterion})
                    .empty();
      });
    };
    EXPECT_LE(false_breaks(Noise::kNormal, Criterion::kRobust), 2);
    EXPECT_LE(false_breaks(Noise::kStudent3, Criterion::kRobust), 6);
    EXPECT_GE(false_breaks(Noise::kStudent3, Criterion::kMdl), 25);
  }
}

TEST(Robust, TakesTheSwellOfAShockInASmoothSeriesForNoJump) {
  const auto has_break = [](std::uint64_t seed) {
    return !breaks_of(simulated({{1024, {1.69, -0.81}}}, seed, Noise::kStudent3)).empty();
  };
  EXPECT_LE(runs_where(300, has_break), 21);
}

TEST(Robust, SeesThroughSparseCountsButNotPastTheirRate) {
  Random random(1);
  Values counts(2000);
  for (double& count : counts) count = random.chance(0.05) ? 1 : 0;
  EXPECT_THAT(breaks_of(counts), IsEmpty());
  for (double& count : std::span(counts).last(800)) count = random.chance(0.35) ? 1 : 0;
  EXPECT_THAT(breaks_of(counts), ElementsAre(near(1200, 30)));
}

TEST(Robust, TakesAJumpOfAnySizeForOneBreak) {
  for (const double phi : {0.0, 0.7}) {
    for (const double size : {10.0, 1e3, 1e7}) {
      EXPECT_THAT(breaks_of(simulated({{300, {phi}}, {300, {phi}, size}}, 1)), ElementsAre(300));
    }
  }
  EXPECT_THAT(breaks_of(simulated({{300}, {1, {}, 30}, {299, {}, 100}}, 1)), ElementsAre(301));
}

TEST(Segment, SeesASmallChangeBesideAHugeStep) {
  const Values values = simulated({{300}, {300, {}, 4}, {300, {}, 1e9}, {300, {}, 1e9, 4}}, 2);
  for (const Criterion criterion : {Criterion::kRobust, Criterion::kMdl}) {
    EXPECT_THAT(breaks_of(values, {.criterion = criterion}),
                ElementsAre(near(300, 2), 600, near(900, 5)));
  }
}

TEST(Robust, TakesALongConstantStretchForARegimeAndAShortOneForNone) {
  for (const double stuck_at : {50.0, 0.0}) {
    Values values = simulated({{1000, {0.6}, 50}}, 3);
    std::fill_n(values.begin() + 400, 9, stuck_at);
    EXPECT_THAT(breaks_of(values), IsEmpty());
    std::fill_n(values.begin() + 400, 200, stuck_at);
    EXPECT_THAT(breaks_of(values), ElementsAre(400, 600));
  }
}

TEST(Robust, LeavesOutliersOutOfTheModel) {
  Values values = simulated({{500, {0.5}, 7}}, 4);
  values[100] = 1e12;
  const Segmentation result = segment({"x", values});
  ASSERT_EQ(result.segments.size(), 1);
  EXPECT_NEAR(result.segments[0].level, 7, 0.3);
  EXPECT_GE(result.segments[0].outliers, 1);
  EXPECT_GT(result.segments[0].input_mean, 1e9);
}

TEST(Robust, TakesASteadyClimbForOneRegime) {
  Values values = simulated({{800}}, 5);
  for (std::size_t t = 400; t < 800; ++t) values[t] += 0.1 * static_cast<double>(t - 400);
  const Segmentation result = segment({"x", values});
  ASSERT_EQ(result.breaks.size(), 1);
  EXPECT_THAT(result.breaks[0].index, near(400, 25));
  EXPECT_EQ(result.breaks[0].differences[0].aspect, Aspect::kTrend);
  EXPECT_NEAR(result.segments[1].slope, 0.1, 0.005);
}

TEST(Segment, IgnoresOffsetAndScale) {
  for (const Criterion criterion : {Criterion::kRobust, Criterion::kMdl}) {
    const Values values = make_example("dyadic", 1024, 6).series.values;
    for (const auto& [factor, offset] : {std::pair(1.0, 1e9), {1e9, 0}, {1e-9, 0}}) {
      Values moved = values;
      for (double& value : moved) value = value * factor + offset;
      EXPECT_EQ(breaks_of(moved, {.criterion = criterion}),
                breaks_of(values, {.criterion = criterion}));
    }
  }
}

TEST(Segment, SaysWhatChanged) {
  const Segmentation result = segment(
      {"x", simulated({{600}, {600, {}, 5}, {600, {}, 5, 3}, {600, {0.8}, 5, 3 * 0.6}}, 7)});
  ASSERT_EQ(result.breaks.size(), 3);
  const auto expect_first = [&](std::size_t at, Aspect aspect, double before, double after) {
    const Difference& difference = result.breaks[at].differences[0];
    EXPECT_EQ(difference.aspect, aspect);
    EXPECT_NEAR(difference.before, before, 0.2);
    EXPECT_NEAR(difference.after, after, 0.2);
  };
  expect_first(0, Aspect::kLevel, 0, 5);
  expect_first(1, Aspect::kVariability, 1, 3);
  expect_first(2, Aspect::kCorrelation, 0, 0.8);
}

TEST(Segment, CountsBreaksInTheInputWhateverIsMissingOrTransformed) {
  Values values = simulated({{600, {}, 20}, {600, {}, 30}}, 8);
  std::fill_n(values.begin() + 100, 50, NAN);
  EXPECT_THAT(breaks_of(values), ElementsAre(600));
  EXPECT_THAT(breaks_of(values, {.transform = Transform::kLog}), ElementsAre(600));
  EXPECT_THAT(segment({"x", values}).notes,
              ElementsAre("left out 50 missing values, joining the neighbours"));

  Values sums = simulated({{600}, {600, {}, 10}}, 8);
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  EXPECT_THAT(breaks_of(sums, {.transform = Transform::kDifference}), ElementsAre(600));
  EXPECT_THAT(breaks_of(sums, {.transform = Transform::kSmoothedDifference}),
              ElementsAre(near(600, 6)));
}

TEST(Segment, AnswersSensiblyForDegenerateSeries) {
  EXPECT_EQ(segment({"x", {}}).status, Segmentation::Status::kNoValues);
  EXPECT_EQ(segment({"x", Values(30, NAN)}).status, Segmentation::Status::kNoValues);
  EXPECT_EQ(segment({"x", simulated({{19}}, 1)}).status, Segmentation::Status::kTooShort);
  Values stairs(100, 0.1);
  EXPECT_THAT(breaks_of(stairs), IsEmpty());
  std::fill_n(stairs.begin() + 30, 50, 0.3);
  EXPECT_THAT(breaks_of(stairs), ElementsAre(30, 80));
  Values line(300);
  std::iota(line.begin(), line.end(), 0);
  EXPECT_THAT(breaks_of(line), IsEmpty());
}

TEST(Segment, AlwaysTilesTheInputWithFiniteFigures) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Values values = awkward(random);
    Values times(values.size());
    for (std::size_t t = 1; t < times.size(); ++t)
      times[t] = times[t - 1] + 21600.0 * static_cast<double>(random.below(3));
    const Segmentation result =
        segment({"x", values, times}, {.transform = static_cast<Transform>(random.below(4)),
                                       .criterion = static_cast<Criterion>(random.below(3)),
                                       .search = static_cast<Search>(random.below(3)),
                                       .model = static_cast<Model>(random.below(3))});
    double sum = result.code_length;
    std::size_t end = 0;
    for (const Segment& part : result.segments) {
      EXPECT_EQ(part.start, std::exchange(end, part.end));
      sum += part.input_mean + part.level + part.variance + part.smallest_root.value_or(0) +
             part.tests.ljung_box.value_or(0) + part.tests.phillips_perron.value_or(0);
    }
    for (const Break& change : result.breaks)
      sum += change.nats_saved + change.differences[0].after;
    EXPECT_EQ(end, values.size());
    EXPECT_TRUE(std::isfinite(sum));
  }
}

TEST(Cycles, AreNoRegimesAndHideNoShift) {
  const series::Planted planted = make_example("cycles", 672, 1);
  const Segmentation result = segment(planted.series);
  ASSERT_EQ(result.breaks.size(), 1);
  EXPECT_THAT(result.breaks[0].index, near(planted.breaks[0], 3));
  EXPECT_NEAR(result.segments[1].level - result.segments[0].level, 4, 0.5);
  EXPECT_THAT(result.notes, ElementsAre("took out daily and weekly cycles"));
  EXPECT_FALSE(segment(planted.series, {.keep_cycles = true}).daily_cycle);
  EXPECT_EQ(breaks_of(planted.series, {.criterion = Criterion::kMdl}),
            breaks_of(planted.series.values, {.criterion = Criterion::kMdl}));
}

TEST(Cycles, MayLieInTheVariabilityOrInAFactor) {
  Series calm_weekends{"x", simulated({{1008}}, 2)};
  Series factors = calm_weekends;
  for (std::size_t hour = 0; hour < 1008; ++hour) {
    const double activity = hour % 168 < 120 ? 5 : 1;
    calm_weekends.times.push_back(3600 * static_cast<double>(hour));
    calm_weekends.values[hour] *= activity;
    factors.values[hour] = (20 + factors.values[hour]) * activity * (hour < 600 ? 1 : 2);
  }
  factors.times = calm_weekends.times;
  EXPECT_GE(breaks_of(calm_weekends, {.criterion = Criterion::kMdl}).size(), 8);
  EXPECT_THAT(breaks_of(calm_weekends), IsEmpty());
  EXPECT_THAT(breaks_of(factors), ElementsAre(600));
}

TEST(Cycles, AreNotSeenInAJumpOrInNoise) {
  for (const double jump : {0.0, 1e3}) {
    Series series{"x", simulated({{400, {0.7}}, {400, {0.7}, jump}}, 3)};
    for (int hour = 0; hour < 800; ++hour) series.times.push_back(3600 * hour);
    EXPECT_THAT(segment(series).notes, IsEmpty());
  }
}

TEST(Segment, RefusesWhatItCannotDo) {
  EXPECT_EQ(refusal([] { segment({"x", {1, -2}}, {.transform = Transform::kLog}); }),
            "series \"x\" holds -2, which has no logarithm");
  EXPECT_EQ(refusal([] { segment({"x", {1}}, {.max_order = 21}); }),
            "max_order is 21; expected 0 to 20");
  EXPECT_EQ(refusal([] { segment({"x", {1, 2}, {0}}); }), "series \"x\" has 2 values and 1 time");
}

}  // namespace
}  // namespace sonde::test
