#pragma once

#include <absl/time/time.h>

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sonde::io {

// Times are seconds since the Unix epoch, and durations are seconds, both as doubles.

/// Refuses a name that is not in the system's time zone database.
absl::TimeZone load_zone(const std::string& name);

/// What a date such as 01/02/2024 could mean. Most spellings read the same both ways.
struct DateReadings {
  std::optional<double> day_first;
  std::optional<double> month_first;
};

// The two halves of parse_date. The first is a short cut for "2024-01-31T15:04:00", with or without
// a Z, which is most of what programs write; it gives NaN for anything else.
double parse_usual_date(std::string_view text, const absl::TimeZone& zone);
DateReadings parse_any_date(std::string_view text, const absl::TimeZone& zone);

/// Reads a date with an optional time of day: RFC 3339, "2 Jan 2024 3:04 PM", "02.01.24 15:04",
/// "Tue Jan 2 15:04:05 UTC 2024". One that gives no offset is taken to be in `zone`.
inline DateReadings parse_date(std::string_view text, const absl::TimeZone& zone) {
  const double time = parse_usual_date(text, zone);
  return std::isnan(time) ? parse_any_date(text, zone) : DateReadings{time, time};
}

/// When clocks go back, an hour's local times come twice, and parse_date gives the first. This
/// gives the second; any other time stays as it is.
double second_reading(double time, const absl::TimeZone& zone);

/// Where a column of times in order goes through such an hour twice, corrects the second pass.
void unfold_repeated_hours(std::span<double> times, const absl::TimeZone& zone);

/// A date that stands alone, with no column to settle day and month, so it must read only one way.
/// One that gives no offset is in UTC.
std::optional<double> parse_moment(std::string_view text);

/// A Unix time in seconds, or in the milli-, micro- or nanoseconds that its size shows it to be.
inline double unix_seconds(double number) {
  // 1e11 seconds is the year 5138, and 1e11 milliseconds is 1973.
  for (int step = 0; step < 3 && std::abs(number) >= 1e11; ++step) number /= 1000;
  return number;
}

/// RFC 3339 in UTC, with fractions of a second only if there are any.
std::string format_time(double time);

/// Reads "90s", "1h30m", "1.5d" or "2w". A bare number is seconds.
std::optional<double> parse_duration(std::string_view text);

/// The shortest spelling that parse_duration reads back: "90s", "2h", "1d".
std::string format_duration(double seconds);

}  // namespace sonde::io
