#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "mesh/archive.hpp"
#include "mesh/layout.hpp"

namespace sonde::mesh::causes {

/// A way for a pair to fail by itself: a Markov chain between healthy and broken. Nobody knows
/// which kind a pair is, so each carries its evidence for all of them.
struct PairKind {
  float breaks;  ///< per round
  float heals;
  float fails_healthy;
  float fails_broken;
  float prior;

  constexpr float rate() const { return breaks + heals; }
  constexpr float broken_share() const { return breaks / rate(); }
};

constexpr std::size_t kChains = 4;
constexpr std::size_t kKinds = kChains + 1;
constexpr std::array<PairKind, kKinds> kPairKinds = {{
    {0.00003F, 0.005F, 0.001F, 0.995F, 0.60F},  // steady
    {0.003F, 0.025F, 0.015F, 0.98F, 0.15F},     // prone to lasting failures
    {0.03F, 0.2F, 0.03F, 0.92F, 0.06F},         // prone to short ones
    {0.02F, 0.02F, 0.25F, 0.75F, 0.04F},        // on the edge
    {0, 1, 0.04F, 0.04F, 0.15F},                // lossy: never broken, so it needs no chain
}};
/// The kind whose failures are common and long enough to be worth searching for.
constexpr std::size_t kProneKind = 1;

// A stamp holds the round of the last probe, or of the pair's first offer, in its low bits.
constexpr std::uint32_t kRoundMask = 0x3fff;
constexpr std::uint32_t kWasProbed = 0x4000;
constexpr std::uint32_t kLastFailed = 0x8000;

// A ratio is one byte: five bits of a float's exponent and three of its mantissa, so decoding is a
// shift and an add. It spans 2^-16 to 2^16.
constexpr int kRatioShift = 20;
constexpr std::uint32_t kRatioBias = (127U - 16U) << 23U;
/// A chance is one byte, its square root times this: finest near 0, where it matters.
constexpr float kChanceScale = 255.2F;
/// A level is a signed 16-bit multiple of this.
constexpr float kLevelStep = 1.0F / 4096;

constexpr std::size_t kLookAhead = 16;

/// Each chain's chance of being broken, in half the room of floats: a round holds one per probe.
class Brokenness {
 public:
  void set(std::size_t chain, float chance) {
    roots_[chain] = static_cast<std::uint16_t>(std::sqrt(chance) * kScale);
  }
  float operator[](std::size_t chain) const {
    return roots_[chain] * (1 / (kScale * kScale)) * roots_[chain];
  }

 private:
  static constexpr float kScale = 65535;
  std::array<std::uint16_t, kChains> roots_;
};

/// What a pair's signal has been, apart from the shifts of its endpoints.
struct Level {
  float mean = 0;
  float deviation = 0;  ///< the mean absolute error of its forecasts
  std::uint32_t count = 0;
};

/// All that is kept for each pair, 14 bytes, as it stood at the pair's last probe. The kernel ages
/// it as it reads, so a round writes only to the pairs that were probed.
struct PairMemory {
  /// The arrays are this much too long, so that whole vectors can be read up to their ends.
  static constexpr std::size_t kPadding = 64;

  std::vector<std::uint16_t> stamps;
  /// A chance per chain: that the pair is broken, if it is of that kind.
  std::vector<std::uint32_t> chains;
  /// A ratio per chain: the likelihood of the pair's results under that kind, over the last kind's.
  std::vector<std::uint32_t> evidence;
  /// From the top: the mean, the deviation as a ratio, and the count.
  std::vector<std::uint32_t> levels;

  /// Makes it hold `count` pairs that have no history.
  void reset(std::size_t count, std::size_t round);
  void move(const Move& move, std::size_t round);
  void persist(Archive& archive) { archive(stamps, chains, evidence, levels); }

  std::uint32_t age(std::size_t slot, std::size_t round) const {
    return (round - stamps[slot]) & kRoundMask;
  }
  /// Call once a round. Stops ages at about 15,000 rounds, before stamps would wrap.
  void cap_ages(std::size_t round);

  /// Learns from a probe. `broken` is each chain's chance just before it, `others_pass` the chance
  /// that no wider cause broke it, and `noise` random bits for rounding without bias.
  void record(std::size_t slot, std::size_t round, bool failed, const Brokenness& broken,
              float others_pass, std::uint64_t noise);

  /// A round's probes are scattered over far more memory than any cache holds. Call these
  /// kLookAhead pairs before `record` and `level`.
  void prefetch(std::size_t slot) const {
    __builtin_prefetch(&stamps[slot]);
    __builtin_prefetch(&chains[slot]);
    __builtin_prefetch(&evidence[slot]);
  }
  void prefetch_level(std::size_t slot) const { __builtin_prefetch(&levels[slot]); }

  Level level(std::size_t slot) const;
  void set_level(std::size_t slot, const Level& level);
};

}  // namespace sonde::mesh::causes
