#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>

#include "sonde/jobs.hpp"
#include "support/files.hpp"

namespace sonde::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::SizeIs;

constexpr double kNewYear = 1704067200;  // 2024

JobLog read_all(const std::vector<std::string>& texts, const JobLogOptions& options = {}) {
  std::vector<std::string> paths(texts.size());
  for (std::size_t k = 0; k < texts.size(); ++k)
    paths[k] = write_file(fmt::format("log{}", k), texts[k]);
  return read_jobs(paths, options);
}

JobLog read_one(const std::string& text, const JobLogOptions& options = {}) {
  return read_all({text}, options);
}

/// "site accept start end" for each job, in seconds from `origin`.
std::vector<std::string> jobs_of(const JobLog& log, double origin = 0) {
  std::vector<std::string> jobs;
  for (const Site& site : log.sites) {
    for (const Job& job : site.jobs) {
      jobs.push_back(fmt::format("{} {} {} {}", site.name, job.accept - origin, job.start - origin,
                                 job.end - origin));
    }
  }
  return jobs;
}

std::map<std::string, std::size_t> left_out(const JobLog& log) {
  std::map<std::string, std::size_t> counts;
  for (const Dropped& rule : log.dropped) counts[rule.reason] = rule.jobs;
  for (const Skipped& rule : log.skipped) counts[rule.reason] = rule.lines;
  return counts;
}

/// sacct's submit, start and end, in seconds into 2024; -1 is unknown.
std::string times(int submit, int start, int end, std::string_view delimiter = "|") {
  const auto time = [](int second) {
    return second < 0 ? "Unknown" : fmt::format("2024-01-01T00:00:{:02}", second);
  };
  return fmt::format("{1}{0}{2}{0}{3}", delimiter, time(submit), time(start), time(end));
}

TEST(Sacct, ReadsJobsAndCountsWhatItLeavesOut) {
  const std::string text = fmt::format(
      "JobID|Cluster|Partition|Submit|Start|End\n"
      "1|north|gpu|{0}\n1.batch|north||{0}\n1|north|gpu|{1}\n1|south|cpu|{0}\n"
      "2|north|gpu|{2}\n3|north|gpu|{3}\n4_[1-9999]|north|gpu|{4}\n",
      times(0, 1, 9), times(9, 10, 30), times(5, 6, -1), times(5, -1, 7), times(5, -1, -1));
  const JobLog log = read_one(text);
  EXPECT_THAT(jobs_of(log, kNewYear), ElementsAre("north 0 1 9", "north 9 10 30", "south 0 1 9"));
  EXPECT_THAT(left_out(log), ElementsAre(Pair("are steps of a job", 1), Pair("had not ended", 2),
                                         Pair("never started", 1)));
  EXPECT_EQ(read_one(text, {.by = "queue"}).sites.at(0).name, "gpu");
}

TEST(Sacct, FindsTheColumnsPastDelimitersAndLineBreaksInFreeText) {
  const JobLog log =
      read_one(fmt::format("JobID|JobName|Submit|Start|End|Cluster|SubmitLine|User\n"
                           "1|a|b|{0}|x|run|me\n"
                           "2|\xff\"|{0}|x|cat a | wc || true|me\n"
                           "3|two\nlines|{0}|x|run \\\n\n--fast|me\n"
                           "4|cut|2024-01-0\n"
                           "5||{0}|x||\n",
                           times(0, 1, 2)));
  EXPECT_EQ(jobs_of(log, kNewYear), std::vector<std::string>(4, "x 0 1 2"));
  EXPECT_THAT(left_out(log), ElementsAre(Pair("are not a whole record", 1)));
}

