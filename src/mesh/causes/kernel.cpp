#include "mesh/causes/kernel.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mesh/causes/kernel.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h:
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sonde::mesh::causes::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using Mask = hn::Mask<FloatTag>;
constexpr std::size_t kLanes = hn::MaxLanes(FloatTag());

HWY_INLINE Floats all(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Ints all_bits(std::uint32_t value) { return hn::Set(IntTag(), static_cast<int>(value)); }
HWY_INLINE Floats load(const float* from) { return hn::LoadU(FloatTag(), from); }
HWY_INLINE Ints load(const std::uint32_t* from) {
  return hn::LoadU(IntTag(), reinterpret_cast<const std::int32_t*>(from));
}
HWY_INLINE void store(Floats values, float* to) { hn::StoreU(values, FloatTag(), to); }
HWY_INLINE Floats to_floats(Ints values) { return hn::ConvertTo(FloatTag(), values); }
HWY_INLINE Floats square(Floats values) { return values * values; }
HWY_INLINE Floats fraction(Floats values) { return values - hn::Floor(values); }
HWY_INLINE Floats clamp(Floats values, float bound) {
  return hn::Min(hn::Max(values, all(-bound)), all(bound));
}
HWY_INLINE Mask has_bit(Ints words, std::uint32_t bit) {
  return hn::RebindMask(FloatTag(), hn::TestBit(words, all_bits(bit)));
}

// The blend learns from these same approximations, so three digits are plenty, and they take a
// third of the time of Highway's own.

HWY_INLINE Floats rough_log(Floats values) {
  const Ints bits = hn::BitCast(IntTag(), values);
  const Floats exponent = to_floats(hn::ShiftRight<23>(bits) - all_bits(127));
  const Floats m = to_floats(hn::And(bits, all_bits(0x7fffff))) * all(0x1p-23F);
  const Floats log2 = hn::MulAdd(hn::MulAdd(all(0.1564F), m, all(-0.5773F)), m, all(1.4209F));
  return hn::MulAdd(log2, m, exponent) * all(0.693147F);
}

HWY_INLINE Floats rough_exp(Floats values) {
  const Floats power = clamp(values, 20) * all(1.442695F);
  const Floats whole = hn::Floor(power);
  const Floats f = power - whole;
  const Floats rise = hn::MulAdd(hn::MulAdd(all(0.0782F), f, all(0.2262F)), f, all(0.6956F));
  const Ints scale = hn::ShiftLeft<23>(hn::ConvertTo(IntTag(), whole) + all_bits(127));
  return hn::MulAdd(rise, f, all(1)) * hn::BitCast(FloatTag(), scale);
}

HWY_INLINE Floats log_odds(Floats chance) {
  return rough_log((chance + all(1e-4F)) * hn::ApproximateReciprocal(all(1.0001F) - chance));
}

HWY_INLINE Ints byte_of(Ints words, std::size_t index) {
  return hn::And(hn::ShiftRightSame(words, static_cast<int>(8 * index)), all_bits(0xff));
}

HWY_INLINE Floats ratio_of(Ints words, std::size_t index) {
  return hn::BitCast(FloatTag(),
                     hn::ShiftLeft<kRatioShift>(byte_of(words, index)) + all_bits(kRatioBias));
}

/// A vector of pairs, from position `at` of a row. Whatever a caller leaves unused is compiled
/// away.
class Pairs {
 public:
  HWY_INLINE Pairs(const Row& row, const Setting& setting, std::size_t at)
      : row_(row), setting_(setting), at_(at) {
    stamps =
        hn::PromoteTo(IntTag(), hn::LoadU(hn::Rebind<std::uint16_t, IntTag>(), row.stamps + at));
    age = to_floats(hn::And(all_bits(setting.round) - stamps, all_bits(kRoundMask)));
    run_chains();
    forecast_level();
    pass = source(kPass) * target(kPass);
    for (std::size_t layer = 0; layer < row.link_count; ++layer) {
      pass = pass * of_link(layer, &RowLinks::pass);
    }
    causal = all(1) - pass * (all(1) - own);
    set_features();
  }

  HWY_INLINE Floats source(std::size_t trait) const { return all((*row_.source)[trait]); }
  HWY_INLINE Floats target(std::size_t trait) const {
    return load(row_.targets + trait * row_.stride + at_);
  }
  HWY_INLINE Floats of_link(std::size_t layer, const float* RowLinks::* table) const {
    const RowLinks& links = row_.links[layer];
    return hn::GatherIndex(FloatTag(), links.*table, load(links.group + at_));
  }

  HWY_INLINE Floats probability() const {
    Floats odds = all(0);
    for (std::size_t index = 0; index < kFeatureCount; ++index) {
      odds = hn::MulAdd(features[index], all(setting_.weights[index]), odds);
    }
    return all(1) / (all(1) + rough_exp(hn::Neg(odds)));
  }

  Ints stamps;
  Floats age;
  std::array<Floats, kKinds> kind;
  std::array<Floats, kChains> broken;
  Floats own;           ///< the chance that the pair fails by itself
  Floats own_variance;  ///< of that chance
  Floats count;         ///< of signals behind its level
  Floats level;
  Floats level_variance;
  Floats pass;    ///< the chance that no wider cause breaks it
  Floats causal;  ///< the chance that any cause does
  std::array<Floats, kFeatureCount> features;

 private:
  HWY_INLINE void run_chains() {
    const Ints chains = load(row_.chains + at_);
    const Ints evidence = load(row_.evidence + at_);
    kind[kChains] = source(kKindWeight + kChains) * target(kKindWeight + kChains);
    Floats total = kind[kChains];
    own = total * all(kPairKinds[kChains].fails_healthy);
    Floats moment = own * all(kPairKinds[kChains].fails_healthy);
    for (std::size_t index = 0; index < kChains; ++index) {
      const PairKind& is = kPairKinds[index];
      // 1 + mixing stands for exp(rate * age).
      const Floats mixing = age * hn::MulAdd(age, all(is.rate() * is.rate() / 2), all(is.rate()));
      const Floats then = square(to_floats(byte_of(chains, index)) * all(1 / kChanceScale));
      broken[index] = hn::MulAdd(mixing, all(is.broken_share()), then) / (all(1) + mixing);
      kind[index] =
          source(kKindWeight + index) * target(kKindWeight + index) * ratio_of(evidence, index);
      const auto mean = [&](float healthy, float if_broken) HWY_ATTR {
        return hn::MulAdd(broken[index], all(if_broken - healthy), all(healthy));
      };
      total = total + kind[index];
      own = hn::MulAdd(kind[index], mean(is.fails_healthy, is.fails_broken), own);
      moment = hn::MulAdd(
          kind[index], mean(is.fails_healthy * is.fails_healthy, is.fails_broken * is.fails_broken),
          moment);
    }
    const Floats scale = all(1) / total;
    for (Floats& share : kind) share = share * scale;
    own = own * scale;
    own_variance = moment * scale - square(own);
  }

  HWY_INLINE void forecast_level() {
    fitted_ = all(setting_.signal_mean);
    for (std::size_t rank = 0; rank < kRank; ++rank) {
      fitted_ = hn::MulAdd(source(kFactor + rank), target(kFactor + rank), fitted_);
    }
    fitted_variance_ = source(kMisfit) * target(kMisfit);

    const Ints levels = load(row_.levels + at_);
    count = to_floats(byte_of(levels, 0));
    // Its own errors, with those of its endpoints counted as two more; then the error of its mean,
    // and drift.
    const Floats noise = hn::MulAdd(square(ratio_of(levels, 1)), count - all(1),
                                    all(2) * source(kNoise) * target(kNoise));
    const Floats per_noise =
        hn::ApproximateReciprocal(count + all(1e-3F)) + hn::MulAdd(age, all(0.02F), all(1));
    const Floats variance = noise * per_noise * hn::ApproximateReciprocal(count + all(1));
    level = hn::IfThenElse(count > all(0), to_floats(hn::ShiftRight<16>(levels)) * all(kLevelStep),
                           fitted_);
    level_variance = hn::IfThenElse(count > all(0), variance, fitted_variance_);
  }

  HWY_INLINE void set_features() {
    const Floats shift = source(kShift) + target(kShift) - all(setting_.threshold);
    const Floats doubt = source(kShiftVariance) + target(kShiftVariance) + all(1e-8F);
    const auto deviations = [&](Floats mean, Floats variance) HWY_ATTR {
      return (mean + shift) * hn::ApproximateReciprocalSqrt(variance + doubt) *
             all(setting_.signal_trust);
    };
    const Floats past = deviations(level, level_variance);
    // Errors have heavy tails, so log odds grow only as the logarithm of the distance.
    const Floats odds_by_level = hn::CopySign(
        hn::Min(all(2) * rough_log(hn::MulAdd(hn::Abs(past), all(1.5F), all(1))), all(8)), past);
    const Floats odds = log_odds(causal);
    const Floats mirror = load(row_.mirror + at_);
    const Mask has_level = count > all(0);
    const Mask was_probed = has_bit(stamps, kWasProbed);
    const Floats recency =
        square(hn::ApproximateReciprocal(hn::MulAdd(age, all(0.125F), all(0.6F))));

    features[kCausalOdds] = odds;
    features[kConstant] = all(1);
    features[kOwnLevel] = hn::IfThenElseZero(has_level, odds_by_level);
    features[kFittedLevel] = hn::IfThenZeroElse(has_level, odds_by_level);
    features[kBothLevels] =
        hn::IfThenElseZero(has_level, clamp(deviations(fitted_, fitted_variance_), 4));
    features[kNeverProbed] = hn::IfThenZeroElse(was_probed, all(1));
    features[kOddsIfNeverProbed] = hn::IfThenZeroElse(was_probed, odds);
    features[kOwnOdds] = log_odds(own) - odds;
    features[kLastResult] = hn::IfThenElseZero(
        was_probed, hn::IfThenElse(has_bit(stamps, kLastFailed), recency, hn::Neg(recency)));
    features[kMirror] = mirror * all(4);
    features[kOddsIfMirrored] = hn::Abs(mirror) * odds;
    features[kOddsSquared] = odds * hn::Abs(odds) * all(1.0F / 6);
  }

  const Row& row_;
  const Setting& setting_;
  std::size_t at_;
  Floats fitted_;
  Floats fitted_variance_;
};

template <typename Bar>
HWY_INLINE std::size_t find_above_bar(const float* values, std::size_t count, Bar bar,
                                      std::uint32_t* found) {
  std::size_t hits = 0;
  for (std::size_t at = 0; at < count; at += kLanes) {
    const Mask above = hn::And(load(values + at) > bar(at), hn::FirstN(FloatTag(), count - at));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(FloatTag(), above, reinterpret_cast<std::uint8_t*>(&bits));
    for (; bits != 0; bits &= bits - 1)
      found[hits++] = at + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits);
  }
  return hits;
}

}  // namespace

