#include "series/simulate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/errors.hpp"

namespace sonde::series {
namespace {

Planted plant(const std::vector<Regime>& regimes, Random& random, Noise noise) {
  Planted planted{{"value", simulate(regimes, random, noise)}, {}};
  std::size_t end = 0;
  for (const Regime& regime : regimes) {
    if (end > 0) planted.breaks.push_back(end);
    end += regime.length;
  }
  return planted;
}

Planted dyadic(std::size_t length, Random& random, Noise noise) {
  return plant({{length / 2, {0.9}},
                {length / 4, {1.69, -0.81}},
                {length - length / 2 - length / 4, {1.32, -0.81}}},
               random, noise);
}

Planted stationary(std::size_t length, Random& random, Noise noise) {
  return plant({{length, {0.7}}}, random, noise);
}

Planted jump(std::size_t length, Random& random, Noise noise) {
  return plant({{length / 2, {0.5}}, {length - length / 2, {0.5}, 10}}, random, noise);
}

Planted many(std::size_t length, Random& random, Noise noise) {
  const std::array<std::vector<double>, 4> dynamics = {
      {{0.9}, {1.69, -0.81}, {-0.5}, {1.32, -0.81}}};
  std::vector<Regime> regimes;
  for (std::size_t left = length; left > 0; left -= regimes.back().length) {
    const std::size_t span = 200 + random.below(201);
    regimes.push_back({span + 200 > left ? left : span, dynamics[regimes.size() % 4]});
  }
  return plant(regimes, random, noise);
}

Planted cycles(std::size_t length, Random& random, Noise noise) {
  constexpr double kMonday = 1704067200;  // 2024-01-01
  const std::size_t first = length * 3 / 5;
  Planted planted = plant({{first, {0.5}, 20}, {length - first, {0.5}, 24}}, random, noise);
  for (std::size_t hour = 0; hour < length; ++hour) {
    const auto time = static_cast<double>(hour);
    planted.series.times.push_back(kMonday + 3600 * time);
    planted.series.values[hour] -=
        5 * std::cos(std::numbers::pi * time / 12) + (hour % 168 >= 120 ? 6 : 0);
  }
  return planted;
}

Planted garch(std::size_t length, Random& random, Noise /*always normal*/) {
  return {{"value", simulate_garch(length, 0.1, 0.85, random)}, {}};
}

constexpr std::array<Example, 6> kExamples = {{
    {"dyadic", "three autoregressions, changing at a half and at three quarters", dyadic},
    {"stationary", "one autoregression, with no break", stationary},
    {"jump", "a level that jumps halfway", jump},
    {"cycles", "hourly points, low at night and at weekends, and one shift", cycles},
    {"garch", "volatility that comes in clusters, with no break", garch},
    {"many", "a new autoregression every 200 to 400 points", many},
}};

}  // namespace

double draw(Noise noise, Random& random) {
  const double normal = random.normal();
  if (noise == Noise::kNormal) return normal;
  const double other = random.normal();
  return normal / std::sqrt((other * other + 2 * random.exponential()) / 3);
}

std::vector<double> simulate(std::span<const Regime> regimes, Random& random, Noise noise) {
  constexpr std::size_t kBurnIn = 200;
  std::vector<double> values;
  const auto extend = [&](const Regime& regime, std::size_t count) {
    for (; count > 0; --count) {
      double next = regime.scale * draw(noise, random);
      const std::size_t lags = std::min(values.size(), regime.coefficients.size());
      for (std::size_t j = 0; j < lags; ++j) {
        next += regime.coefficients[j] * values[values.size() - 1 - j];
      }
      values.push_back(next);
    }
  };
  extend(regimes.front(), kBurnIn);
  for (const Regime& regime : regimes) extend(regime, regime.length);
  values.erase(values.begin(), values.begin() + kBurnIn);
  for (std::size_t t = 0; const Regime& regime : regimes) {
    for (std::size_t step = 0; step < regime.length; ++step) values[t++] += regime.level;
  }
  return values;
}

std::vector<double> simulate_garch(std::size_t length, double alpha, double beta, Random& random) {
  std::vector<double> values(length);
  double variance = 1;
  for (double& value : values) {
    value = std::sqrt(variance) * random.normal();
    variance = 1 - alpha - beta + alpha * value * value + beta * variance;
  }
  return values;
}

std::span<const Example> examples() { return kExamples; }

Planted make_example(std::string_view name, std::size_t length, std::uint64_t seed, Noise noise) {
  const auto* const example = std::ranges::find(kExamples, name, &Example::name);
  expect(example != kExamples.end(), "the example exists");
  Random random(seed);
  return example->make(length, random, noise);
}

}  // namespace sonde::series
