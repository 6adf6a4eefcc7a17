#include "mesh/causes/kernel.hpp"

#include <algorithm>

#include "base/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mesh/causes/kernel.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h:
#include "mesh/causes/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sonde::mesh::causes::HWY_NAMESPACE {
namespace {

/// A vector of pairs, from position `at` of a row.
struct Pairs {
  const Row& row;
  const Setting& setting;
  std::size_t at;

  HWY_INLINE Floats source(std::size_t trait) const { return all((*row.source)[trait]); }
  HWY_INLINE Floats target(std::size_t trait) const {
    return load(row.targets + trait * row.stride + at);
  }
  HWY_INLINE Floats product(std::size_t trait) const { return source(trait) * target(trait); }
  HWY_INLINE Floats of_link(std::size_t layer, const float* RowLinks::* table) const {
    const RowLinks& links = row.links[layer];
    return look_up(links.*table, links.groups, load(links.group + at));
  }
  HWY_INLINE Ints stamps() const {
    return hn::PromoteTo(IntTag(), hn::LoadU(hn::Rebind<std::uint16_t, IntTag>(), row.stamps + at));
  }
  HWY_INLINE Floats age() const {
    return to_floats(hn::And(all_bits(setting.round) - stamps(), all_bits(kRoundMask)));
  }
  /// How many signals are behind the pair's level.
  HWY_INLINE Floats count() const { return to_floats(byte_of(load(row.levels + at), 0)); }
};

/// What the pair's own past says.
struct Chains {
  std::array<Floats, kKinds> kind;
  std::array<Floats, kChains> broken;
  Floats own;           ///< the chance that it fails by itself
  Floats own_variance;  ///< of that chance
};

HWY_INLINE Chains run_chains(const Pairs& pairs) {
  const Ints chances = load(pairs.row.chains + pairs.at);
  const Ints evidence = load(pairs.row.evidence + pairs.at);
  const Floats age = pairs.age();
  Chains chains;
  Floats total = chains.kind[kChains] = pairs.product(kKindWeight + kChains);
  Floats own = total * all(kPairKinds[kChains].fails_healthy);
  Floats moment = own * all(kPairKinds[kChains].fails_healthy);
  for (std::size_t index = 0; index < kChains; ++index) {
    const PairKind& is = kPairKinds[index];
    // 1 + mixing stands for exp(rate * age).
    const Floats mixing = age * hn::MulAdd(age, all(is.rate() * is.rate() / 2), all(is.rate()));
    const Floats then = square(to_floats(byte_of(chances, index)) * all(1 / kChanceScale));
    const Floats broken = hn::MulAdd(mixing, all(is.broken_share()), then) / (all(1) + mixing);
    const Floats weight = pairs.product(kKindWeight + index) * ratio_of(evidence, index);
    const float healthy = is.fails_healthy;
    const float rise = is.fails_broken - healthy;
    total = total + weight;
    own = hn::MulAdd(weight, hn::MulAdd(broken, all(rise), all(healthy)), own);
    moment = hn::MulAdd(
        weight, hn::MulAdd(broken, all(rise * (rise + 2 * healthy)), all(healthy * healthy)),
        moment);
    chains.kind[index] = weight;
    chains.broken[index] = broken;
  }
  const Floats scale = all(1) / total;
  for (Floats& share : chains.kind) share = share * scale;
  chains.own = own * scale;
  chains.own_variance = moment * scale - square(chains.own);
  return chains;
}

/// What the signals say.
struct Signals {
  Floats level;
  Floats variance;
  Floats level_past;  ///< how far past the threshold the forecast is, in deviations
  Floats fit_past;    ///< the same by the low-rank fit alone
};

HWY_INLINE Signals forecast_signals(const Pairs& pairs) {
  Floats fitted = all(pairs.setting.signal_mean);
  for (std::size_t rank = 0; rank < kRank; ++rank) {
    fitted = hn::MulAdd(pairs.source(kFactor + rank), pairs.target(kFactor + rank), fitted);
  }
  const Floats misfit = pairs.product(kMisfit);

  // Its own errors, with those of its endpoints counted as two more; then the error of its mean,
  // and drift.
  const Ints levels = load(pairs.row.levels + pairs.at);
  const Floats count = pairs.count();
  const Floats noise =
      hn::MulAdd(square(ratio_of(levels, 1)), count - all(1), all(2) * pairs.product(kNoise)) *
      hn::ApproximateReciprocal(count + all(1));
  const Floats growth =
      hn::ApproximateReciprocal(count + all(1e-3F)) + hn::MulAdd(pairs.age(), all(0.02F), all(1));
  const Floats mean = to_floats(hn::ShiftRight<16>(levels)) * all(kLevelStep);
  const Floats level = hn::IfThenElse(count > all(0), mean, fitted);
  const Floats variance = hn::IfThenElse(count > all(0), noise * growth, misfit);

  const Floats shift = pairs.source(kShift) + pairs.target(kShift) - all(pairs.setting.threshold);
  const Floats doubt = pairs.source(kShiftVariance) + pairs.target(kShiftVariance) + all(1e-8F);
  const Floats trust = all(pairs.setting.signal_trust);
  return {level, variance,
          trust * (level + shift) * hn::ApproximateReciprocalSqrt(variance + doubt),
          trust * (fitted + shift) * hn::ApproximateReciprocalSqrt(misfit + doubt)};
}

struct Forecast {
  Chains chains;
  Signals signals;
  Floats pass;    ///< the chance that no wider cause breaks the pair
  Floats causal;  ///< the chance that any cause does
  Floats odds;    ///< the blend's log odds