void forecast(const Row& row, const Setting& setting, float* HWY_RESTRICT probabilities) {
  for (std::size_t at = 0; at < row.count; at += kLanes) {
    store(hn::Min(Pairs(row, setting, at).probability(), all(setting.ceiling)), probabilities + at);
  }
}

void describe(const Row& row, const Setting& setting, float* HWY_RESTRICT details,
              std::size_t stride) {
  for (std::size_t at = 0; at < row.count; at += kLanes) {
    const Pairs pairs(row, setting, at);
    float* const out = details + at;
    for (std::size_t index = 0; index < kFeatureCount; ++index) {
      store(pairs.features[index], out + (kFirstFeature + index) * stride);
    }
    store(pairs.own, out + kOwn * stride);
    store(pairs.level, out + kLevel * stride);
    store(pairs.level_variance, out + kLevelVariance * stride);
    for (std::size_t index = 0; index < kChains; ++index) {
      store(pairs.broken[index], out + (kBroken + index) * stride);
    }
  }
}

void classify(const Row& row, const Setting& setting, float* HWY_RESTRICT kinds,
              std::size_t stride) {
  for (std::size_t at = 0; at < row.count; at += kLanes) {
    const Pairs pairs(row, setting, at);
    for (std::size_t index = 0; index < kKinds; ++index) {
      store(hn::IfThenElseZero(has_bit(pairs.stamps, kWasProbed), pairs.kind[index]),
            kinds + index * stride + at);
    }
  }
}

