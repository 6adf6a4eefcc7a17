#include "mesh/causes/pair_memory.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace sonde::mesh::causes {
namespace {

constexpr std::uint32_t kRatioStep = 1U << static_cast<unsigned>(kRatioShift);
constexpr std::uint32_t kEvenEvidence = 0x80808080;

float decode_ratio(std::uint32_t byte) {
  return std::bit_cast<float>((byte & 0xffU) * kRatioStep + kRatioBias);
}

/// `nudge`, below kRatioStep, decides which way it rounds.
std::uint32_t encode_ratio(float ratio, std::uint32_t nudge) {
  const auto bits = std::bit_cast<std::uint32_t>(std::clamp(ratio, 0x1p-16F, 0x1p15F));
  return (bits + nudge - kRatioBias) / kRatioStep;
}

std::uint32_t encode_chance(float chance) {
  return static_cast<std::uint8_t>(std::min(std::sqrt(chance) * kChanceScale + 0.499F, 255.0F));
}

std::uint32_t fresh_chains() {
  std::uint32_t chains = 0;
  for (std::size_t kind = 0; kind < kChains; ++kind) {
    chains |= encode_chance(kPairKinds[kind].broken_share()) << (8 * kind);
  }
  return chains;
}

}  // namespace

void PairMemory::reset(std::size_t count, std::size_t round) {
  stamps.assign(count + kPadding, round & kRoundMask);
  chains.assign(count + kPadding, fresh_chains());
  evidence.assign(count + kPadding, kEvenEvidence);
  levels.assign(count + kPadding, 0);
}

void PairMemory::move(const Move& move, std::size_t round) {
  move.pairs<std::uint16_t>(stamps, round & kRoundMask, kPadding);
  move.pairs(chains, fresh_chains(), kPadding);
  move.pairs(evidence, kEvenEvidence, kPadding);
  move.pairs(levels, 0U, kPadding);
}

void PairMemory::cap_ages(std::size_t round) {
  constexpr std::uint32_t kPeriod = 1024;
  constexpr std::uint32_t kOldest = kRoundMask - kPeriod;
  if (round % kPeriod != 0) return;
  for (std::size_t slot = 0; slot < stamps.size(); ++slot) {
    if (age(slot, round) <= kOldest) continue;
    stamps[slot] = (stamps[slot] & ~kRoundMask) | ((round - kOldest) & kRoundMask);
  }
}

void PairMemory::record(std::size_t slot, std::size_t round, bool failed, const Brokenness& broken,
                        float others_pass, std::uint64_t noise) {
  const auto likelihood = [&](float fails) {
    return failed ? 1 - others_pass * (1 - fails) : 1 - fails;
  };
  std::array<float, kChains> weights{};
  const float lossy = likelihood(kPairKinds.back().fails_healthy);
  float most = lossy;
  chains[slot] = 0;
  for (std::size_t kind = 0; kind < kChains; ++kind) {
    const float if_broken = broken[kind] * likelihood(kPairKinds[kind].fails_broken);
    const float either =
        if_broken + (1 - broken[kind]) * likelihood(kPairKinds[kind].fails_healthy);
    chains[slot] |= encode_chance(if_broken / either) << (8 * kind);
    weights[kind] = either * decode_ratio(evidence[slot] >> (8 * kind));
    most = std::max(most, weights[kind]);
  }
  // No kind is ever ruled out, so a pair can change its ways.
  const float least = most * 0x1p-14F;
  const float scale = 1 / std::max(lossy, least);
  evidence[slot] = 0;
  for (std::size_t kind = 0; kind < kChains; ++kind) {
    const auto nudge = static_cast<std::uint32_t>((noise >> (12 * kind)) % kRatioStep);
    evidence[slot] |= encode_ratio(std::max(weights[kind], least) * scale, nudge) << (8 * kind);
  }
  stamps[slot] = (round & kRoundMask) | kWasProbed | (failed ? kLastFailed : 0);
}

Level PairMemory::level(std::size_t slot) const {
  const std::uint32_t word = levels[slot];
  return {static_cast<std::int16_t>(word >> 16U) * kLevelStep, decode_ratio(word >> 8U),
          word & 0xffU};
}

void PairMemory::set_level(std::size_t slot, const Level& level) {
  const float steps = std::clamp(level.mean / kLevelStep, -32767.0F, 32767.0F);
  const auto mean = static_cast<std::uint16_t>(std::lrint(steps));
  levels[slot] = std::uint32_t{mean} << 16U | encode_ratio(level.deviation, kRatioStep / 2) << 8U |
                 level.count;
}

}  // namespace sonde::mesh::causes
