#include "io/times.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"

namespace sonde::io {
namespace {

constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
constexpr std::array<std::pair<std::string_view, double>, 6> kUnits = {
    {{"w", 604800}, {"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}, {"ms", 0.001}}};

bool is_date(int year, int month, int day) {
  return month <= 12 && day <= 31 && (std::chrono::year(year) / month / day).ok();
}

long long midnight(int year, int month, int day) {
  return std::chrono::sys_days(std::chrono::year(year) / month / day).time_since_epoch().count() *
         86400LL;
}

/// `local` counts the seconds since the zone's clocks showed 1970-01-01T00:00:00.
double from_local(long long local, const absl::TimeZone& zone) {
  static const absl::TimeZone utc = absl::UTCTimeZone();
  if (zone == utc) return static_cast<double>(local);
  return static_cast<double>(
      absl::ToUnixSeconds(absl::FromCivil(absl::CivilSecond() + local, zone)));
}

/// One pass over a date that sorts its parts into calendar numbers, month name, clock and offset.
/// Trying a list of formats with absl::ParseTime is an order of magnitude slower.
class DateScanner {
 public:
  DateScanner(std::string_view text, const absl::TimeZone& zone) : rest_(text), zone_(zone) {}

  DateReadings read() {
    while (!rest_.empty()) {
      if (!scan_part()) return {};
    }
    const auto [first, second, third] = numbers_;
    if (month_ > 0) {
      if (count_ == 1 && first.digits == 4) return both(time(first, month_, 1));
      if (count_ != 2) return {};
      return both(first.digits == 4 ? time(first, month_, second.value)
                                    : time(second, month_, first.value));
    }
    if (first.digits == 4 && count_ >= 2) {
      return both(time(first, second.value, count_ == 3 ? third.value : 1));
    }
    if (first.digits == 8 && count_ == 1 && clock_) {
      return both(time({first.value / 10000, 4}, first.value / 100 % 100, first.value % 100));
    }
    if (count_ != 3) return {};
    const std::optional<double> day_first = time(third, second.value, first.value);
    if (dotted_) return both(day_first);  // nobody writes the month first with dots
    return {day_first, time(third, first.value, second.value)};
  }

 private:
  struct Number {
    int value = 0;
    int digits = 0;
  };

  static DateReadings both(std::optional<double> time) { return {time, time}; }

  bool skip(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Number number() {
    Number found;
    for (; !rest_.empty() && absl::ascii_isdigit(rest_[0]) && found.digits < 9; ++found.digits) {
      found.value = 10 * found.value + (rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    return found;
  }

  bool scan_part() {
    const char next = rest_[0];
    if (absl::ascii_isalpha(next)) return scan_word();
    if (absl::ascii_isdigit(next)) {
      const Number found = number();
      if (skip(':')) return !clock_ && scan_clock(found.value);
      if (count_ == numbers_.size()) return false;
      numbers_[count_++] = found;
      return true;
    }
    rest_.remove_prefix(1);
    if (clock_ && count_ > 0 && (next == '+' || next == '-')) return scan_offset(next);
    dotted_ = dotted_ || next == '.';
    return next == ' ' || next == '-' || next == '/' || next == '.' || next == ',';
  }

  bool scan_clock(int hour) {
    const Number minute = number();
    const Number second = skip(':') ? number() : Number{0, 2};
    if (skip('.') || skip(',')) {
      const Number fraction = number();
      fraction_ = fraction.value / std::pow(10, fraction.digits);
    }
    clock_ = hour * 3600LL + minute.value * 60LL + second.value;
    return minute.digits == 2 && second.digits == 2 && minute.value < 60 && second.value <= 60 &&
           *clock_ <= 86400;
  }

  bool scan_offset(char sign) {
    const Number first = number();
    int minutes = skip(':') ? number().value : 0;
    if (first.digits == 4) minutes = first.value % 100;
    const int hours = first.digits == 4 ? first.value / 100 : first.value;
    if (first.digits == 0 || hours > 23 || minutes > 59) return false;
    offset_ = (sign == '-' ? -60 : 60) * (60 * hours + minutes);
    return true;
  }

  bool scan_word() {
    std::string word;
    for (; !rest_.empty() && absl::ascii_isalpha(rest_[0]); rest_.remove_prefix(1)) {
      word += absl::ascii_tolower(rest_[0]);
    }
    if (word == "t") return true;
    if (word == "z" || word == "utc" || word == "gmt") {
      offset_ = offset_.value_or(0);
      return true;
    }
    if (word == "am" || word == "pm") {
      constexpr int kNoon = 12 * 3600;
      if (!clock_ || *clock_ >= kNoon + 3600) return false;
      clock_ = *clock_ % kNoon + (word == "pm" ? kNoon : 0);
      return true;
    }
    if (word == "st" || word == "nd" || word == "rd" || word == "th" || word == "at") return true;
    const auto abbreviates = [&](std::string_view name) {
      return word.size() >= 3 && name.starts_with(word);
    };
    const auto* const month = std::ranges::find_if(kMonths, abbreviates);
    if (month == kMonths.end()) return std::ranges::any_of(kWeekdays, abbreviates);
    return std::exchange(month_, static_cast<int>(month - kMonths.begin()) + 1) == 0;
  }

  std::optional<double> time(Number year, int month, int day) const {
    if (year.digits != 2 && year.digits != 4) return std::nullopt;
    if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;  // as POSIX has it
    if (!is_date(year.value, month, day)) return std::nullopt;
    const long long local = midnight(year.value, month, day) + clock_.value_or(0);
    return (offset_ ? static_cast<double>(local - *offset_) : from_local(local, zone_)) + fraction_;
  }

  std::string_view rest_;
  const absl::TimeZone& zone_;
  std::array<Number, 3> numbers_{};
  std::size_t count_ = 0;
  int month_ = 0;
  bool dotted_ = false;
  std::optional<long long> clock_;
  double fraction_ = 0;
  std::optional<int> offset_;
};

}  // namespace

absl::TimeZone load_zone(const std::string& name) {
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(name, &zone)) {
    refuse("unknown time zone {}; expected a name such as Europe/Paris", quoted(name));
  }
  return zone;
}

double parse_usual_date(std::string_view text, const absl::TimeZone& zone) {
  constexpr std::string_view kForm = "0000-00-00T00:00:00";
  const bool is_utc = text.size() == kForm.size() + 1 && text.back() == 'Z';
  if ((!is_utc && text.size() != kForm.size()) || text[4] != '-' || text[7] != '-' ||
      (text[10] != 'T' && text[10] != ' ') || text[13] != ':' || text[16] != ':') {
    return NAN;
  }
  unsigned highest = 0;
  const auto two_digits = [&](std::size_t at) {
    const unsigned tens = static_cast<unsigned char>(text[at] - '0');
    const unsigned units = static_cast<unsigned char>(text[at + 1] - '0');
    highest = std::max({highest, tens, units});
    return static_cast<int>(10 * tens + units);
  };
  const int century = two_digits(0);
  const int year = 100 * century + two_digits(2);
  const int month = two_digits(5);
  const int day = two_digits(8);
  const int hour = two_digits(11);
  const int minute = two_digits(14);
  const int second = two_digits(17);
  if (highest > 9 || hour > 23 || minute > 59 || second > 59 || !is_date(year, month, day))
    return NAN;
  const long long local = midnight(year, month, day) + (3600 * hour + 60 * minute + second);
  return is_utc ? static_cast<double>(local) : from_local(local, zone);
}

DateReadings parse_any_date(std::string_view text, const absl::TimeZone& zone) {
  return DateScanner(text, zone).read();
}

double second_reading(double time, const absl::TimeZone& zone) {
  if (std::isnan(time)) return time;
  const absl::Time moment = absl::FromUnixSeconds(static_cast<std::int64_t>(time));
  return time + absl::ToDoubleSeconds(zone.At(absl::ToCivilSecond(moment, zone)).post - moment);
}

void unfold_repeated_hours(std::span<double> times, const absl::TimeZone& zone) {
  if (times.empty() || zone == absl::UTCTimeZone()) return;
  const bool is_newest_first = times.front() > times.back();
  if (is_newest_first) std::ranges::reverse(times);
  const auto comes_again = [&](double time) { return second_reading(time, zone) > time; };
  for (std::size_t at = 1; at < times.size(); ++at) {
    // A shorter step back is only a row a little out of order.
    if (!(times[at - 1] - times[at] >= 1800) || !comes_again(times[at - 1])) continue;
    for (; at < times.size() && comes_again(times[at]); ++at) {
      times[at] = second_reading(times[at], zone);
    }
  }
  if (is_newest_first) std::ranges::reverse(times);
}

std::optional<double> parse_moment(std::string_view text) {
  const DateReadings date = parse_date(text, absl::UTCTimeZone());
  return date.day_first == date.month_first ? date.day_first : std::nullopt;
}

std::string format_time(double time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ", absl::FromUnixMicros(std::llround(time * 1e6)),
                          absl::UTCTimeZone());
}

std::optional<double> parse_duration(std::string_view text) {
  const std::string lower = absl::AsciiStrToLower(std::string(trim(text)));
  if (const auto bare = parse_plain_number(lower)) {
    return std::isfinite(*bare) && *bare >= 0 ? bare : std::nullopt;
  }
  std::optional<double> total;
  for (std::string_view rest = lower; !rest.empty();) {
    const std::size_t unit_at = std::min(rest.find_first_not_of("0123456789."), rest.size());
    const std::size_t end = std::min(rest.find_first_of("0123456789", unit_at), rest.size());
    const auto count = parse_plain_number(rest.substr(0, unit_at));
    const auto* const unit = std::ranges::find(kUnits, trim(rest.substr(unit_at, end - unit_at)),
                                               [](const auto& entry) { return entry.first; });
    if (!count || unit == kUnits.end()) return std::nullopt;
    total = total.value_or(0) + *count * unit->second;
    rest.remove_prefix(end);
  }
  return total && std::isfinite(*total) ? total : std::nullopt;
}

std::string format_duration(double seconds) {
  for (const auto& [name, length] : kUnits) {
    const double count = std::round(seconds / length);
    if (count >= 1 && std::abs(count * length - seconds) < 1e-9) {
      return fmt::format("{:.0f}{}", count, name);
    }
  }
  return fmt::format("{}s", seconds);
}

}  // namespace sonde::io
