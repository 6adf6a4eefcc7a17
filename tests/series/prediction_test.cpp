// Forecasts, and the online detector.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <numbers>

#include "io/growing_file.hpp"
#include "series/helpers.hpp"
#include "series/predictor.hpp"
#include "series/quantile_regression.hpp"
#include "sonde/forecast.hpp"
#include "sonde/watch.hpp"
#include "support/files.hpp"

namespace sonde::test {
namespace {

using series::make_example;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Predictor, AgreesWithR) {
  const Values values = simulated({{400, {1.32, -0.81}}}, 1);
  series::Predictor predictor(values, kMaxOrder);
  ASSERT_EQ(predictor.order(), 2);
  const Values r =
      ask_r("p <- predict(ar.burg(x, FALSE, 2), n.ahead = 6); cat(mean(x), p$pred, p$se)", values);
  for (std::size_t ahead = 1; ahead <= 6; ++ahead) {
    predictor.advance();
    EXPECT_NEAR(predictor.predict(values, r[0], 0), r[ahead], 1e-8);
    EXPECT_NEAR(predictor.deviation(), r[6 + ahead], 1e-8);
  }
}

TEST(QuantileRegression, FindsAPlantedQuantile) {
  Random random(1);
  series::Cases cases{{Values(20'000, 1), {}}, {}, Values(20'000, 1)};
  while (cases.targets.size() < 20'000) {
    const double x = cases.features[1].emplace_back(random.uniform(1, 3));
    cases.targets.push_back(2 + x * random.exponential());
  }
  Values coefficients;
  series::fit_quantile(cases, 0.9, 0.01, coefficients);
  EXPECT_NEAR(coefficients[0], 2, 0.3);
  EXPECT_NEAR(coefficients[1], std::log(10), 0.15);
}

TEST(Forecast, ComesCloseToTheTrueQuantiles) {
  for (const std::size_t size : {150, 4000}) {
    const Values values = simulated({{size, {0.8}, 100}}, 2);
    const Forecast result = forecast({"x", values}, 10);
    for (const int ahead : {1, 10}) {
      const double decay = std::pow(0.8, ahead);
      const double width = 2 * series::kNormal95 * std::sqrt((1 - decay * decay) / 0.36);
      EXPECT_NEAR(result.median[ahead - 1], 100 + decay * (values.back() - 100), 0.6);
      EXPECT_NEAR((result.upper[ahead - 1] - result.lower[ahead - 1]) / width, 1, 0.25);
    }
  }
}

TEST(Forecast, FollowsAYoungRegime) {
  const Forecast result = forecast({"x", simulated({{1000, {0.5}}, {25, {0.5}, 40}}, 3)}, 30);
  EXPECT_EQ(result.regime_start, 1000);
  EXPECT_NEAR(result.median.back(), 40, 1);
  EXPECT_NEAR(result.upper.back() - result.lower.back(), 3.8, 1.5);
}

TEST(Forecast, CarriesOnATrendAndACycle) {
  Series series{"x", simulated({{1000}}, 4)};
  const auto truth = [](double hour) {
    return 50 + 0.2 * hour + 10 * std::sin(hour * std::numbers::pi / 12);
  };
  for (int hour = 0; hour < 1000; ++hour) {
    series.times.push_back(3600 * hour);
    series.values[hour] += truth(hour);
  }
  series.values.back() = NAN;
  const Forecast result = forecast(series, 48);
  for (int ahead = 0; ahead < 48; ++ahead) {
    EXPECT_EQ(result.times[ahead], 3600 * (1000 + ahead));
    EXPECT_NEAR(result.median[ahead], truth(1000 + ahead), 1.5);
  }
}

TEST(Forecast, IsAlwaysFiniteInOrderAndNoCountIsNegative) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const Forecast result = forecast({"x", awkward(random, seed % 2 == 0 ? 20 : 400)}, 4);
    for (std::size_t at = 0; at < 4; ++at) {
      const Values chain = {0, result.lower[at], result.median[at], result.upper[at]};
      EXPECT_TRUE(std::ranges::is_sorted(chain) && std::isfinite(chain[1] + chain[2] + chain[3]))
          << seed;
    }
  }
  EXPECT_THAT(forecast({"x", Values(500, 3)}, 5).upper, Each(3));
  EXPECT_THAT(forecast({"x", {NAN}}, 2).median, Each(testing::IsNan()));
}

TEST(Backtest, NeverSeesPastItsOrigin) {
  // With one origin, the loss must be that of a forecast made without the later points, whatever
  // they are.
  const Values past = simulated({{21, {0.5}, 30}}, 5);
  const Forecast blind = forecast({"x", past}, 3);
  for (const double later : {29.0, 1e6, -1e6}) {
    Values whole = past;
    whole.resize(24, later);
    double loss = 0;
    for (std::size_t at = 0; at < 3; ++at) {
      loss += series::pinball_loss(later - blind.lower[at], 0.05) +
              series::pinball_loss(later - blind.median[at], 0.5) +
              series::pinball_loss(later - blind.upper[at], 0.95);
    }
    const Backtest result = backtest({"x", whole}, 3);
    ASSERT_EQ(result.origins, 1);
    EXPECT_NEAR(result.scores[0].loss, loss / 9, 1e-6);
  }
}

