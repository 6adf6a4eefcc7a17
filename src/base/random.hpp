#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

namespace sonde {

/// SplitMix64, with its own distributions: those of <random> differ between standard libraries,
/// and its engines' state is too large to give each row or repeat a stream of its own.
class Random {
 public:
  /// Different streams of one seed are independent, so parallel work need not share a generator.
  explicit Random(std::uint64_t seed = 0, std::uint64_t stream = 0)
      : state_(mix(mix(seed + kStep) + stream)) {}

  std::uint64_t bits() { return mix(state_ += kStep); }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// Uniform on 0 .. count - 1.
  std::uint64_t below(std::uint64_t count) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits()) * count) >> 64U);
  }

  bool chance(double probability) { return uniform() < probability; }
  double exponential() { return -std::log(1 - uniform()); }

  double normal() {
    const double radius = std::sqrt(2 * exponential());
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <typename Range>
  void shuffle(Range& items) {
    for (auto left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
    return x ^ (x >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace sonde
