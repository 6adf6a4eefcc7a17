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

/// One pass over a date that sorts its parts into calendar numbers, month name, clock and offset.
/// Trying a list of formats with absl::ParseTime is an order of magnitude slower.
class DateScanner {
 public:
  DateScanner(std::string_view text, const absl::TimeZone& zone) : rest_(text), zone_(zone) {}

  DateReadings read() {
    if (const std::optional<double> time = read_usual_form()) return both(time);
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

  /// A short cut for "2024-01-31T15:04:00", with or without a Z, which is most of what programs
  /// write.
  std::optional<double> read_usual_form() {
    constexpr std::string_view kForm = "0000-00-00T00:00:00";
    const bool is_utc = rest_.size() == kForm.size() + 1 && rest_.back() == 'Z';
    if (!is_utc && rest_.size() != kForm.size()) return std::nullopt;
    bool fits = rest_[4] == '-' && rest_[7] == '-' && (rest_[10] == 'T' || rest_[10] == ' ') &&
                rest_[13] == ':' && rest_[16] == ':';
    const auto two_digits = [&](std::size_t at) {
      fits = fits && absl::ascii_isdigit(rest_[at]) && absl::ascii_isdigit(rest_[at + 1]);
      return 10 * (rest_[at] - '0') + (rest_[at + 1] - '0');
    };
    const auto [century, year, month, day, hour, minute, second] =
        std::array{two_digits(0),  two_digits(2),  two_digits(5), two_digits(8),
                   two_digits(11), two_digits(14), two_digits(17)};
    if (!fits || hour > 23 || minute > 59 || second > 59) return std::nullopt;
    clock_ = 3600 * hour + 60 * minute + second;  // if the date is impossible, so is the long way's
    if (is_utc) offset_ = 0;
    return time({100 * century + year, 4}, month, day);
  }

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
    if ((year.digits != 2 && year.digits != 4) || month > 12 || day > 31) return std::nullopt;
    if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;  // as POSIX has it
    const auto date = std::chrono::year(year.value) / month / day;
    if (!date.ok()) return std::nullopt;
    const long long local =
        std::chrono::sys_days(date).time_since_epoch().count() * 86400LL + clock_.value_or(0);
    static const absl::TimeZone utc = absl::UTCTimeZone();
    if (offset_ || zone_ == utc) {
      return static_cast<double>(local - offset_.value_or(0)) + fraction_;
    }
    const absl::Time moment = absl::FromCivil(absl::CivilSecond() + local, zone_);
    return static_cast<double>(absl::ToUnixSeconds(moment)) + fraction_;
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

DateReadings parse_date(std::string_view text, const absl::TimeZone& zone) {
  return DateScanner(text, zone).read();
}

double unix_seconds(double number) {
  // 1e11 seconds is the year 5138, and 1e11 milliseconds is 1973.
  for (int step = 0; step < 3 && std::abs(number) >= 1e11; ++step) number /= 1000;
  return number;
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
  return total;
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