  HWY_INLINE Floats probability() const { return all(1) / (all(1) + rough_exp(hn::Neg(odds))); }
  HWY_INLINE Floats hazard() const {
    return chains.kind[kProneKind] * all(kPairKinds[kProneKind].breaks) * (all(1) - causal);
  }
};

HWY_INLINE void add_wider_causes(const Pairs& pairs, Forecast& forecast) {
  Floats pass = pairs.product(kPass);
  for (std::size_t layer = 0; layer < pairs.row.link_count; ++layer) {
    pass = pass * pairs.of_link(layer, &RowLinks::pass);
  }
  forecast.pass = pass;
  forecast.causal = all(1) - pass * (all(1) - forecast.chains.own);
}

HWY_INLINE std::array<Floats, kFeatureCount> features_of(const Pairs& pairs,
                                                         const Forecast& forecast) {
  // Errors have heavy tails, so log odds grow only as the logarithm of the distance.
  const Floats past = forecast.signals.level_past;
  const Floats odds_by_level = hn::CopySign(
      hn::Min(all(2) * rough_log(hn::MulAdd(hn::Abs(past), all(1.5F), all(1))), all(8)), past);
  const Floats odds = log_odds(forecast.causal);
  const Floats mirror = load(pairs.row.mirror + pairs.at);
  const Mask has_level = pairs.count() > all(0);
  const Mask was_probed = has_bit(pairs.stamps(), kWasProbed);
  const Floats recency =
      square(hn::ApproximateReciprocal(hn::MulAdd(pairs.age(), all(0.125F), all(0.6F))));

  std::array<Floats, kFeatureCount> features;
  features[kCausalOdds] = odds;
  features[kConstant] = all(1);
  features[kOwnLevel] = hn::IfThenElseZero(has_level, odds_by_level);
  features[kFittedLevel] = hn::IfThenZeroElse(has_level, odds_by_level);
  features[kBothLevels] = hn::IfThenElseZero(has_level, clamp(forecast.signals.fit_past, 4));
  features[kNeverProbed] = hn::IfThenZeroElse(was_probed, all(1));
  features[kOddsIfNeverProbed] = hn::IfThenZeroElse(was_probed, odds);
  features[kOwnOdds] = log_odds(forecast.chains.own) - odds;
  features[kLastResult] = hn::IfThenElseZero(
      was_probed, hn::IfThenElse(has_bit(pairs.stamps(), kLastFailed), recency, hn::Neg(recency)));
  features[kMirror] = mirror * all(4);
  features[kOddsIfMirrored] = hn::Abs(mirror) * odds;
  features[kOddsSquared] = odds * hn::Abs(odds) * all(1.0F / 6);
  return features;
}

HWY_INLINE Floats blend(const Pairs& pairs, const Forecast& forecast) {
  const auto features = features_of(pairs, forecast);
  std::array<Floats, 3> sums = {all(0), all(0), all(0)};
  for (std::size_t index = 0; index < kFeatureCount; ++index) {
    sums[index % 3] =
        hn::MulAdd(features[index], all(pairs.setting.weights[index]), sums[index % 3]);
  }
  return sums[0] + sums[1] + sums[2];
}

/// Calls `use(pairs, forecast)` along a row.
template <typename Use>
HWY_INLINE void for_each_forecast(const Row& row, const Setting& setting, Use use) {
  for (std::size_t at = 0; at < row.count; at += kLanes) {
    const Pairs pairs{row, setting, at};
    Forecast forecast;
    forecast.chains = run_chains(pairs);
    forecast.signals = forecast_signals(pairs);
    add_wider_causes(pairs, forecast);
    forecast.odds = blend(pairs, forecast);
    use(pairs, forecast);
  }
}

void forecast(const Row& row, const Setting& setting, float* HWY_RESTRICT probabilities) {
  for_each_forecast(row, setting, [&](const Pairs& pairs, const Forecast& forecast) HWY_ATTR {
    store(hn::Min(forecast.probability(), all(setting.ceiling)), probabilities + pairs.at);
  });
}

void describe(const Row& row, const Setting& setting, float* HWY_RESTRICT details,
              std::size_t stride) {
  for_each_forecast(row, setting, [&](const Pairs& pairs, const Forecast& forecast) HWY_ATTR {
    float* const out = details + pairs.at;
    const auto features = features_of(pairs, forecast);
    for (std::size_t index = 0; index < kFeatureCount; ++index)
      store(features[index], out + index * stride);
    store(forecast.chains.own, out + kOwn * stride);
    store(forecast.signals.level, out + kLevel * stride);
    store(forecast.signals.variance, out + kLevelVariance * stride);
    store(pairs.age(), out + kAge * stride);
    store(forecast.hazard(), out + kHazard * stride);
    for (std::size_t index = 0; index < kChains; ++index) {
      store(forecast.chains.broken[index], out + (kBroken + index) * stride);
    }
  });
}

void classify(const Row& row, const Setting& setting, float* HWY_RESTRICT kinds,
              std::size_t stride) {
  for (std::size_t at = 0; at < row.count; at += kLanes) {
    const Pairs pairs{row, setting, at};
    const Chains chains = run_chains(pairs);
    for (std::size_t index = 0; index < kKinds; ++index) {
      store(hn::IfThenElseZero(has_bit(pairs.stamps(), kWasProbed), chains.kind[index]),
            kinds + index * stride + at);
    }
  }
}

/// Worth is counted in wrong verdicts saved.
void appraise(const Row& row, const Setting& setting, float* HWY_RESTRICT worths,
              std::size_t stride) {
  constexpr float kHorizon = 2;   // rounds for which a lesson about a chain pays
  constexpr float kTrust = 0.6F;  // in what a probe is expected to tell of its causes
  for_each_forecast(row, setting, [&](const Pairs& pairs, const Forecast& forecast) HWY_ATTR {
    const Floats chance = forecast.probability();
    const Floats spread = chance * (all(1) - chance);
    const Floats passes = all(1) - forecast.causal;
    const Floats per_causal_spread =
        hn::ApproximateReciprocal(hn::MulAdd(forecast.causal, passes, all(1e-4F)));

    // What the result would teach of the pair's chain, for the rounds to come.
    const Floats lesson =
        all(kHorizon) * square(forecast.pass * forecast.chains.own_variance) * per_causal_spread;
    // The rounds for which a lasting failure would have gone unseen.
    const Floats vigil = all(setting.urgency / 2) * forecast.hazard() * square(pairs.age());
    // Where the signal makes the blend surer than the causes are, those two matter less.
    const Floats later = (lesson + vigil) * hn::Min(spread * per_causal_spread, all(1));
    // The first signals of a pair fix its level.
    const Floats novelty = spread * hn::ApproximateReciprocal(all(1) + square(pairs.count()));
    const Floats now = hn::Min(chance, all(1) - chance);

    const Floats jitter = fraction(hn::MulAdd(pairs.source(kTie) + all(setting.salt + 1),
                                              pairs.target(kTie) * all(97), pairs.source(kTie)));
    const Floats own = (now + later + novelty) * hn::MulAdd(jitter, all(0.1F), all(1));
    const Floats lever =
        square(passes) * per_causal_spread * hn::MulAdd(jitter, all(0.2F * kTrust), all(kTrust));
    Floats links = all(0);
    for (std::size_t layer = 0; layer < row.link_count; ++layer) {
      links = links + pairs.of_link(layer, &RowLinks::reach);
    }
    float* const out = worths + pairs.at;
    store(own, out + kOwnWorth * stride);
    store(lever, out + kLever * stride);
    store(hn::MulAdd(lever, links + pairs.source(kReach), own), out + kForSource * stride);
    store(hn::MulAdd(lever, links + pairs.target(kReach), own), out + kForTarget * stride);
  });
}

void age(const Row& row, const Setting& setting, float* HWY_RESTRICT ages) {
  for (std::size_t at = 0; at < row.count; at += kLanes) {
    const Pairs pairs{row, setting, at};
    const Floats tie = fraction(pairs.source(kTie) + pairs.target(kTie));
    store(hn::MulAdd(tie, all(0.99F), pairs.age()), ages + at);
  }
}

}  // namespace
}  // namespace sonde::mesh::causes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sonde::mesh::causes {

void forecast_row(const Row& row, const Setting& setting, float* probabilities) {
  SONDE_DISPATCH(forecast)(row, setting, probabilities);
}

void describe_row(const Row& row, const Setting& setting, float* details, std::size_t stride) {
  SONDE_DISPATCH(describe)(row, setting, details, stride);
}

void classify_row(const Row& row, const Setting& setting, float* kinds, std::size_t stride) {
  SONDE_DISPATCH(classify)(row, setting, kinds, stride);
}

void appraise_row(const Row& row, const Setting& setting, float* worths, std::size_t stride) {
  SONDE_DISPATCH(appraise)(row, setting, worths, stride);
}

void age_row(const Row& row, const Setting& setting, float* ages) {
  SONDE_DISPATCH(age)(row, setting, ages);
}

}  // namespace sonde::mesh::causes
#endif
