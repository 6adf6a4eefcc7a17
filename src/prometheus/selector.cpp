#include "prometheus/selector.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "io/numbers.hpp"
#include "io/text.hpp"

namespace sonde::prometheus {

bool is_plain_selector(std::string_view expression) {
  std::string_view rest = io::trim(expression);
  if (rest.empty() || io::parse_plain_number(rest)) return false;
  const auto is_name_letter = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == ':'; };
  rest = io::trim({std::ranges::find_if_not(rest, is_name_letter), rest.end()});
  if (!rest.starts_with('{')) return rest.empty();
  char quote = 0;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    const char c = rest[at];
    if (quote == 0 && c == '}') return at + 1 == rest.size();
    if (quote == 0 && (c == '"' || c == '\'' || c == '`')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else if (c == '\\' && quote != '`') {
      ++at;
    }
  }
  return false;
}

}  // namespace sonde::prometheus
