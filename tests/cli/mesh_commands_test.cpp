#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "report/json.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace sonde {
namespace {

using report::Json;
using test::run_sonde;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

std::string small_trace() {
  return run_sonde({"simulate", "mesh", "--sources", "12", "--targets", "15", "--rounds", "8",
                    "--dead", "15%"})
      .out;
}

Words lines(const std::string& text) { return absl::StrSplit(text, '\n', absl::SkipEmpty()); }

TEST(ReplayCommand, ShowsTheDefaultBesideItsBaselines) {
  const test::Outcome outcome =
      run_sonde({"replay", "-", "--json", "--budget", "10%,30"}, small_trace());
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json json = Json::parse(outcome.out);
  Words runs;
  for (const Json& run : json["results"]) {
    runs.push_back(run["method"].get<std::string>() + ' ' + run["budget"].get<std::string>());
  }
  EXPECT_THAT(
      runs, ElementsAre("causes 10%", "causes 30", "smfa 10%", "smfa 30", "sweep 10%", "sweep 30"));
  EXPECT_EQ(json["results"][1]["probes"], 8 * 30);
  EXPECT_THAT(run_sonde({"replay", "-", "--repeats", "2"}, small_trace()).out,
              HasSubstr("means of 2 seeds"));
}

TEST(ReplayCommand, ItsEstimatesAddUpToItsScores) {
  const std::string trace = small_trace();
  const std::string path = test::scratch_path("estimates.csv");
  const Json run = Json::parse(
      run_sonde({"replay", "-", "--json", "--estimates", path}, trace).out)["results"][0];
  const Words truth = lines(trace);
  const Words estimates = lines(test::read_file(path));
  ASSERT_EQ(estimates.size(), truth.size());
  EXPECT_EQ(estimates[0], "time,source,target,probed,probability,verdict");
  std::map<std::string, int> counts;
  for (std::size_t row = 1; row < truth.size(); ++row) {
    const Words real = absl::StrSplit(truth[row], ',');
    const Words said = absl::StrSplit(estimates[row], ',');
    ASSERT_TRUE(std::equal(real.begin(), real.begin() + 3, said.begin()));
    ASSERT_EQ(std::stod(said[4]) > 0.5, said[5] == "fail");
    ++counts[std::string(said[5] == real[3] ? "t" : "f") + (said[5] == "fail" ? "p" : "n")];
    counts["probes"] += std::stoi(said[3]);
  }
  for (const char* key : {"tp", "fp", "fn", "tn", "probes"})
    EXPECT_EQ(run[key], counts[key]) << key;
}

TEST(ReplayCommand, AWrongCallExitsWith2AndDestroysNothing) {
  const std::string path = test::write_file("own.csv", small_trace());
  const std::string unwritten = test::scratch_path("unwritten.csv");
  for (const Words& flags : std::vector<Words>{{"--method", "magic"},
                                               {"--budget", "200%"},
                                               {"--estimates", path},
                                               {"--estimates", unwritten, "--warmup", "8"},
                                               {"--estimates", unwritten, "--method", "smf,sweep"},
                                               {"--max-age", "2"}}) {
    Words call = {"replay", path};
    call.insert(call.end(), flags.begin(), flags.end());
    const test::Outcome outcome = run_sonde(call);
    EXPECT_EQ(outcome.status, 2) << flags[0];
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::StartsWith("sonde: "));
  }
  EXPECT_EQ(test::read_file(path), small_trace());
  EXPECT_FALSE(std::filesystem::exists(unwritten));
}

TEST(CompleteCommand, CoversEveryPairButAHostWithItselfAndKeepsNamesAsText) {
  const std::string trace = "time,source,target,status\n0,=a,b,ok\n0,b,=a,fail\n0,b,\"c,d\",ok\n";
  EXPECT_THAT(
      lines(run_sonde({"complete", "-", "--method", "sweep"}, trace).out),
      ElementsAre("time,source,target,probed,probability,verdict",
                  "1970-01-01T00:00:00Z,'=a,b,1,,ok", "1970-01-01T00:00:00Z,'=a,\"c,d\",0,,unknown",
                  "1970-01-01T00:00:00Z,b,'=a,1,,fail", "1970-01-01T00:00:00Z,b,\"c,d\",1,,ok"));
  EXPECT_EQ(lines(run_sonde({"complete", "-", "--pairs", "seen"}, trace).out).size(), 4);
  const std::string pairs = test::write_file("pairs.csv", "source,target\n'=a,b\nnew,other\n");
  EXPECT_THAT(lines(run_sonde({"complete", "-", "--pairs", pairs}, trace).out),
              ElementsAre(HasSubstr("verdict"), HasSubstr("'=a,b,1,0,ok"),
                          HasSubstr("new,other,0,,unknown")));
  EXPECT_EQ(Json::parse(run_sonde({"complete", "-", "--json"}, trace).out)["estimates"].size(), 4);
  EXPECT_EQ(lines(run_sonde({"complete", "-", "--next", "2"}, trace).out).size(), 3);
  EXPECT_THAT(run_sonde({"complete", "-", "--explain", "b,c,d"}, trace).out,
              HasSubstr("b -> c,d: ok"));
}

TEST(CompleteCommand, ManyNamesCostByTheirPairsOrAreRefused) {
  std::string trace = "time,source,target,status\n";
  for (int host = 0; host < 21'000; ++host) {
    trace += "0,s" + std::to_string(host) + ",t" + std::to_string(host) + ",ok\n";
  }
  EXPECT_THAT(run_sonde({"complete", "-"}, trace).err, HasSubstr("--pairs seen"));
  EXPECT_EQ(lines(run_sonde({"complete", "-", "--pairs", "seen"}, trace).out).size(), 21'001);
}

TEST(CompleteCommand, NamesTheCause) {
  std::string trace = "time,source,target,status\n";
  for (int probe = 0; probe < 100; probe += 3) {
    trace += "0,s" + std::to_string(probe / 10) + ",t" + std::to_string(probe % 10) +
             (probe % 10 == 6 ? ",fail\n" : ",ok\n");
  }
  const Json faults =
      Json::parse(run_sonde({"complete", "-", "--faults", "--json"}, trace).out)["faults"];
  EXPECT_EQ(faults.at(0)["kind"], "target");
  EXPECT_EQ(faults.at(0)["subject"], "t6");
}

}  // namespace
}  // namespace sonde
