#include "jobs/sacct_values.hpp"

#include <charconv>
#include <cmath>
#include <limits>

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

double second_reading(double time, const absl::TimeZone& zone) {
  if (std::isnan(time)) return time;
  const absl::Time moment = absl::FromUnixSeconds(static_cast<std::int64_t>(time));
  return time + absl::ToDoubleSeconds(zone.At(absl::ToCivilSecond(moment, zone)).post - moment);
}

}  // namespace

double parse_elapsed(std::string_view text) {
  double days = 0;
  double seconds = 0;
  while (const std::optional<std::uint32_t> count = take_count(text)) {
    if (take(text, '-')) {
      days = *count;
      continue;
    }
    seconds = 60 * seconds + *count;
    if (text.empty()) return 86400 * days + seconds;
    if (!take(text, ':')) break;
  }
  return kUnknown;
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

void settle_repeated_hour(Record& record, double elapsed, const absl::TimeZone& zone) {
  const Record first = record;
  const Record second{second_reading(first.accept, zone), second_reading(first.start, zone),
                      second_reading(first.end, zone)};
  double least_misfit = std::numeric_limits<double>::infinity();
  // Time runs forward, so only the last few of the three can be second readings.
  for (int late = 0; late <= 3; ++late) {
    const double accept = (late >= 3 ? second : first).accept;
    const double start = (late >= 2 ? second : first).start;
    const double end = (late >= 1 ? second : first).end;
    const double misfit = std::fmax(std::abs(end - start - elapsed), 0);  // 0 if any is unknown
    if (start < accept || end < start || misfit >= least_misfit) continue;
    least_misfit = misfit;
    record.accept = accept;
    record.start = start;
    record.end = end;
  }
}

}  // namespace sonde::jobs
