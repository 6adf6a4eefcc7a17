#include "prometheus/import.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <atomic>
#include <cmath>

#include "io/times.hpp"
#include "sonde/trace.hpp"
#include "support/files.hpp"
#include "support/network.hpp"
#include "support/program.hpp"

namespace sonde::prometheus {
namespace {

using test::refusal;
using testing::HasSubstr;

constexpr int kSamples = 12'000;

TEST(Selectors, AreToldFromOtherExpressions) {
  for (const char* text : {"up", " job:up:sum ", R"(up {a="}", b=~'\'}'})", R"({__name__=`a\`})"}) {
    EXPECT_TRUE(is_plain_selector(text)) << text;
  }
  for (const char* text :
       {"", "1", "up == 1", "up[5m]", "sum(up)", "up offset 1h", "a{} / b{}", "up{"}) {
    EXPECT_FALSE(is_plain_selector(text)) << text;
  }
}

/// A real server, with 12,000 samples a series, a second apart but for a gap.
class RealServer : public testing::Test {
 protected:
  static double time_of(int sample) {
    return 1704067200 + sample + (sample >= 5000 ? 3600 : 0) + 0.125 * (sample % 3);
  }
  static double load_of(int sample) { return sample % 1000 == 7 ? NAN : std::sin(sample) * 1e5; }

  /// The fewest samples that a query may load is set low, so that chunks must be halved.
  RealServer() {
    std::string text;
    for (const char* series :
         {R"(probe_success{job="=here",instance="a,b",module="http"})",
          R"(probe_success{job="=here",instance="a,b",module="tcp"})", "load"}) {
      for (int k = 0; k < kSamples; ++k) {
        const double value = series[0] == 'l' ? load_of(k) : static_cast<double>(k % 5 != 0);
        text += fmt::format("{} {} {}\n", series, value, time_of(k));
      }
    }
    const std::string folder = test::scratch_path(address_.substr(address_.find(':') + 1));
    const test::Outcome stored =
        test::run_program({"promtool", "tsdb", "create-blocks-from", "openmetrics",
                           test::write_file("metrics", text + "# EOF\n"), folder});
    EXPECT_EQ(stored.status, 0) << stored.err;
    daemon_.emplace(std::vector<std::string>{
        "prometheus", "--web.listen-address=" + address_,
        "--config.file=" + test::write_file("empty.yml", ""), "--storage.tsdb.path=" + folder,
        "--storage.tsdb.retention.time=100y", "--query.max-samples=3000"});
    EXPECT_TRUE(
        test::eventually([&] { return net::fetch({.url = url() + "/-/ready"}).succeeded(); }));
  }

  std::string url() const { return fmt::format("http://{}", address_); }

  test::Outcome run(const std::string& query, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"import", "prometheus", "--url", url(), "--query", query,
                                 "--start", "2024-01-01", "--end", "2024-01-02"});
    return test::run_sonde(flags);
  }

 private:
  std::string address_ = test::free_address();
  std::optional<test::Daemon> daemon_;
};

TEST_F(RealServer, GivesExactlyTheSeriesThatWasStored) {
  std::string expected = "time,name,value\n";
  for (int k = 0; k < kSamples; ++k) {
    const std::string value = std::isnan(load_of(k)) ? "NaN" : fmt::format("{}", load_of(k));
    expected += fmt::format("{},load,{}\n", io::format_time(time_of(k)), value);
  }
  const test::Outcome outcome = run("load");
  EXPECT_TRUE(outcome.out == expected) << outcome.err << outcome.out.substr(0, 300);

  // An expression has a value at each step, up to five minutes past a sample.
  const std::string steps = run("load * 0 + 1", {"--step", "1s"}).out;
  EXPECT_EQ(std::ranges::count(steps, '\n') - 1, kSamples + 2 * 299 + 1) << steps.substr(0, 300);
  EXPECT_THAT(run("load(").err, HasSubstr("parse error"));
  EXPECT_THAT(run("nothing").err, HasSubstr("has no samples"));
}

TEST_F(RealServer, GivesATraceOnceEachPairIsOneSeries) {
  const test::Outcome shared = run("probe_success");
  EXPECT_EQ(shared.status, 2);
  EXPECT_THAT(shared.err, HasSubstr(R"(differ in the label "module")"));

  const std::string path = test::scratch_path("trace.csv");
  EXPECT_THAT(run("probe_success", {"--source-label", "job,module", "--output", path}).err,
              HasSubstr("--round 1s"));
  const Trace trace = read_trace(path);
  EXPECT_EQ(trace.endpoints, (Endpoints{{{"=here/http"}, {"=here/tcp"}}, {{"a,b"}}}));
  ASSERT_EQ(trace.rounds.size(), kSamples);
  for (int k = 0; k < kSamples; ++k) {
    ASSERT_EQ(trace.rounds[k].time, time_of(k));
    ASSERT_EQ(trace.rounds[k].failed, std::vector(2, k % 5 == 0));
  }
}

constexpr const char* kOneSample =
    R"({"status":"success","warnings":["partial"],"data":{"result":[{"metric":{"job":"a","instance":"b"},"values":[[1,"+Inf"]]}]}})";

ImportSummary import_from(Server server,
                          ImportOptions::Shape shape = ImportOptions::Shape::kByQuery) {
  server.first_pause = 0;
  io::Output out(test::scratch_path("imported.csv"));
  return import({server, {"up", 0, 2000}, shape}, out);
}

TEST(Import, RetriesAndPassesOnWarnings) {
  std::atomic<int> calls = 0;
  const test::WebServer server([&](const net::Request&) {
    return ++calls < 4 ? net::Response{503} : net::Response{200, kOneSample};
  });
  EXPECT_THAT(import_from({server.url()}).notes,
              testing::ElementsAre("the server warned: partial"));
  EXPECT_THAT(refusal([&] { import_from({server.url()}, ImportOptions::Shape::kTrace); }),
              HasSubstr("is inf at 1970-01-01T00:00:01Z; a trace needs 1 for ok"));
  calls = -1;
  EXPECT_THROW(import_from({server.url()}), std::runtime_error);
  EXPECT_EQ(calls, 3);
}

TEST(Import, SendsCredentialsFromAFile) {
  const test::WebServer server([](const net::Request& request) {
    return request.header("authorization").empty() ? net::Response{401}
                                                   : net::Response{200, kOneSample};
  });
  const std::string secret = test::write_file("secret", "ann:pw\r\n");
  import_from({.url = server.url(), .token_file = secret});
  import_from({.url = server.url(), .basic_auth_file = secret});
  EXPECT_EQ(server.requests().at(0).header("authorization"), "Bearer ann:pw");
  EXPECT_EQ(server.requests().at(1).header("authorization"), "Basic YW5uOnB3");
  EXPECT_THAT(refusal([&] { import_from({server.url()}); }), HasSubstr("--token-file"));
  EXPECT_THAT(refusal([&] {
                const Client client({.url = "http://prometheus.invalid", .token_file = secret});
              }),
              HasSubstr("only over https"));
}

TEST(Import, RefusesAReplyThatIsNotFromPrometheus) {
  for (const char* body :
       {"<html>", "{}", R"({"data":{"result":[{"metric":{},"values":[[1,"x"]]}]}})"}) {
    const test::WebServer server([&](const net::Request&) { return net::Response{200, body}; });
    EXPECT_THAT(refusal([&] { import_from({server.url()}); }), HasSubstr("not that of Prometheus"));
  }
}

}  // namespace
}  // namespace sonde::prometheus
