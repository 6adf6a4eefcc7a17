#include "sonde/trace.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/files.hpp"

namespace sonde {
namespace {

using test::refusal;
using test::write_file;
using testing::HasSubstr;

std::string described(const std::string& content, const TraceFormat& format = {}) {
  const Trace trace = read_trace(write_file("trace.csv", content), format);
  std::string text;
  for (const TraceRound& round : trace.rounds) {
    text += fmt::format("[{}]", round.time);
    round.pairs.for_each([&](Pair pair, std::size_t index) {
      text +=
          fmt::format(" {}{}{}", trace.endpoints.sources[pair.source].name,
                      round.failed[index] ? '!' : '>', trace.endpoints.targets[pair.target].name);
      if (!round.values.empty()) text += fmt::format("={}", round.values[index]);
    });
  }
  return text;
}

std::string trace_refusal(const std::string& content) {
  return refusal([&] { described(content); });
}

TEST(Trace, ReadsTheSameHoweverItWasSaved) {
  for (const char* content : {
           "time,source,target,status,value\n0,a,x,ok,1.5\n0,b,y,fail,\n60,a,y,ok,3\n",
           "time,source,target,status,value\nUTC,,,,ms\n0,a,x,ok,1.5\n0,b,y,fail,\n60,a,y,ok,3\n",
           "Value,Status,TARGET,Source,Time\n3,UP,y,a,60\n,Down,y,b,0\n1.5,up,x,a,0\n",
           "Probe results\r\n\r\ntime;src;dst;result;RTT (ms)\r\n0;a;x;pass;1,5\r\n;;;;\r\n"
           "0;b;y;failure;NA\r\n60;a;y;success;3\r\n",
           "timestamp\tfrom\tto\tprobe_success\tlatency\n1970-01-01T00:00:00Z\ta\tx\t1\t1.5\n"
           "1970-01-01 01:00:00+01:00\tb\ty\t0\t\n1970-01-01T00:01:00Z\ta\ty\t1\t3\n",
           "time,source,target,failed,value\n0,a,x,false,1.5\n0,b,y,TRUE,\n60,a,y,0,3\n",
       }) {
    EXPECT_EQ(described(content), "[0] a>x=1.5 b!y=nan[60] a>y=3") << content;
  }
}

TEST(Trace, TheLastResultOfAPairInARoundCounts) {
  const std::string content =
      "time,source,target,status\n130,a,x,fail\n125,a,x,ok\n10,a,x,fail\n10,a,x,ok\n";
  EXPECT_EQ(described(content), "[10] a>x[125] a>x[130] a!x");
  TraceFormat binned;
  binned.round = 120;
  EXPECT_EQ(described(content, binned), "[0] a>x[120] a!x");
}

TEST(Trace, KeepsApartTheRoundsOfTheHourThatComesTwice) {
  TraceFormat format;
  format.spelling.timezone = "Europe/Paris";
  EXPECT_EQ(described("time,source,target,status\n2024-10-27 02:00,a,x,ok\n"
                      "2024-10-27 02:30,a,x,ok\n2024-10-27 02:00,a,x,fail\n",
                      format),
            "[1729987200] a>x[1729989000] a>x[1729990800] a!x");
}

TEST(Trace, JudgesValuesAndCountsRowsWithNoResult) {
  TraceFormat format;
  format.fail_above = 0.1;
  const std::string content = "time,source,target,loss\n0,a,x,0.1\n0,a,y,0.11\n0,a,z,\n";
  EXPECT_EQ(described(content, format), "[0] a>x=0.1 a!y=0.11");
  EXPECT_EQ(read_trace(write_file("loss.csv", content), format).rows_without_result, 1);
  EXPECT_EQ(described("time,source,target,status\n0,a,x,\n0,a,y,ok\n"), "[0] a>y");
}

TEST(Trace, RefusalsNameTheLineAndTheRemedy) {
  const std::string header = "time,source,target,status\n";
  EXPECT_EQ(trace_refusal(header + "0,a,x,ok\n0,a,y,maybe\n"),
            R"(trace.csv:3: column "status" holds "maybe"; expected ok or fail)");
  EXPECT_THAT(trace_refusal(header + "0,a,x,1\n"), HasSubstr("--one-means ok or --one-means fail"));
  EXPECT_THAT(trace_refusal(header + "0,a,x,ok\n0,,x,ok\n"), HasSubstr("trace.csv:3:"));
  EXPECT_THAT(trace_refusal(header + "0,a,x,ok\n0,a,y\n"), HasSubstr("trace.csv:3:"));
  EXPECT_THAT(trace_refusal(header + "soon,a,x,ok\n"), HasSubstr("expected a time"));
  EXPECT_THAT(trace_refusal(header), HasSubstr("trace.csv"));
  EXPECT_THAT(trace_refusal("time,source,target,value\n0,a,x,1\n"), HasSubstr("--fail-above"));
  EXPECT_THAT(trace_refusal("time,host,target,status\n0,a,x,ok\n"), HasSubstr("--source-column"));
}

TEST(Labels, GoToSourcesAndTargetsByName) {
  Endpoints endpoints{{{"a"}, {"b"}}, {{"a"}}};
  const auto read = [&](const char* content) {
    return read_labels(write_file("labels.csv", content), endpoints);
  };
  EXPECT_EQ(read("Site,Name,Rack\nparis,a,\nlyon,stranger,r2\n"), 1);
  EXPECT_THAT(endpoints.targets[0].labels, testing::ElementsAre(testing::Pair("site", "paris")));
  EXPECT_EQ(endpoints.sources[0], endpoints.targets[0]);
  EXPECT_THAT(refusal([&] { read("name,site\na,paris\na,lyon\n"); }), HasSubstr("labels.csv:3:"));
  EXPECT_THAT(refusal([&] { read("a,paris\nb,lyon\n"); }), HasSubstr("expected a header"));
  EXPECT_THAT(refusal([&] { read("name,site\nq,lyon\n"); }), HasSubstr("none of its names"));
}

}  // namespace
}  // namespace sonde