/// Worth is counted in wrong verdicts saved.
void appraise(const Row& row, const Setting& setting, float* HWY_RESTRICT worths,
              std::size_t stride) {
  constexpr float kHorizon = 2;  // rounds for which a lesson about a chain pays
  constexpr float kUrgency =
      12;  // an unseen lasting failure costs an operator this many errors a round
  constexpr float kTrust = 0.6F;  // in what a probe is expected to tell of its causes
  for (std::size_t at = 0; at < row.count; at += kLanes) {
    const Pairs pairs(row, setting, at);
    const Floats chance = pairs.probability();
    const Floats works = all(1) - chance;
    const Floats spread = chance * works;
    const Floats per_causal_spread =
        hn::ApproximateReciprocal(hn::MulAdd(pairs.causal, all(1) - pairs.causal, all(1e-4F)));

    // What the result would teach of the pair's chain, for the rounds to come.
    const Floats lesson =
        all(kHorizon) * square(pairs.pass * pairs.own_variance) * per_causal_spread;
    // The rounds for which a lasting failure would have gone unseen: hazard * age^2 / 2.
    const Floats hazard = pairs.kind[kProneKind] * all(kPairKinds[kProneKind].breaks);
    const Floats vigil = all(kUrgency / 2) * hazard * square(pairs.age) * pairs.pass * works;
    // Where the signal makes the blend surer than the causes are, those two matter less.
    const Floats later = (lesson + vigil) * hn::Min(spread * per_causal_spread, all(1));
    // The first signals of a pair fix its level.
    const Floats novelty = spread * hn::ApproximateReciprocal(all(1) + square(pairs.count));

    const Floats jitter = fraction(hn::MulAdd(pairs.source(kTie) + all(setting.salt + 1),
                                              pairs.target(kTie) * all(97), pairs.source(kTie)));
    const Floats own =
        (hn::Min(chance, works) + later + novelty) * hn::MulAdd(jitter, all(0.1F), all(1));
    const Floats lever = square(all(1) - pairs.causal) * per_causal_spread *
                         hn::MulAdd(jitter, all(0.2F * kTrust), all(kTrust));
    Floats with_links = own;
    for (std::size_t layer = 0; layer < row.link_count; ++layer) {
      with_links = hn::MulAdd(lever, pairs.of_link(layer, &RowLinks::reach), with_links);
    }
    store(own, worths + kOwnWorth * stride + at);
    store(lever, worths + kLever * stride + at);
    store(hn::MulAdd(lever, pairs.source(kReach), with_links), worths + kForSource * stride + at);
    store(hn::MulAdd(lever, pairs.target(kReach), with_links), worths + kForTarget * stride + at);
  }
}

