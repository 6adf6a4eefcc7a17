#include "mesh/causes/scan.hpp"

#include <bit>

#include "base/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mesh/causes/scan.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h:
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sonde::mesh::causes::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<float> kTag;
constexpr std::size_t kLanes = hn::MaxLanes(kTag);

template <typename BarAt>
HWY_INLINE std::size_t above(const float* values, std::size_t count, BarAt bar_at,
                             std::uint32_t* found) {
  std::size_t hits = 0;
  for (std::size_t at = 0; at < count; at += kLanes) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(kTag, hn::LoadU(kTag, values + at) > bar_at(at),
                      reinterpret_cast<std::uint8_t*>(&bits));
    for (; bits != 0 && at + std::countr_zero(bits) < count; bits &= bits - 1) {
      found[hits++] = at + std::countr_zero(bits);
    }
  }
  return hits;
}

std::size_t above_one(const float* values, std::size_t count, float bar, std::uint32_t* found) {
  const auto bar_at = [bar](std::size_t /*at*/) HWY_ATTR { return hn::Set(kTag, bar); };
  return above(values, count, bar_at, found);
}

std::size_t above_each(const float* values, std::size_t count, const float* bars,
                       std::uint32_t* found) {
  const auto bar_at = [bars](std::size_t at) HWY_ATTR { return hn::LoadU(kTag, bars + at); };
  return above(values, count, bar_at, found);
}

std::size_t largest(const float* values, std::size_t count) {
  auto most = hn::Set(kTag, values[0]);
  std::size_t at = 0;
  for (; at + kLanes < count; at += kLanes) most = hn::Max(most, hn::LoadU(kTag, values + at));
  const auto tail =
      hn::IfThenElse(hn::FirstN(kTag, count - at), hn::LoadU(kTag, values + at), most);
  most = hn::MaxOfLanes(kTag, hn::Max(most, tail));
  for (at = 0; at < count; at += kLanes) {
    const auto lane = hn::FindFirstTrue(kTag, hn::LoadU(kTag, values + at) == most);
    if (lane >= 0) return at + lane;
  }
  return 0;
}

}  // namespace
}  // namespace sonde::mesh::causes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sonde::mesh::causes {

std::size_t find_above(const float* values, std::size_t count, float bar, std::uint32_t* found) {
  return SONDE_DISPATCH(above_one)(values, count, bar, found);
}

std::size_t find_above(const float* values, std::size_t count, const float* bars,
                       std::uint32_t* found) {
  return SONDE_DISPATCH(above_each)(values, count, bars, found);
}

std::size_t find_largest(const float* values, std::size_t count) {
  return SONDE_DISPATCH(largest)(values, count);
}

}  // namespace sonde::mesh::causes
#endif
