#include "io/text.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

namespace sonde::io {
namespace {

/// Leading apostrophes are skipped, so that a name which is itself "'=x" survives a round trip.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const auto next = static_cast<unsigned char>(at + 1 < text.size() ? text[at + 1] : 0);
    if (byte < 0x20 || byte == 0x7f) {
      safe += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // the C1 controls, in UTF-8
      safe += fmt::format("\\x{:02x}", next);
      ++at;
    } else {
      safe += text[at];
    }
  }
  return safe;
}

std::string quoted(std::string_view text) {
  std::size_t shown = 80;
  if (text.size() <= shown) return fmt::format("\"{}\"", printable(text));
  while (shown > 0 && (text[shown] & 0xc0) == 0x80) --shown;  // not inside a character
  return fmt::format("\"{}...\"", printable(text.substr(0, shown)));
}

std::string csv_cell(std::string_view name) {
  std::string cell = looks_like_formula(name) ? "'" : "";
  cell += name;
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  return fmt::format("\"{}\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}));
}

std::string_view name_in_cell(std::string_view cell) {
  return cell.starts_with('\'') && looks_like_formula(cell) ? cell.substr(1) : cell;
}

std::string with_commas(std::size_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace sonde::io
