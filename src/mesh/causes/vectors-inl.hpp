// Short names and quick approximations for the kernel. Highway includes this once per instruction
// set.
#if defined(SONDE_CAUSES_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SONDE_CAUSES_VECTORS_INL
#undef SONDE_CAUSES_VECTORS_INL
#else
#define SONDE_CAUSES_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <numbers>

#include "mesh/causes/pair_memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace sonde::mesh::causes::HWY_NAMESPACE {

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
  const Floats log2 = hn::MulAdd(hn::MulAdd(all(0.159F), m, all(-0.582F)), m, all(1.423F));
  return hn::MulAdd(log2, m, exponent) * all(std::numbers::ln2_v<float>);
}

HWY_INLINE Floats rough_exp(Floats values) {
  const Floats power = clamp(values, 20) * all(std::numbers::log2e_v<float>);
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

/// A gather takes as long as the rest of a forecast, so a short table is shuffled from registers.
HWY_INLINE Floats look_up(const float* table, std::size_t size, Ints indices) {
  if (size > 4 * kLanes) return hn::GatherIndex(FloatTag(), table, indices);
  const auto lanes = hn::IndicesFromVec(FloatTag(), hn::And(indices, all_bits(kLanes - 1)));
  Floats found = hn::TableLookupLanes(load(table), lanes);
  for (std::size_t first = kLanes; first < size; first += kLanes) {
    found = hn::IfThenElse(hn::RebindMask(FloatTag(), indices > all_bits(first - 1)),
                           hn::TableLookupLanes(load(table + first), lanes), found);
  }
  return found;
}

}  // namespace sonde::mesh::causes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