TEST(Sacct, ReadsTheSameInEachOfItsForms) {
  for (const std::string& text :
       {fmt::format("JobID|#Submit|#Start|#End\n7|#{}\n", times(0, 1, 9, "|#")),
        fmt::format("sacct: warning\njobid|submit|start|end|\r\n7|{}|\r\n", times(0, 1, 9)),
        fmt::format(" JobID | Submit | Start | End\n7|{}\n|||\n", times(0, 1, 9)),
        fmt::format("JobID;Submit;Start;End\n7;{0}\n7.batch;{0}\n7.0;{0}\n", times(0, 1, 9, ";")),
        std::string(
            "JobIDRaw|Submit|Start|Elapsed|State\n7|1704067200|1704067201|00:08|FAILED\n")}) {
    EXPECT_THAT(jobs_of(read_one(text), kNewYear), ElementsAre("all 0 1 9")) << text;
  }
}

TEST(Sacct, SaysWhatToDoWithOutputThatItCannotRead) {
  const std::string bare = fmt::format("7|{}\n", times(0, 1, 9));
  EXPECT_THAT(jobs_of(read_one(bare, {.columns = "jobid,submit,start,end"}), kNewYear),
              ElementsAre("all 0 1 9"));
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {bare, "log0:1: expected sacct's header. Name the columns with --columns"},
           {"JobID     State\n------ --------\n7  FAILED\n", "sacct -a -X -D -P"},
           {"JobID|State\n7|FAILED\n", "log0:1: expected the columns JobID, Start and End"},
           {"JobID|Start|End\n7|Ystday 10:00|10:05:00\n", R"(log0:2: field 2 is "Ystday 10:00")"},
           {fmt::format("JobID|Start|End\n{}", bare),
            "log0:2: the job has 4 fields; expected 3"}}) {
    EXPECT_THAT(refusal([&] { read_one(text); }), HasSubstr(message));
  }
}

TEST(Sacct, CountsEachTaskOfAnArrayOnce) {
  const JobLog log = read_one(
      fmt::format("JobID|Submit|Start|End\n7_[1-3,10-20:5%2]|{0}\n7_15|{0}\n", times(0, 1, 2)));
  EXPECT_THAT(jobs_of(log), SizeIs(6));
  EXPECT_THAT(left_out(log), ElementsAre(Pair("repeat another record", 1)));
}

TEST(Sacct, FollowsLocalTimeThroughTheHourThatComesTwice) {
  // Paris went from 03:00 back to 02:00 at 01:00 UTC.
  const std::string text =
      "JobID|Submit|Start|End|Elapsed\n"
      "1|2024-10-27T02:40:00|2024-10-27T02:50:00|2024-10-27T02:10:00|20:00\n"
      "2|2024-10-27T02:00:00|2024-10-27T02:30:00|2024-10-27T03:30:00|01:00:00\n"
      "3|2024-10-27T01:00:00|2024-10-27T01:00:00|2024-10-27T04:00:00|04:00:00\n";
  constexpr double kChange = 1729990800;
  EXPECT_THAT(jobs_of(read_one(text, {.spelling = {.timezone = "Europe/Paris"}}), kChange),
              ElementsAre("all -1200 -600 600", "all -3600 1800 5400", "all -7200 -7200 7200"));
  const JobLog without_zone = read_one(text);
  EXPECT_EQ(without_zone.work, 1200 + 3600 + 4 * 3600);
  EXPECT_THAT(without_zone.notes, ElementsAre(HasSubstr("--timezone")));
}

TEST(Pbs, ReadsEndedAttempts) {
  const std::string text =
      "01/01/2024 00:00:00;Q;1.head;queue=short\n"
      "01/01/2024 00:00:00;R;1.head;queue=short ctime=5 qtime=10 start=20 end=25\n"
      "01/01/2024 00:00:00;E;1.head;queue=short ctime=5 qtime=10 start=30 end=50 note=\"a end=9\"\n"
      "01/01/2024 00:00:00;E;2[].head;queue=long ctime=5 start=6 end=900\n"
      "01/01/2024 00:00:00;E;2[1].head;queue=long select=1:ncpus=2 ctime=5 start=6 end=7\n"
      "01/01/2024 00:00:00;E;3.head;queue=long ctime=5 start=0 end=7\n";
  const JobLog log = read_one(text, {.by = "queue"});
  EXPECT_THAT(jobs_of(log), ElementsAre("short 10 20 25", "short 10 30 50", "long 5 6 7"));
  EXPECT_THAT(left_out(log), SizeIs(3));
  EXPECT_EQ(read_one(text, {.by = "cluster"}).sites.at(0).name, "head");
  EXPECT_THAT(refusal([&] { read_one(text, {.by = "colour"}); }), HasSubstr("has that key"));
  EXPECT_THAT(refusal([&] { read_one(text + "01/01/20"); }), HasSubstr("log0:7: expected a PBS"));
}

