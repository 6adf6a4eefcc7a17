#pragma once

#include <absl/time/time.h>

#include <optional>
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

/// Reads a date with an optional time of day: RFC 3339, "2 Jan 2024 3:04 PM", "02.01.24 15:04",
/// "Tue Jan 2 15:04:05 UTC 2024". One that gives no offset is taken to be in `zone`.
DateReadings parse_date(std::string_view text, const absl::TimeZone& zone);

/// A Unix time in seconds, or in the milli-, micro- or nanoseconds that its size shows it to be.
double unix_seconds(double number);

/// RFC 3339 in UTC, with fractions of a second only if there are any.
std::string format_time(double time);

/// Reads "90s", "1h30m", "1.5d" or "2w". A bare number is seconds.
std::optional<double> parse_duration(std::string_view text);

/// The shortest spelling that parse_duration reads back: "90s", "2h", "1d".
std::string format_duration(double seconds);

}  // namespace sonde::io
