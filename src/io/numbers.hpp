#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sonde::io {

/// A number as programs write it: "12", "-0.5", "1e9", "inf".
inline std::optional<double> parse_plain_number(std::string_view text) {
  const char* const end = text.data() + text.size();
  // Most are whole, and those are read several times faster as integers.
  std::uint64_t whole = 0;
  const char* at = text.data();
  for (; at != end && *at >= '0' && *at <= '9'; ++at) whole = 10 * whole + (*at - '0');
  if (at == end && !text.empty() && text.size() <= 15) return static_cast<double>(whole);

  double value = 0;
  const auto [stop, error] = std::from_chars(end - text.size(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

/// A number as people write it, given its decimal mark ('.' or ','): "1,234.5", "1 234,5", "+3",
/// "12%". Digits may be grouped with the other mark, a space or an apostrophe.
std::optional<double> parse_number(std::string_view text, char decimal_mark);

/// Whether a cell stands for no value: empty, "NA", "NaN", "null", "-" and the like.
bool is_missing(std::string_view text);

}  // namespace sonde::io
