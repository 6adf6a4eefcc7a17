#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "sonde/replay.hpp"

namespace sonde {

Budget Budget::parse(std::string_view text) {
  text = io::trim(text);
  const bool is_percentage = text.ends_with('%');
  const bool is_count = text.find_first_not_of("0123456789") == std::string_view::npos;
  if (is_percentage) text = io::trim(text.substr(0, text.size() - 1));
  const double number = io::parse_plain_number(text).value_or(0) / (is_percentage ? 100 : 1);
  if (is_count && number > 0) {
    return {.count = static_cast<std::size_t>(std::min<double>(number, PairSet::kMaxSize))};
  }
  if (number > 0 && number <= 1) return {.share = number};
  refuse("expected a share above 0 and up to 100%, such as 10%, or a count of probes");
}

std::string Budget::text() const {
  return count > 0 ? std::to_string(count) : fmt::format("{:.6g}%", 100 * share);
}

std::size_t Budget::allowance(std::size_t offered) const {
  if (count > 0) return std::min(count, offered);
  // 29% of 100 is 29, although 0.29 * 100 falls just short of it.
  return static_cast<std::size_t>(share * static_cast<double>(offered) * (1 + 1e-14));
}

}  // namespace sonde
