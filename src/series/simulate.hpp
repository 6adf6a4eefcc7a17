#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/random.hpp"
#include "sonde/series.hpp"

namespace sonde::series {

/// A stretch of level + y, where y[t] = c1 y[t-1] + c2 y[t-2] + ... + scale * noise.
struct Regime {
  std::size_t length = 0;
  std::vector<double> coefficients = {};
  double level = 0;
  double scale = 1;
};

enum class Noise { kNormal, kStudent3 };

double draw(Noise noise, Random& random);

/// The regimes one after another. The first starts in its steady state, and each of the others
/// carries on from the one before.
std::vector<double> simulate(std::span<const Regime> regimes, Random& random,
                             Noise noise = Noise::kNormal);

/// Stationary GARCH(1,1), with omega = 1 - alpha - beta and so a variance of 1.
std::vector<double> simulate_garch(std::size_t length, double alpha, double beta, Random& random);

/// A made-up series and the breaks planted in it.
struct Planted {
  Series series;
  std::vector<std::size_t> breaks;
};

struct Example {
  std::string_view name;
  std::string_view summary;
  Planted (*make)(std::size_t length, Random& random, Noise noise);
};

/// The examples of `sonde simulate series`.
std::span<const Example> examples();

Planted make_example(std::string_view name, std::size_t length, std::uint64_t seed,
                     Noise noise = Noise::kNormal);

}  // namespace sonde::series
