#include "fuzz/targets.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <variant>

#include "base/errors.hpp"
#include "io/json_lines.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "sonde/jobs.hpp"
#include "sonde/series.hpp"
#include "sonde/trace.hpp"

namespace sonde::test {
namespace {

Spelling in_paris() { return {.timezone = "Europe/Paris"}; }

void parse_values(std::string_view text) {
  io::parse_number(text, '.');
  io::parse_number(text, ',');
  if (const double time = io::parse_usual_date(text, absl::UTCTimeZone()); !std::isnan(time)) {
    expect(io::parse_any_date(text, absl::UTCTimeZone()).day_first == time,
           "the short cut agrees with the long way");
  }
  if (const auto time = io::parse_date(text, absl::UTCTimeZone()).day_first) io::format_time(*time);
  expect(io::quoted(text).find('\x1b') == std::string::npos, "no escape reaches the terminal");
}

void parse_json_line(std::string_view text) {
  io::JsonLineParser parser;
  std::vector<io::JsonLineParser::Field> fields;
  const auto cells_of = [&](std::string_view line) {
    std::vector<std::pair<std::string, std::variant<std::string, double>>> cells;
    if (!parser.split(line, fields).empty()) return cells;
    for (const auto& [key, cell] : fields) {
      const std::optional<double> number = io::parse_plain_number(cell);
      cells.emplace_back(key, std::string(cell));
      if (number && std::isnormal(*number)) cells.back().second = *number;
      if (cell.find_first_not_of("-0.") == std::string_view::npos) cells.back().second = 0.0;
    }
    return cells;
  };
  if (text.size() > 300) return;  // beyond which digits can underflow
  // A tab is valid JSON, and too much for the short cut.
  expect(cells_of(text) == cells_of(fmt::format("{}\t", text)),
         "the short cut agrees with simdjson");
}

void parse_trace(std::string_view text) {
  TraceFormat format;
  format.spelling = in_paris();
  const Trace trace = read_trace(as_file(text), format);
  for (const TraceRound& round : trace.rounds) {
    expect(std::isfinite(round.time) && round.failed.size() == round.pairs.size(),
           "a round is whole");
  }
}

void parse_series(std::string_view text) {
  for (const Series& series : read_series(as_file(text), {.spelling = in_paris()})) {
    expect(series.times.empty() || series.times.size() == series.values.size(),
           "each value has a time");
  }
}

void parse_labels(std::string_view text) {
  Endpoints endpoints{{{"a"}}, {{"x"}}};
  expect(read_labels(as_file(text), endpoints) < 2, "some endpoint is labelled");
}

void parse_pairs(std::string_view text) {
  Endpoints endpoints{{{"a"}}, {{"x"}}};
  const PairSet pairs = read_pairs(as_file(text), endpoints);
  expect(pairs.source_limit() <= endpoints.sources.size(), "every source has a name");
}

void parse_jobs(std::string_view text) {
  const JobLog log = read_jobs(std::vector{as_file(text)}, {.spelling = in_paris()});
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

std::vector<Parser> table_parsers() {
  return {
      {parse_values,
       {"2024-01-31T16:34:00.5+01:30", "2024-02-29T16:34:00Z", "Wed, 31st Jan 24 3:04 PM",
        "01/02/2024", "-1 234,5e3 %"}},
      {parse_json_line, {R"({"a": "x y", "b":-10.50,"c":true,"d":null,"e":0})"}},
      {parse_trace,
       {"time,source,target,status,value\n1,a,x,ok,2.5\n1,\"b\"\"\n\",x,fail,\n2,a,x,up,\"1,"
        "000\"\n",
        "\xef\xbb\xbfReport\r\n\r\nDate;From;To;Up\r\n13/01/2024 10:00;a;x;1\r\n",
        R"({"time":1e9,"source":"a","target":"\u00e9","status":true,"value":null,"x":[{}]})"}},
      {parse_series,
       {"time,load,users\n2024-01-01,1.5,3\n2024-01-02,NA,4\n2024-01-05,2,5\n",
        "time;name;value\n60;a;1,5\n60;b;2\n120;a;3\n", "1\n2\n3\n",
        "time,x\nCET,ms\n2024-10-27 02:40:00,1\n2024-10-27 02:10:00,2\n",
        "{\"time\":1,\"x\":2}\n{\"time\":2,\"x\":3}\n"}},
      {parse_labels, {"Name;Site;Rack\na;paris;1\n'=b;lyon;\nx;paris;2\n"}},
      {parse_pairs, {"source,target\na,x\nb,y\na,x\n"}},
  };
}

Parser job_parser() {
  return {
      parse_jobs,
      {"; UnixStartTime: 9\n; Partition: 1 a\n1 0 5 10 4 -1 -1 4 60 -1 1 7 8 -1 3 1 -1 -1\n",
       ("JobID|JobName|Submit|Start|End|Elapsed|State\n7_[1-9:2]|a|b\nc|2024-10-27T02:40:00|"
        "2024-10-27T02:50:00|2024-10-27T02:10:00|0-00:20:00|FAILED\n7.0||None|None|None||\n"),
       "01/01/2024 00:00:00;E;1.head;queue=q ctime=5 qtime=10 start=30 end=50 note=\"a b\"\n",
       ("q:n:g:u:x:1:s:0:10:20:30:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:p:d:e:1:0:0:0:0:-q:0.0:"
        "NONE\n"),
       "ClusterId = 1\nQDate = 10\nJobStartDate = 11\nJobStatus = 4\nCompletionDate = 50\n***\n",
       "JobID,site,submit,start,end\n1,a,1,2,3\n1.0,a,1,2,3\n"}};
}

}  // namespace

std::string as_file(std::string_view content) {
  static const int file = ::memfd_create("fuzz", 0);
  const auto size = static_cast<ssize_t>(content.size());
  expect(::ftruncate(file, size) == 0 && ::pwrite(file, content.data(), content.size(), 0) == size,
         "a file in memory can be written");
  return fmt::format("/dev/fd/{}", file);
}

std::vector<FuzzTarget> fuzz_targets() {
  return {{"tables", table_parsers()}, {"jobs", {job_parser()}}, {"monitor", monitor_parsers()}};
}

}  // namespace sonde::test
