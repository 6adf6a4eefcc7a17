#include "fuzz/targets.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>

#include "base/errors.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "prometheus/selector.hpp"
#include "sonde/jobs.hpp"
#include "sonde/series.hpp"
#include "sonde/trace.hpp"

namespace sonde::test {
namespace {

/// The path of a file in memory that holds `content`.
std::string as_file(std::string_view content) {
  static const int file = ::memfd_create("fuzz", 0);
  const auto size = static_cast<ssize_t>(content.size());
  expect(::ftruncate(file, size) == 0 && ::pwrite(file, content.data(), content.size(), 0) == size,
         "a file in memory can be written");
  return fmt::format("/dev/fd/{}", file);
}

void parse_values(std::string_view text) {
  io::parse_number(text, '.');
  io::parse_number(text, ',');
  prometheus::is_plain_selector(text);
  if (const auto seconds = io::parse_duration(text))
    expect(*seconds >= 0, "a duration is not negative");
  if (const auto time = io::parse_date(text, absl::UTCTimeZone()).day_first) io::format_time(*time);
  expect(io::quoted(text).find('\x1b') == std::string::npos, "no escape reaches the terminal");
}

void parse_trace(std::string_view text) {
  for (const TraceRound& round : read_trace(as_file(text)).rounds) {
    expect(std::isfinite(round.time) && round.failed.size() == round.pairs.size(),
           "a round is whole");
  }
}

void parse_series(std::string_view text) {
  for (const Series& series : read_series(as_file(text))) {
    expect(series.times.empty() || series.times.size() == series.values.size(),
           "each value has a time");
  }
}

void parse_jobs(std::string_view text) {
  const JobLog log =
      read_jobs(std::vector{as_file(text)}, {.spelling = {.timezone = "Europe/Paris"}});
  std::size_t accounted = 0;
  for (const Dropped& rule : log.dropped) accounted += rule.jobs;
  for (const Site& site : log.sites) {
    accounted += site.jobs.size();
    for (const Job& job : site.jobs) {
      expect(job.accept <= job.start && job.start <= job.end, "a job's times are in order");
    }
  }
  expect(accounted == log.jobs, "every job is kept or counted as dropped");
}

}  // namespace

std::vector<FuzzTarget> fuzz_targets() {
  return {
      {"values",
       parse_values,
       {"2024-01-31T16:34:00.5+01:30", "Wed, 31st Jan 24 3:04 PM", "01/02/2024", "-1 234,5e3 %",
        "1h30m", R"(up{a="}\"", b=`c`})"}},
      {"trace",
       parse_trace,
       {"time,source,target,status,value\n1,a,x,ok,2.5\n1,\"b\"\"\n\",x,fail,\n2,a,x,up,\"1,"
        "000\"\n",
        "\xef\xbb\xbfReport\r\n\r\nDate;From;To;Up\r\n13/01/2024 10:00;a;x;1\r\n",
        R"({"time":1e9,"source":"a","target":"\u00e9","status":true,"value":null,"x":[{}]})"}},
      {"series",
       parse_series,
       {"time,load,users\n2024-01-01,1.5,3\n2024-01-02,NA,4\n2024-01-05,2,5\n",
        "time;name;value\n60;a;1,5\n60;b;2\n120;a;3\n", "1\n2\n3\n",
        "{\"time\":1,\"x\":2}\n{\"time\":2,\"x\":3}\n"}},
      {"jobs",
       parse_jobs,
       {"; UnixStartTime: 9\n; Partition: 1 a\n1 0 5 10 4 -1 -1 4 60 -1 1 7 8 -1 3 1 -1 -1\n",
        ("JobID|JobName|Submit|Start|End|Elapsed|State\n7_[1-9:2]|a|b\nc|2024-10-27T02:40:00|"
         "2024-10-27T02:50:00|2024-10-27T02:10:00|0-00:20:00|FAILED\n7.0||None|None|None||\n"),
        "01/01/2024 00:00:00;E;1.head;queue=q ctime=5 qtime=10 start=30 end=50 note=\"a b\"\n",
        ("q:n:g:u:x:1:s:0:10:20:30:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:p:d:e:1:0:0:0:0:-q:0.0:"
         "NONE\n"),
        "ClusterId = 1\nQDate = 10\nJobStartDate = 11\nJobStatus = 4\nCompletionDate = 50\n***\n",
        "JobID,site,submit,start,end\n1,a,1,2,3\n1.0,a,1,2,3\n"}},
  };
}

}  // namespace sonde::test
