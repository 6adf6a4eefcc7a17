#include "io/numbers.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "io/text.hpp"

namespace sonde::io {
namespace {

/// Groups of three, or of two before the last as in India, after a first group with no leading 0.
bool is_well_grouped(const std::vector<std::string>& groups) {
  if (groups.size() == 1) return true;
  if (groups[0].empty() || groups[0].size() > 3 || groups[0][0] == '0') return false;
  return groups.back().size() == 3 &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](const auto& group) { return group.size() == 2 || group.size() == 3; });
}

}  // namespace

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  const std::string spelt = absl::StrReplaceAll(
      std::string(text), {{"\u2212", "-"}, {"\u00a0", " "}, {"\u202f", " "}, {"\u2019", "'"}});
  std::string_view digits = trim(spelt);
  const bool percent = digits.ends_with('%');
  if (percent) digits = trim(digits.substr(0, digits.size() - 1));
  std::string plain = digits.starts_with('-') ? "-" : "";
  if (digits.starts_with('-') || digits.starts_with('+')) digits.remove_prefix(1);
  if (digits.starts_with('-')) return std::nullopt;

  const std::string group_marks = decimal_mark == '.' ? ", '" : ". '";
  const std::size_t whole = std::min(digits.find(decimal_mark), digits.find_first_of("eE"));
  const std::vector<std::string> groups =
      absl::StrSplit(std::string(digits.substr(0, whole)), absl::ByAnyChar(group_marks));
  if (!is_well_grouped(groups)) return std::nullopt;
  for (const std::string& group : groups) plain += group;
  if (whole != std::string_view::npos) plain += digits.substr(whole);
  std::ranges::replace(plain, decimal_mark, '.');

  const std::optional<double> value = parse_plain_number(plain);
  return value && percent ? *value / 100 : value;
}

bool is_missing(std::string_view text) {
  constexpr std::array<std::string_view, 12> kSpellings = {
      "", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "unknown", "-", "--", "\u2014"};
  return std::ranges::any_of(kSpellings, [&](std::string_view spelling) {
    return std::ranges::equal(text, spelling, {}, absl::ascii_tolower);
  });
}

}  // namespace sonde::io
