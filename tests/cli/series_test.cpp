#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/program.hpp"

namespace sonde::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string example(const std::string& name) {
  return run_sonde({"simulate", "series", "--example", name}).out;
}

json first_series(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out).at("series").at(0);
}

TEST(SegmentCommand, SaysWhenAndWhatChanged) {
  const Outcome outcome = run_sonde({"segment", "-"}, example("jump"));
  EXPECT_THAT(outcome.out, HasSubstr("value: 1 break in 1,024 points"));
  EXPECT_THAT(outcome.out, ContainsRegex("512 +[0-9.]+  level .* → .* \\(\\+(9|10)"));
}

TEST(SegmentCommand, KeepsTheShapeOfItsJson) {
  const json series = first_series(run_sonde({"segment", "-", "--json"}, example("jump")));
  EXPECT_EQ(series.at("name"), "value");
  EXPECT_EQ(series.at("breaks"), json({512}));
  EXPECT_FALSE(series.contains("break_times"));
  EXPECT_TRUE(series.at("code_length").is_number());
  EXPECT_EQ(series.at("segments").at(1).at("start"), 512);
  EXPECT_EQ(series.at("segments").at(1).at("end"), 1024);
  EXPECT_EQ(series.at("segments").at(1).at("order"), 1);
}

TEST(SegmentCommand, GivesTimesAndListsWhatItCannotSegment) {
  std::string table = "time,up,gone,\x1b[2J\n";
  for (int t = 0; t < 40; ++t) table += std::to_string(60 * t) + (t < 25 ? ",0,,1\n" : ",1,,1\n");
  EXPECT_EQ(first_series(run_sonde({"segment", "-", "--json"}, table)).at("break_times"),
            json({"1970-01-01T00:25:00Z"}));
  const std::string text = run_sonde({"segment", "-"}, table).out;
  EXPECT_THAT(text, HasSubstr("gone: no values"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
}

TEST(SegmentCommand, ItsShardsInOrderAreTheWholeRun) {
  std::string table = "series,value\n";
  for (int name = 0; name < 5; ++name) {
    for (int t = 0; t < 60; ++t)
      table += fmt::format("s{},{}\n", name, t * t % 7 + (t > 20 + name ? 50 : 0));
  }
  const auto series_of = [&](const std::string& shard) {
    return json::parse(run_sonde({"segment", "-", "--json", "--shard", shard}, table).out)
        .at("series");
  };
  const json whole = json::parse(run_sonde({"segment", "-", "--json"}, table).out).at("series");
  ASSERT_EQ(whole.size(), 5);
  for (const int count : {1, 3, 7}) {
    json joined = json::array();
    for (int number = 1; number <= count; ++number) {
      const json part = series_of(fmt::format("{}/{}", number, count));
      EXPECT_LE(part.size(), 5 / count + 1);
      joined.insert(joined.end(), part.begin(), part.end());
    }
    EXPECT_EQ(joined, whole) << count;
  }
  const std::string page = scratch_path("empty-shard.html");
  EXPECT_EQ(run_sonde({"segment", "-", "--shard", "1/7", "--report", page}, table).status, 0);
  for (const char* const wrong : {"0/3", "4/3", "1/0", "3", "-1/3", "1/3/5"}) {
    EXPECT_THAT(run_sonde({"segment", "-", "--shard", wrong}, table).err,
                HasSubstr("K from 1 to N"));
  }
}

TEST(SegmentCommand, RefusesAWrongCall) {
  const Outcome outcome = run_sonde({"segment", "-", "--search", "slow"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("expected one of auto, exact, fast, genetic"));
}

TEST(ForecastCommand, KeepsTheShapeOfItsJson) {
  const json series =
      first_series(run_sonde({"forecast", "-", "--horizon", "3", "--json"}, example("cycles")));
  for (const char* key : {"median", "lower", "upper", "times"}) EXPECT_EQ(series.at(key).size(), 3);
  EXPECT_EQ(series.at("times").at(0), "2024-02-12T16:00:00Z");
  EXPECT_THAT(run_sonde({"forecast", "-", "--horizon", "1", "--backtest"}, example("jump")).out,
              HasSubstr("same as now"));
}

TEST(WatchCommand, PrintsALineForEachChange) {
  const Outcome outcome = run_sonde({"watch", "-"}, example("jump"));
  const json change = json::parse(outcome.out);
  EXPECT_EQ(change.at("series"), "value");
  EXPECT_EQ(change.at("index"), 512);
  EXPECT_LE(change.at("detected_at_index"), 530);
  EXPECT_NEAR(change.at("after").at("level"), 10, 2);
}

TEST(WorkloadCommand, ForecastsRunningJobsOrWorkFromWhereItIsSettled) {
  std::string log = "accept,start,end\n";
  for (int hour = 0; hour <= 100; ++hour) {
    log += fmt::format("{0},{0},{1}\n", 3600 * hour, 3600 * (hour + 4));
  }
  const json running = first_series(run_sonde({"workload", "-", "--forecast", "--json"}, log));
  EXPECT_EQ(running.at("times").at(0), "1970-01-05T05:00:00Z");
  EXPECT_NEAR(running.at("median").at(0), 4, 0.1);
  EXPECT_THAT(run_sonde({"workload", "-", "--forecast", "--measure", "workload"}, log).out,
              HasSubstr("settled only up to 1970-01-05T00:00:00Z"));
}

TEST(WorkloadCommand, WritesTheSeriesAndReportsWhatItDropped) {
  const std::string log = "site,accept,start,end\n=a,3000,4000,9000\n=a,3600,3600,3700\nb,1,,\n";
  const std::string path = scratch_path("workload.csv");
  const Outcome outcome = run_sonde({"workload", "-", "--series", path}, log);
  EXPECT_THAT(outcome.out, HasSubstr("lack a timestamp: 1 (33.3% of jobs, 0% of work)"));
  EXPECT_THAT(outcome.out, ContainsRegex("=a .* 2 .* too short"));
  EXPECT_EQ(read_file(path),
            "time,site,workload\n1970-01-01T01:00:00Z,'=a,5100\n1970-01-01T02:00:00Z,'=a,1800\n"
            "1970-01-01T03:00:00Z,'=a,0\n");
  EXPECT_EQ(first_series(run_sonde({"segment", path, "--json"})).at("name"), "=a");
  EXPECT_EQ(first_series(run_sonde({"workload", "-", "--json"}, log)).at("work"), 5100);
}

}  // namespace
}  // namespace sonde::test
