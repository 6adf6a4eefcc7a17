#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace sonde::io {

/// Calls `visit(piece)` for each stretch of `line` between separators. It looks at eight bytes at a
/// time: cells are too short to repay a call to memchr each.
template <typename Visit>
void for_each_piece(std::string_view line, char separator, Visit visit) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  constexpr std::uint64_t kLowBits = 0x7f * kEachByte;
  const std::uint64_t separators = static_cast<unsigned char>(separator) * kEachByte;
  const char* start = line.data();
  const char* const end = start + line.size();
  const auto cut = [&](const char* at) {
    visit(std::string_view(start, at));
    start = at + 1;
  };
  const char* at = start;
  for (std::uint64_t word = 0; end - at >= 8; at += 8) {
    std::memcpy(&word, at, sizeof word);
    word ^= separators;
    // The top bit of each byte that is now zero.
    for (std::uint64_t hits = ~(((word & kLowBits) + kLowBits) | word | kLowBits); hits != 0;
         hits &= hits - 1) {
      cut(at + std::countr_zero(hits) / 8);
    }
  }
  for (; at != end; ++at) {
    if (*at == separator) cut(at);
  }
  visit(std::string_view(start, end));
}

}  // namespace sonde::io