void age(const Row& row, const Setting& setting, float* HWY_RESTRICT ages) {
  for (std::size_t at = 0; at < row.count; at += kLanes) {
    const Pairs pairs(row, setting, at);
    const Floats tie = fraction(pairs.source(kTie) + pairs.target(kTie));
    store(hn::MulAdd(tie, all(0.99F), pairs.age), ages + at);
  }
}

std::size_t above_one(const float* values, std::size_t count, float least, std::uint32_t* found) {
  return find_above_bar(values, count, [=](std::size_t) HWY_ATTR { return all(least); }, found);
}

std::size_t above_each(const float* values, std::size_t count, const float* bars,
                       std::uint32_t* found) {
  return find_above_bar(
      values, count, [=](std::size_t at) HWY_ATTR { return load(bars + at); }, found);
}

std::size_t largest(const float* values, std::size_t count) {
  Floats most = all(values[0]);
  for (std::size_t at = 0; at < count; at += kLanes) {
    most =
        hn::IfThenElse(hn::FirstN(FloatTag(), count - at), hn::Max(most, load(values + at)), most);
  }
  most = hn::MaxOfLanes(FloatTag(), most);
  for (std::size_t at = 0; at < count; at += kLanes) {
    const auto lane = hn::FindFirstTrue(FloatTag(), load(values + at) == most);
    if (lane >= 0) return at + lane;
  }
  return 0;
}

}  // namespace sonde::mesh::causes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sonde::mesh::causes {

HWY_EXPORT(forecast);
HWY_EXPORT(describe);
HWY_EXPORT(classify);
HWY_EXPORT(appraise);
HWY_EXPORT(age);
HWY_EXPORT(above_one);
HWY_EXPORT(above_each);
HWY_EXPORT(largest);

void forecast_row(const Row& row, const Setting& setting, float* probabilities) {
  HWY_DYNAMIC_DISPATCH(forecast)(row, setting, probabilities);
}

void describe_row(const Row& row, const Setting& setting, float* details, std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(describe)(row, setting, details, stride);
}

void classify_row(const Row& row, const Setting& setting, float* kinds, std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(classify)(row, setting, kinds, stride);
}

void appraise_row(const Row& row, const Setting& setting, float* worths, std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(appraise)(row, setting, worths, stride);
}

void age_row(const Row& row, const Setting& setting, float* ages) {
  HWY_DYNAMIC_DISPATCH(age)(row, setting, ages);
}

std::size_t find_above(const float* values, std::size_t count, float least, std::uint32_t* found) {
  return HWY_DYNAMIC_DISPATCH(above_one)(values, count, least, found);
}

std::size_t find_above(const float* values, std::size_t count, const float* bars,
                       std::uint32_t* found) {
  return HWY_DYNAMIC_DISPATCH(above_each)(values, count, bars, found);
}

std::size_t find_largest(const float* values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(largest)(values, count);
}

}  // namespace sonde::mesh::causes
#endif
