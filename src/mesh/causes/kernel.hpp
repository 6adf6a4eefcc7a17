#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "mesh/causes/pair_memory.hpp"

// The vector loops over a row of pairs. All forecasts, for reading, planning and learning alike,
// come from the one formula in kernel.cpp.

namespace sonde::mesh::causes {

constexpr std::size_t kRank = 8;
constexpr std::size_t kMaxLinkLayers = 5;

/// What the kernel knows of an endpoint. Whatever holds for the whole mesh is folded into sources'.
enum Trait : std::size_t {
  kPass,   ///< the chance that neither it nor its groups break a probe
  kReach,  ///< how much there is to learn of it, over all its pairs
  kShift,  ///< of its pairs' signals, in this round
  kShiftVariance,
  kNoise,       ///< a factor of the variance of its pairs' signals around their levels
  kMisfit,      ///< the same around the low-rank fit
  kTie,         ///< random, from 0 to 1
  kKindWeight,  ///< one per kind of pair: a factor of its prior
};
constexpr std::size_t kFactor = kKindWeight + kKinds;  ///< one per rank
constexpr std::size_t kTraitCount = kFactor + kRank;
using Traits = std::array<float, kTraitCount>;

/// What the blend weighs.
enum Feature : std::size_t {
  kCausalOdds,  ///< the log odds of failure by the noisy OR of causes
  kConstant,
  kOwnLevel,     ///< how far the signal's forecast is past the threshold, if the pair has a level
  kFittedLevel,  ///< the same by the low-rank fit, if it has none
  kBothLevels,   ///< the same by the low-rank fit, if it has one
  kNeverProbed,
  kOddsIfNeverProbed,
  kOwnOdds,     ///< the log odds by the pair's own chains, less kCausalOdds
  kLastResult,  ///< fading with age
  kMirror,      ///< this round's result in the other direction
  kOddsIfMirrored,
  kOddsSquared,
  kFeatureCount,
};
using Features = std::array<float, kFeatureCount>;

/// The outputs of `describe_row` that follow the features.
enum Detail : std::size_t {
  kOwn = kFeatureCount,  ///< the chance that the pair fails by itself
  kLevel,                ///< the signal's forecast, without the shifts
  kLevelVariance,
  kAge,
  kHazard,  ///< of a lasting failure that nothing else would show, per round
  kBroken,  ///< one per chain
};
constexpr std::size_t kDetailCount = kBroken + kChains;

/// The blocks of one layer that a source's row passes through.
struct RowLinks {
  const std::uint32_t* group;  ///< of each target
  const float* pass;           ///< of each group
  const float* reach;
  std::size_t groups;
};

/// Some pairs of one source. Every array has PairMemory::kPadding readable items past `count`.
struct Row {
  std::size_t count;
  const Traits* source;
  const float* targets;  ///< trait t of the k-th pair's target is at t * stride + k
  std::size_t stride;
  const std::uint16_t* stamps;
  const std::uint32_t* chains;
  const std::uint32_t* evidence;
  const std::uint32_t* levels;
  const float* mirror;  ///< 1 if the reverse pair failed this round, -1 if it worked, or 0
  std::array<RowLinks, kMaxLinkLayers> links;
  std::size_t link_count;
};

/// What holds for all rows.
struct Setting {
  std::uint32_t round = 0;
  Features weights = {};
  float signal_mean = 0;
  float threshold = 0;
  float signal_trust = 0;  ///< 0 until there is a signal, then 1
  float ceiling = 1;       ///< of probabilities
  float urgency = 1;       ///< as Vigil has it
  float salt = 0;          ///< varies the jitter from batch to batch
};

// Each writes whole vectors: leave PairMemory::kPadding after every output. Several outputs are
// `stride` apart.

void forecast_row(const Row& row, const Setting& setting, float* probabilities);
void describe_row(const Row& row, const Setting& setting, float* details, std::size_t stride);
/// The chance of each kind, or 0 for a pair never probed.
void classify_row(const Row& row, const Setting& setting, float* kinds, std::size_t stride);

/// What probing each pair is worth.
enum Worth : std::size_t {
  kOwnWorth,   ///< for the pair itself, now and later
  kLever,      ///< times a cause's reach, it is the worth for that cause's other pairs
  kForSource,  ///< kOwnWorth with the worth for its source and its blocks
  kForTarget,  ///< kOwnWorth with the worth for its target and its blocks
  kWorthCount,
};
void appraise_row(const Row& row, const Setting& setting, float* worths, std::size_t stride);
/// Each pair's age, plus a fraction that breaks ties evenly across rows and columns.
void age_row(const Row& row, const Setting& setting, float* ages);

}  // namespace sonde::mesh::causes
