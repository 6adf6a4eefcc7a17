#include "sonde/jobs.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "base/random.hpp"
#include "support/files.hpp"

namespace sonde::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr double kDay = 86400;

JobLog read(std::string_view text, const JobLogOptions& options = {}) {
  return read_jobs(std::vector{write_file("jobs.log", text)}, options);
}

/// An SWF line from "submit wait run".
std::string swf(const std::string& times, const std::string& partition = "1") {
  return " 1 " + times + " 4 -1 -1 4 60 -1 1 7 8 -1 3 " + partition + " -1 -1\n";
}

/// Jobs that arrive at random, `rate` a day.
void add_jobs(Site& site, double from, double to, double rate, Random& random) {
  double time = from;
  while ((time += random.exponential() * kDay / rate) < to) {
    const double start = time + 3000 * random.exponential();
    site.jobs.push_back({time, start, start + 3600 * std::exp(random.normal())});
  }
}

TEST(Swf, ReadsTimesAndNamesSites) {
  const JobLog log =
      read("; UnixStartTime: 1000\n; Partition: 1 north  \n; Partition: 2 north\n" + swf("0 5 10") +
           "\n" + swf("2.5 0 100", "2") + swf("3 0 1", "9") + swf("3 0 0.5", "-1"));
  EXPECT_THAT(log.sites,
              ElementsAre(FieldsAre("north (2)", ElementsAre(FieldsAre(1002.5, 1002.5, 1102.5))),
                          FieldsAre("north", ElementsAre(FieldsAre(1000, 1005, 1015))),
                          FieldsAre("partition 9", testing::SizeIs(1)),
                          FieldsAre("unknown", testing::SizeIs(1))));
  EXPECT_EQ(log.last_accept, 1003);
}

TEST(Swf, GroupsAsAsked) {
  const std::string text = swf("0 0 1") + swf("0 0 1", "2");
  EXPECT_THAT(read(text, {.by = "none"}).sites, ElementsAre(FieldsAre("all", testing::SizeIs(2))));
  EXPECT_EQ(read(text, {.by = "queue"}).sites.at(0).name, "queue 3");
  EXPECT_THAT(refusal([&] { read(text, {.by = "colour"}); }), HasSubstr("queue, user and group"));
}

TEST(Swf, CountsWhatEachRuleDrops) {
  const std::string text =
      swf("0 0 10") + swf("0 0 -1") + swf("0 -1 30") + swf("0 0 -99") + swf("0 0 86400");
  const JobLog log = read(text, {.max_runtime = kDay});
  EXPECT_EQ(log.jobs, 5);
  EXPECT_EQ(log.work, 86440);
  EXPECT_THAT(log.dropped, ElementsAre(FieldsAre("lack a timestamp", 2, 30),
                                       FieldsAre("have their times out of order", 1, 0),
                                       FieldsAre("ran for --max-runtime or more", 1, kDay)));
  EXPECT_EQ(read(text).sites[0].jobs.size(), 2);
}

TEST(Swf, KeepsTheJobsOfALogWithNoQueueingTimes) {
  const JobLog log = read(swf("7 -1 10"));
  EXPECT_THAT(log.sites.at(0).jobs, ElementsAre(FieldsAre(7, 7, 17)));
  EXPECT_THAT(log.notes, ElementsAre(HasSubstr("has no queueing times")));
}

TEST(Swf, PointsAtABadLine) {
  EXPECT_EQ(refusal([] { read(swf("0 0 1") + "2 5 0\n"); }),
            "jobs.log:2: the job has 3 fields; expected 18");
  EXPECT_EQ(refusal([] { read(swf("0 0 1") + swf("0 x 1")); }),
            "jobs.log:2: the wait time is \"x\"; expected a number");
}

TEST(JobTable, ReadsTheSlidesColumns) {
  const JobLog log = read(
      "Name of CE,Userinterface_regjob_Epoch,logmonitor_accepted_Epoch,logmonitor_running_Epoch,"
      "logmonitor_done_Epoch,Worker Node Time\n"
      "ce1,1219999000,1220000000,1220000100,1220000500,400\n"
      "ce1,1219999000,1220000000,0,1220000500,0\n"
      "ce1,1219999000,1220000000,1220000100,,0\n");
  EXPECT_THAT(log.sites, ElementsAre(FieldsAre(
                             "ce1", ElementsAre(FieldsAre(1220000000, 1220000100, 1220000500)))));
  EXPECT_THAT(log.dropped, ElementsAre(FieldsAre("lack a timestamp", 2, 0)));
}

TEST(JobTable, CorrectsEarlierRowsOnceTheDateOrderIsSettled) {
  const JobLog log = read(
      "start,end\n01/01/2024 0:00,01/01/2024 1:00\n01/01/2024,01/02/2024\n"
      "01/13/2024,01/13/2024 2:00\n");
  EXPECT_EQ(log.jobs, 3);
  EXPECT_EQ(log.work, 3600 + kDay + 7200);
}

