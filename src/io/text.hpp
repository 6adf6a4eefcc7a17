#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sonde::io {

inline bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r'; }

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Text that is safe for a terminal: control characters are spelt out, as \x1b.
std::string printable(std::string_view text);

/// A user's text as a message shows it: printable, cut short if long, and in quotes.
std::string quoted(std::string_view text);

/// A name as a CSV cell. One that a spreadsheet would run as a formula gets an apostrophe first.
std::string csv_cell(std::string_view name);

/// The name in a cell: undoes csv_cell's apostrophe.
std::string_view name_in_cell(std::string_view cell);

/// 1234567 as "1,234,567".
std::string with_commas(std::size_t count);

/// "1 round", "2 rounds".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace sonde::io