std::string grid_engine_line(int job, const char* three_times, const char* category = "-q a",
                             const char* parallel_task = "NONE") {
  return fmt::format("main:n1:staff:ann:name:{}:sge:0:{}:{}:{}:0.000000:{}:0:0\n", job, three_times,
                     fmt::join(std::vector(28, 0), ":"), category, parallel_task);
}

TEST(GridEngine, ReadsSecondsAndMilliseconds) {
  const JobLog log = read_one(
      fmt::format(
          "# Version: 8.1\n{}{}{}{}", grid_engine_line(1, "1704067200:1704067201:1704067209"),
          grid_engine_line(2, "1704067200000:1704067201500:1704067202000", "-l h_rt=1:00:00"),
          grid_engine_line(1, "0:1704067202:1704067208", "-q a", "1.n1"),
          grid_engine_line(3, "1704067200:0:0")),
      {.by = "user"});
  EXPECT_THAT(jobs_of(log, kNewYear), ElementsAre("ann 0 1 9", "ann 0 1.5 2"));
  EXPECT_THAT(left_out(log),
              ElementsAre(Pair("are tasks of a parallel job", 1), Pair("never started", 1)));
}

TEST(HtCondor, ReadsTheLastRunOfCompletedAndRemovedJobs) {
  const JobLog log = read_one(
      "ClusterId = 1\nProcId = 0\nOwner = \"ann\"\nQDate = 10\nCompletionDate = 0\nJobStartDate = "
      "11\n"
      "JobCurrentStartDate = 20\nJobStatus = 4\nCompletionDate = 50\n*** Offset = 0 ClusterId = 1\n"
      "ClusterId = 1\nProcId = 1\nOwner = \"bo\"\nqdate = 10\nJobStartDate = 12\nCompletionDate = "
      "0\n"
      "JobStatus = 3\nEnteredCurrentStatus = 15\n\n\n"
      "ClusterId = 2\nQDate = 10\nJobStartDate = 12\nJobStatus = 2\nEnteredCurrentStatus = 12\n",
      {.by = "user"});
  EXPECT_THAT(jobs_of(log), ElementsAre("ann 10 20 50", "bo 10 12 15"));
  EXPECT_THAT(left_out(log), ElementsAre(Pair("had not ended", 1)));
}

TEST(SeveralLogs, CountAJobOnceInAnyOrder) {
  const std::string monday =
      fmt::format("JobID|Submit|Start|End\n1|{}\n2|{}\n", times(0, 1, 2), times(0, 3, -1));
  const std::string tuesday =
      fmt::format("JobID|Submit|Start|End\n1|{}\n2|{}\n", times(0, 1, 2), times(0, 3, 8));
  for (const auto& texts : {std::vector{monday, tuesday}, {tuesday, monday}, {monday + tuesday}}) {
    const JobLog log = read_all(texts);
    EXPECT_THAT(jobs_of(log, kNewYear), ElementsAre("all 0 1 2", "all 0 3 8"));
    EXPECT_THAT(log.dropped, ElementsAre(FieldsAre("repeat another record", 2, 0)));
  }
}

TEST(SeveralLogs, WithoutIdsOverlapWhereTheirJobsLookAlike) {
  const JobLog log = read_all(
      {"submit,start,end\n1,2,3\n1,2,3\n", "submit,start,end\n1,2,3\n1,2,3\n1,2,3\n4,5,6\n"});
  EXPECT_THAT(jobs_of(log), ElementsAre("all 1 2 3", "all 1 2 3", "all 1 2 3", "all 4 5 6"));
}

}  // namespace
}  // namespace sonde::test
