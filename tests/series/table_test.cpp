#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sonde/series.hpp"
#include "support/files.hpp"

namespace sonde::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;

std::vector<Series> read(std::string_view text, const SeriesTableOptions& options = {}) {
  return read_series(write_file("series.csv", text), options);
}

std::vector<std::string> names(const std::vector<Series>& all) {
  std::vector<std::string> found(all.size());
  std::ranges::transform(all, found.begin(), &Series::name);
  return found;
}

TEST(SeriesTable, ReadsAColumnPerSeries) {
  const auto all = read("When;cpu;disk\n1970-01-02;1,5;NA\n1970-01-03;2,5;4\n");
  ASSERT_THAT(names(all), ElementsAre("cpu", "disk"));
  EXPECT_THAT(all[0].values, ElementsAre(1.5, 2.5));
  EXPECT_THAT(all[1].values, ElementsAre(IsNan(), 4));
  EXPECT_THAT(all[1].times, ElementsAre(86400, 172800));
}

TEST(SeriesTable, ReadsANameColumnAndAValueColumn) {
  for (const std::string header : {"time,site,load\n", "time,whatever,load\n"}) {
    const auto all = read(header + "10,a,1\n10,b,2\n20,a,3\n20,b,4\n");
    ASSERT_THAT(names(all), ElementsAre("a", "b"));
    EXPECT_THAT(all[1].values, ElementsAre(2, 4));
    EXPECT_THAT(all[1].times, ElementsAre(10, 20));
  }
}

TEST(SeriesTable, NeedsNoTimesAndNoHeader) {
  const auto all = read("3\n1\n4\n");
  EXPECT_THAT(all.at(0).values, ElementsAre(3, 1, 4));
  EXPECT_THAT(all.at(0).times, IsEmpty());
}

TEST(SeriesTable, TakesNoSeriesFromRowNumbersUnlessAsked) {
  const std::string text = ",x\n0,5\n1,7\n2,6\n";
  EXPECT_THAT(names(read(text)), ElementsAre("x"));
  EXPECT_THAT(names(read("n,x\n1,5\n2,7\n", {.columns = {"n"}})), ElementsAre("n"));
}

TEST(SeriesTable, PicksColumnsOrNamedSeries) {
  EXPECT_THAT(names(read("a,b\n5,2\n3,4\n", {.columns = {"B"}})), ElementsAre("b"));
  EXPECT_THAT(names(read("name,value\na,1\nb,2\n", {.columns = {"b"}})), ElementsAre("b"));
  EXPECT_THAT(refusal([] { read("a,b\n5,2\n", {.columns = {"c"}}); }),
              HasSubstr("there is no column or series called \"c\""));
}

TEST(SeriesTable, OrdersRowsByTimeAndSaysWhatItDid) {
  const Series series = read("time,x\n120,3\n0,1\n,9\n60,2\n180,4\n180,5\n900,6\n").at(0);
  EXPECT_THAT(series.values, ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(series.notes, ElementsAre("dropped 1 row with no time", HasSubstr("sorted the rows"),
                                        HasSubstr("kept 1 row with the time of the row before"),
                                        HasSubstr("1 step unlike the usual 1m, the longest 12m")));
}

TEST(SeriesTable, SkipsARowOfUnitsAndSaysSo) {
  for (const std::string header : {"time,x\nUTC,ms\n", "time,x\n,[%]\n", "time,x\ntime,x\ns,-\n"}) {
    const Series series = read(header + "10,5\n20,7\n").at(0);
    EXPECT_EQ(series.name, "x");
    EXPECT_THAT(series.values, ElementsAre(5, 7));
    EXPECT_THAT(series.notes, ElementsAre(HasSubstr("for units")));
  }
  EXPECT_THAT(read("name,x\na,NA\nb,1\n").at(0).values, ElementsAre(IsNan()));
  EXPECT_THAT(refusal([] { read("name,x\na,oops\na,1\na,2\n"); }), HasSubstr("csv:2: column"));
  EXPECT_THAT(refusal([] { read("time,x\n1,oops\n2,1\n3,2\n"); }), HasSubstr("csv:2: column"));
}

TEST(SeriesTable, FollowsLocalTimeThroughTheHourThatComesTwice) {
  std::vector<std::string> rows;
  std::vector<double> times;
  for (const char* clock : {"01:30", "02:00", "02:30", "02:00", "02:30", "03:00"}) {
    rows.push_back(fmt::format("2024-10-27 {},{}\n", clock, rows.size()));
    times.push_back(1729985400 + 1800 * static_cast<double>(times.size()));
  }
  for (int pass = 0; pass < 2; ++pass, std::ranges::reverse(rows)) {
    const Series series = read(fmt::format("time,x\n{}", fmt::join(rows, "")),
                               {.spelling = {.timezone = "Europe/Paris"}})
                              .at(0);
    EXPECT_EQ(series.times, times);
    EXPECT_THAT(series.values, ElementsAre(0, 1, 2, 3, 4, 5));
  }
}

TEST(SeriesTable, PointsAtWhatIsWrong) {
  EXPECT_EQ(refusal([] { read("time,x\n1,5\n2,oops\n3,4\n"); }),
            "series.csv:3: column \"x\" holds \"oops\"; expected a number");
  EXPECT_EQ(refusal([] { read("time,x\n"); }), "series.csv: the table has a header and no rows");
}

}  // namespace
}  // namespace sonde::test
