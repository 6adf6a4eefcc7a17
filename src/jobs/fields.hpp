#pragma once

// Steps that the readers of schedulers' logs share.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "io/lines.hpp"
#include "io/numbers.hpp"
#include "io/pieces.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "jobs/collector.hpp"

namespace sonde::jobs {

/// Splits a line in which nothing is quoted or escaped.
inline void split_fields(std::string_view line, std::string_view delimiter,
                         std::vector<std::string_view>& fields) {
  fields.clear();
  if (delimiter.size() == 1) {
    io::for_each_piece(line, delimiter[0], [&](std::string_view field) {
      fields.emplace_back(field.data(), field.size());
    });
    return;
  }
  for (std::size_t end = line.find(delimiter); end != std::string_view::npos;
       end = line.find(delimiter)) {
    fields.push_back(line.substr(0, end));
    line.remove_prefix(end + delimiter.size());
  }
  fields.push_back(line);
}

/// The first line of `text` that is neither empty nor a comment; `text` moves on past it.
inline std::string_view take_line(std::string_view& text) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = io::trim(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (!line.empty() && !line.starts_with('#')) return line;
  }
  return {};
}

/// A time in Unix seconds or milliseconds. Schedulers write 0 for one that never came.
inline double unix_time(std::string_view text, std::string_view what, const io::LineReader& lines) {
  const std::optional<double> number = io::parse_plain_number(text);
  if (!number || !(std::abs(io::unix_seconds(*number)) < 1e11)) {
    lines.refuse_line(lines.line_number(),
                      fmt::format("{} is {}; expected a Unix time", what, io::quoted(text)));
  }
  return *number > 0 ? io::unix_seconds(*number) : kUnknown;
}

/// A Record::identity from the values that tell one run of a job from all others.
template <typename... Parts>
std::uint64_t identity(const Parts&... parts) {
  std::uint64_t sum = 0;
  ((sum = (sum ^ (sum >> 29U) ^ std::hash<Parts>()(parts)) * 0x9e3779b97f4a7c15), ...);
  return sum | 1U;
}

}  // namespace sonde::jobs