TEST(Backtest, BeatsTheBaselinesOnASeriesWithCycles) {
  const Backtest result = backtest(make_example("cycles", 1100, 1).series, 12);
  EXPECT_EQ(result.origins, 18);
  ASSERT_EQ(result.scores.size(), 4);
  for (const MethodScore& baseline : std::span(result.scores).subspan(1)) {
    EXPECT_LT(result.scores[0].loss, 0.8 * baseline.loss) << baseline.method;
  }
  EXPECT_NEAR(result.scores[0].coverage, 0.9, 0.1);
}

std::vector<Change> changes_in(const Series& series) {
  ChangeDetector detector;
  std::vector<Change> changes;
  for (std::size_t t = 0; t < series.values.size(); ++t) {
    const auto change =
        detector.add(series.values[t], series.times.empty() ? NAN : series.times[t]);
    if (change) changes.push_back(*change);
  }
  return changes;
}

TEST(ChangeDetector, ReportsEachChangeOnceAndSoon) {
  Values values = simulated({{3000}, {100, {}, 12}, {500, {}, 12, 5}}, 1);
  std::fill_n(values.begin() + 500, 40, NAN);
  std::fill_n(values.begin() + 900, 8, 50);
  const std::vector<Change> changes = changes_in({"x", values});
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].index, 3000);
  EXPECT_LE(changes[0].detected_at_index, 3015);
  EXPECT_NEAR(changes[0].after.level - changes[0].before.level, 12, 1);
  EXPECT_NEAR(changes[1].index, 3100, 5);
  EXPECT_EQ(changes[1].differences[0].aspect, Aspect::kVariability);
}

TEST(ChangeDetector, RarelyCriesWolf) {
  for (const auto noise : {series::Noise::kNormal, series::Noise::kStudent3}) {
    EXPECT_LE(changes_in({"x", simulated({{60'000, {0.7}}}, 2, noise)}).size(), 4);
  }
}

TEST(ChangeDetector, SeesAGaugeThatNeverMovedMove) {
  Values values(600, 0);
  std::fill_n(values.begin() + 200, 100, 1);
  EXPECT_THAT(changes_in({"x", values}),
              ElementsAre(Field(&Change::index, 200), Field(&Change::index, 300)));
}

TEST(ChangeDetector, LearnsADailyCycle) {
  constexpr std::size_t kDay = 288;
  Series series{"x", simulated({{12 * kDay}, {kDay, {}, 4}}, 3)};
  for (std::size_t t = 0; t < series.values.size(); ++t) {
    series.times.push_back(300 * static_cast<double>(t));
    series.values[t] += 10 * std::sin(2 * std::numbers::pi * static_cast<double>(t) / kDay);
  }
  std::vector<Change> changes = changes_in(series);
  std::erase_if(changes, [](const Change& change) { return change.index < 4 * kDay; });
  ASSERT_EQ(changes.size(), 1);
  EXPECT_NEAR(changes[0].index, 12 * kDay, 5);
}

TEST(ChangeDetector, ReportsOfficeHoursOnceAndThenOnlyARealChange) {
  constexpr std::size_t kDay = 1440;
  Series series{"x", simulated({{8 * kDay + 700}, {200, {}, 4}}, 3)};
  for (std::size_t t = 0; t < series.values.size(); ++t) {
    series.times.push_back(60 * static_cast<double>(t));
    series.values[t] += t % kDay >= 547 && t % kDay < 1020 ? 8 : 0;
  }
  test::Indices onsets;
  for (const Change& change : changes_in(series)) onsets.push_back(change.index);
  EXPECT_THAT(onsets, ElementsAre(547, 1020, 8 * kDay + 700));
}

std::vector<std::string> watch(const std::string& text) {
  std::vector<std::string> lines;
  watch_table(write_file("watched.csv", text), {},
              [&](const std::string& name, const Change& change) {
                lines.push_back(fmt::format("{} {} {}", name, change.index, change.after.level));
              });
  return lines;
}

TEST(Watch, KeepsNamedSeriesApartAndSettlesTheirSpellingFirst) {
  std::string text = "host;load\n";
  for (int t = 0; t < 200; ++t) text += t < 120 ? "a;1,500\nb;0,5\n" : "a;2,500\nb;0,5\n";
  EXPECT_THAT(watch(text), ElementsAre("a 120 2.5"));
  EXPECT_THAT(refusal([] { watch("time,x\n01/02/2024,1\n"); }), HasSubstr("--date-order"));
  EXPECT_THAT(watch("x\n"), IsEmpty());
}

TEST(Watch, FollowsAFileAsItGrowsAndIsRotated) {
  const std::string path = write_file("growing.csv", "one\nt");
  const auto input = io::open_growing_file(path);
  const auto read = [&] {
    std::string text(100, ' ');
    text.resize(input->read(text));
    return text;
  };
  EXPECT_EQ(read(), "one\n");
  std::ofstream(path, std::ios::app) << "wo\ncut sh";
  std::filesystem::rename(write_file("next.csv", "three\n"), path);
  EXPECT_EQ(read(), "two\n");
  EXPECT_EQ(read(), "three\n");
  write_file("growing.csv", "4\n");
  EXPECT_EQ(read(), "4\n");
}

}  // namespace
}  // namespace sonde::test
