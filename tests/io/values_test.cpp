// Numbers, times and text: the contents of one cell.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <absl/strings/str_replace.h>

#include "base/random.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/times.hpp"

namespace sonde::io {
namespace {

constexpr double kAfternoon = 1706713440;  // 2024-01-31T15:04:00Z

DateReadings utc(std::string_view text) { return parse_date(text, absl::UTCTimeZone()); }

TEST(Numbers, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_number("1,234,567.5", '.'), 1234567.5);
  EXPECT_EQ(parse_number("12,34,567", '.'), 1234567);
  EXPECT_EQ(parse_number("1.234,5", ','), 1234.5);
  EXPECT_EQ(parse_number("1\u202f234,5", ','), 1234.5);
  EXPECT_EQ(parse_number("1'234.5", '.'), 1234.5);
  EXPECT_EQ(parse_number("\u22121,5E+3", ','), -1500);
  EXPECT_EQ(parse_number("+12.5 %", '.'), 0.125);
}

TEST(Numbers, AreNotMadeUpFromBrokenText) {
  for (const char* text :
       {"", "1,5", "0,123", "1,2345", "1.2.3", "--1", "+-1", "12 ms", "0x10", "%"}) {
    EXPECT_EQ(parse_number(text, '.'), std::nullopt) << text;
  }
}

TEST(Numbers, SurviveGroupingInEitherConvention) {
  Random random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const std::uint64_t whole = random.bits() >> (16 + random.below(48));
    const std::string english = with_commas(whole) + ".25";
    const double value = static_cast<double>(whole) + 0.25;
    ASSERT_EQ(parse_number(english, '.'), value);
    ASSERT_EQ(parse_number(absl::StrReplaceAll(english, {{",", "."}, {".", ","}}), ','), value);
  }
}

TEST(Dates, AreReadInTheUsualSpellings) {
  for (const char* text :
       {"2024-01-31T15:04:00Z", "2024-01-31 15:04", "2024/01/31 15:04:00",
        "2024-01-31T16:34:00+01:30", "2024-01-31 10:04:00 -0500", "31.01.24 15:04",
        "31 Jan 2024 3:04 PM", "31-JAN-24 15:04", "January 31st, 2024 at 3:04pm",
        "Wed Jan 31 15:04:00 UTC 2024", "Wed, 31 Jan 2024 15:04:00 GMT"}) {
    EXPECT_EQ(utc(text).day_first, kAfternoon) << text;
    EXPECT_EQ(utc(text).month_first, kAfternoon) << text;
  }
  EXPECT_EQ(utc("2024-01-31T15:04:00.25Z").day_first, kAfternoon + 0.25);
  EXPECT_EQ(utc("1970-01-01 12:30 AM").day_first, 1800);
}

TEST(Dates, GiveBothReadingsWhereThereAreTwo) {
  EXPECT_EQ(utc("02/01/1970").day_first, 86400);
  EXPECT_EQ(utc("02/01/1970").month_first, 31 * 86400);
  EXPECT_EQ(utc("1/31/2024 15:04").day_first, std::nullopt);
  EXPECT_EQ(utc("1/31/2024 15:04").month_first, kAfternoon);
}

TEST(Dates, ThatCannotBeAreRefused) {
  for (const char* text : {"2023-02-29", "2023-02-29T00:00:00Z", "2024-01-31T15:04:0x",
                           "2024-13-01", "2024-01-31 25:00", "2024-01-31 15:60",
                           "2024-01-31 13:00 PM", "2024-01-31 15:04 CST", "15:04", "yesterday"}) {
    EXPECT_FALSE(utc(text).day_first || utc(text).month_first) << text;
  }
}

TEST(Dates, FollowDaylightSaving) {
  absl::TimeZone paris;
  ASSERT_TRUE(absl::LoadTimeZone("Europe/Paris", &paris));
  const auto in_utc = [&](const char* text) {
    return format_time(*parse_date(text, paris).day_first);
  };
  EXPECT_EQ(in_utc("2024-03-31 01:30"), "2024-03-31T00:30:00Z");
  EXPECT_EQ(in_utc("2024-03-31 03:30"), "2024-03-31T01:30:00Z");
  EXPECT_EQ(in_utc("2024-07-01 12:00Z"), "2024-07-01T12:00:00Z");
}

TEST(Dates, ReadBackAsTheyAreWritten) {
  Random random(2);
  for (int trial = 0; trial < 1000; ++trial) {
    const double time = static_cast<double>(random.below(std::uint64_t{1} << 35U)) / 8 - 1e9;
    ASSERT_EQ(utc(format_time(time)).day_first, time);
  }
}

TEST(UnixTimes, ShowTheirUnitByTheirSize) {
  for (const double scale : {1.0, 1e3, 1e6, 1e9})
    EXPECT_EQ(unix_seconds(kAfternoon * scale), kAfternoon);
}

TEST(Durations, AreReadAndWritten) {
  EXPECT_EQ(parse_duration("1h30m"), 5400);
  EXPECT_EQ(parse_duration("1.5 D"), 129600);
  EXPECT_EQ(parse_duration("90"), 90);
  for (const char* text : {"", "h", "-5", "1y", "1h30", "inf"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
  for (const char* text : {"250ms", "90s", "2h", "1d", "3w"}) {
    EXPECT_EQ(format_duration(*parse_duration(text)), text);
  }
}

TEST(Text, KeepsControlCharactersFromTheTerminal) {
  EXPECT_EQ(printable("a\x1b[2J\u009bé\n"), "a\\x1b[2J\\x9bé\\x0a");
  EXPECT_EQ(io::quoted(std::string(79, 'a') + "éé"),
            fmt::format("\"{}...\"", std::string(79, 'a')));
}

TEST(Text, NeverBecomesAFormula) {
  for (const std::string name : {"=1+1", "+1", "-1", "@x", "'=x"}) {
    EXPECT_EQ(csv_cell(name), fmt::format("'{}", name));
    EXPECT_EQ(name_in_cell(csv_cell(name)), name);
  }
  EXPECT_EQ(name_in_cell("'plain"), "'plain");
}

}  // namespace
}  // namespace sonde::io