TEST(JobTable, KeepsAJobThatRanWhileTheClocksWentBack) {
  const JobLog log = read("start,end\n2024-10-27 02:50,2024-10-27 02:10\n",
                          {.spelling = {.timezone = "Europe/Paris"}});
  EXPECT_THAT(log.dropped, IsEmpty());
  EXPECT_EQ(log.work, 1200);
}

TEST(JobTable, ReadsDatesAndAnyNamedColumns) {
  const JobLog log =
      read("Lab;In;Go;Out\nx;1 Feb 1970;02/02/1970;13/02/1970\n",
           {.by = "lab", .accept_column = "in", .start_column = "go", .end_column = "out"});
  EXPECT_THAT(log.sites,
              ElementsAre(FieldsAre("x", ElementsAre(FieldsAre(31 * kDay, 32 * kDay, 43 * kDay)))));
  EXPECT_THAT(refusal([] { read("site,start\na,1\n"); }), HasSubstr("name it with --end-column"));
}

double direct_sum(const Site& site, Measure measure, double time, double step) {
  double sum = 0;
  for (const auto& [accept, start, end] : site.jobs) {
    if (accept > time) continue;
    if (measure == Measure::kWorkload) sum += std::max(0.0, end - std::max(start, time));
    if (measure == Measure::kRunning && start <= time && time < end) ++sum;
    if (measure == Measure::kQueued && time < start) ++sum;
    if (measure == Measure::kSubmitted && accept > time - step) ++sum;
  }
  return sum;
}

TEST(Workload, EveryMeasureEqualsADirectSumOverJobs) {
  Random random(1);
  Site site{"s", {{1e9 + 800, 1e9 + 800, 1e9 + 800}, {1e9 + 800, 1e9 + 2600, 1e9 + 4400}}};
  add_jobs(site, 1e9, 1e9 + 5 * kDay, 20, random);
  for (const Measure measure :
       {Measure::kWorkload, Measure::kRunning, Measure::kQueued, Measure::kSubmitted}) {
    const Series series = measure_site(site, measure, 1800);
    ASSERT_GT(series.values.size(), 230);
    for (std::size_t at = 0; at < series.values.size(); ++at) {
      EXPECT_EQ(std::fmod(series.times[at], 1800), 0);
      EXPECT_NEAR(series.values[at], direct_sum(site, measure, series.times[at], 1800), 1e-5);
    }
  }
}

TEST(Workload, FindsWhenASiteGrewAndSkipsOneTooShort) {
  Random random(2);
  JobLog log{.sites = {{"busy", {}}, {"new", {}}}, .last_accept = 200 * kDay};
  add_jobs(log.sites[0], 0, 100 * kDay, 50, random);
  add_jobs(log.sites[0], 100 * kDay, 200 * kDay, 600, random);
  add_jobs(log.sites[1], 198 * kDay, 200 * kDay, 50, random);
  const std::vector<SiteRegimes> sites = find_site_regimes(log);
  ASSERT_EQ(sites[0].segmentation.breaks.size(), 1);
  EXPECT_NEAR(sites[0].series.times[sites[0].segmentation.breaks[0].index], 100 * kDay, 3 * kDay);
  EXPECT_EQ(sites[1].segmentation.status, Segmentation::Status::kTooShort);
}

TEST(Workload, TheDrainAfterTheLastJobIsNoRegime) {
  Random random(3);
  JobLog log{.sites = {{"s", {{0, 0, 200 * kDay}}}}, .last_accept = 100 * kDay};
  add_jobs(log.sites[0], 0, 100 * kDay, 50, random);
  const SiteRegimes site = find_site_regimes(log).at(0);
  EXPECT_THAT(site.segmentation.breaks, IsEmpty());
  EXPECT_EQ(site.observed, 2401);
  EXPECT_EQ(site.segmentation.segments.back().end, site.series.values.size());
}

TEST(Workload, RefusesTheSeriesThatAStrayTimeWouldImply) {
  EXPECT_THAT(refusal([] { measure_site({"s", {{0, 0, 1e15}}}, Measure::kWorkload, 3600); }),
              HasSubstr("look for a stray time"));
}

TEST(Workload, RunsOnTheGridsOwnLog) {
  const std::string path = real_data("jobs/LCG-2005.swf.gz");
  if (path.empty()) GTEST_SKIP() << "needs real data";
  const JobLog log = read_jobs(std::vector{path});
  EXPECT_EQ(log.jobs, 188041);
  EXPECT_EQ(find_site_regimes(log).size(), 170);
}

}  // namespace
}  // namespace sonde::test
