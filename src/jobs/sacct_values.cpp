#include "jobs/sacct_values.hpp"

#include <absl/strings/ascii.h>

#include <charconv>
#include <utility>

#include "jobs/collector.hpp"

namespace sonde::jobs {
namespace {

std::optional<std::uint32_t> take_count(std::string_view& text) {
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return count;
}

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

double parse_elapsed(std::string_view text) {
  if (text.empty() || text.size() > 15 || !absl::ascii_isdigit(text.back())) return kUnknown;
  std::int64_t days = 0;
  double minutes = 0;
  std::int64_t count = 0;
  for (const char c : text) {
    if (absl::ascii_isdigit(c)) {
      count = 10 * count + (c - '0');
    } else if (c == '-') {
      days = std::exchange(count, 0);
    } else if (c == ':') {
      minutes = 60 * minutes + static_cast<double>(std::exchange(count, 0));
    } else {
      return kUnknown;
    }
  }
  return 86400 * static_cast<double>(days) + 60 * minutes + static_cast<double>(count);
}

std::optional<std::vector<std::uint32_t>> parse_array_tasks(std::string_view list) {
  list = list.substr(0, list.find('%'));
  std::vector<std::uint32_t> tasks;
  do {
    const std::optional<std::uint32_t> first = take_count(list);
    const std::optional<std::uint32_t> last = take(list, '-') ? take_count(list) : first;
    const std::optional<std::uint32_t> step = take(list, ':') ? take_count(list) : 1;
    if (!first || !last || !step || *step == 0 || *last < *first) return std::nullopt;
    if (tasks.size() + (*last - *first) / *step >= kMaxArrayTasks) return std::nullopt;
    for (std::uint64_t task = *first; task <= *last; task += *step) tasks.push_back(task);
  } while (take(list, ','));
  if (!list.empty()) return std::nullopt;
  return tasks;
}

}  // namespace sonde::jobs
