#include <fmt/core.h>
#include <gmock/gmock.h>

#include "report/json.hpp"
#include "sonde/curation.hpp"
#include "sonde/experiment.hpp"
#include "sonde/mesh_simulator.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace sonde {
namespace {

using report::Json;
using testing::ElementsAre;
using testing::HasSubstr;

/// Each round is a string per source, with a letter per target: x failed, o ok, . no result.
Trace drawn(const std::vector<std::vector<std::string>>& rounds) {
  Trace trace;
  for (std::size_t i = 0; i < rounds[0].size(); ++i)
    trace.endpoints.sources.push_back({fmt::format("s{}", i)});
  for (std::size_t j = 0; j < rounds[0][0].size(); ++j)
    trace.endpoints.targets.push_back({fmt::format("t{}", j)});
  for (const std::vector<std::string>& rows : rounds) {
    TraceRound& round = trace.rounds.emplace_back();
    round.time = static_cast<double>(trace.rounds.size());
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
      for (std::uint32_t j = 0; j < rows[i].size(); ++j) {
        if (rows[i][j] == '.') continue;
        round.pairs.add({i, j});
        round.failed.push_back(rows[i][j] == 'x');
      }
    }
  }
  return trace;
}

std::vector<std::string> drawing(const Trace& trace, std::size_t number) {
  std::vector rows(trace.endpoints.sources.size(),
                   std::string(trace.endpoints.targets.size(), '.'));
  const TraceRound& round = trace.rounds[number];
  round.pairs.for_each([&](Pair pair, std::size_t index) {
    rows[pair.source][pair.target] = round.failed[index] ? 'x' : 'o';
  });
  return rows;
}

TEST(Describe, GivesTheDurationsOfTable2) {
  // The table's durations: 2 1 _ 3 2 1 for the failures, then 1 _ 2 1.
  std::vector<std::vector<std::string>> rounds;
  for (const char letter : std::string("xx.xxxo.oo")) rounds.push_back({{letter}});
  const TraceDescription description = describe(drawn(rounds));
  EXPECT_THAT(description.failed_durations, ElementsAre(2, 2, 1));
  EXPECT_THAT(description.ok_durations, ElementsAre(2, 1));
}

TEST(Describe, PrintsRatesAndDurations) {
  const std::string trace =
      "time,source,target,status\n1,a,x,ok\n1,a,y,fail\n1,b,x,ok\n1,b,y,ok\n2,a,x,ok\n2,a,y,ok\n";
  const Json json = Json::parse(test::run_sonde({"describe", "-", "--json"}, trace).out);
  EXPECT_EQ(json["observation_rate"], 0.75);
  EXPECT_EQ(json["failure_rate"], 1 / 6.0);
  EXPECT_EQ(json["rounds"][0]["failure_rate"], 0.25);
  EXPECT_EQ(json["durations"]["ok"], Json({4, 1}));
  EXPECT_THAT(test::run_sonde({"describe", "-"}, trace).out,
              testing::ContainsRegex("1 +80.0% +100.0%"));
  EXPECT_THAT(test::run_sonde({"describe", "-", "--min-round-share", "75%"}, trace).err,
              HasSubstr("left out 2 results"));
}

TEST(Filters, CurateRoundByRound) {
  Trace trace = drawn({{"xxx", "oox", "x.x"}, {"xoo", "oox", "oox"}, {"xxx", "xxx", "xxx"}});
  const FilterSummary summary = filter_trace(trace, {.curate = true});
  EXPECT_THAT(drawing(trace, 0), ElementsAre("...", "oo.", "..."));
  EXPECT_THAT(drawing(trace, 1), ElementsAre("xoo", "oox", "oox"));
  EXPECT_EQ(summary.rounds, 1U);
  EXPECT_EQ(summary.results, 15U);
}

TEST(Filters, CurateFrom98PercentOn) {
  Trace trace =
      drawn({{std::string(49, 'x') + "o", std::string(48, 'x') + ".o", std::string(50, 'o')}});
  filter_trace(trace, {.curate = true});
  EXPECT_EQ(trace.rounds[0].pairs.row_size(0), 0U);
  EXPECT_EQ(trace.rounds[0].pairs.row_size(1), 49U);
}

TEST(Filters, DropThinSourcesAndThenThinRounds) {
  Trace trace = drawn({{"o.", "xo", "oo"}, {"o.", "..", "x."}, {"..", "ox", ".."}});
  const FilterSummary summary =
      filter_trace(trace, {.min_source_results = 3, .min_round_share = 0.5});
  EXPECT_EQ(trace.endpoints.sources[0].name, "s1");
  EXPECT_THAT(drawing(trace, 0), ElementsAre("xo", "oo"));
  EXPECT_THAT(drawing(trace, 1), ElementsAre("ox", ".."));
  EXPECT_EQ(summary.sources, 1U);
  EXPECT_EQ(summary.rounds, 1U);
  EXPECT_EQ(test::refusal([&] { filter_trace(trace, {.min_source_results = 9}); }),
            "the filters leave no results");
}

TEST(Tuning, SeesOnlyTheWarmUpAndMendsABadValue) {
  Trace trace = simulate_trace({.sources = 30, .targets = 30, .dead = 0.15}, 10);
  const ReplayOptions options{{.method = "smf", .paper = {.penalty = 0.001}}, {.share = 0.2}, 6};
  const Tuning tuning = tune(trace, options);
  EXPECT_GE(tuning.options.penalty, 0.1);
  EXPECT_EQ(tuning.flags, fmt::format("--penalty {:g}", tuning.options.penalty));
  for (std::size_t round = 6; round < 10; ++round) trace.rounds[round] = {};
  EXPECT_EQ(tune(trace, options).flags, tuning.flags);
}

TEST(Tuning, KeepsTheDefaultsWithoutFailuresAndNeedsAWarmUp) {
  const std::vector<std::string> calm(5, "ooooo");
  const Trace trace = drawn({calm, calm, calm});
  EXPECT_EQ(tune(trace, {.estimator = {.method = "mmmfa"}, .warmup = 2}).flags,
            "--norm max --penalty 10 --uncertain 0.5");
  EXPECT_THAT(test::refusal([&] { tune(trace, {}); }), HasSubstr("--warmup of 2 or more"));
}

class ExperimentCommand : public testing::Test {
 protected:
  std::string run(std::vector<std::string> words) const {
    const test::Outcome outcome = test::run_sonde(std::move(words), trace);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  std::string trace = test::run_sonde({"simulate", "mesh", "--sources", "15", "--targets", "16",
                                       "--rounds", "6", "--dead", "15%", "--transient", "5%"})
                          .out;
};

TEST_F(ExperimentCommand, HasTables4To10WithTheScoresOfReplay) {
  const Json tables = Json::parse(run({"experiment", "-", "--repeats", "2", "--json"}))["tables"];
  ASSERT_EQ(tables.size(), 7U);
  EXPECT_EQ(tables[0]["number"], 4);
  const Json& row = tables[6]["rows"][1];
  const Json replayed =
      Json::parse(run({"replay", "-", "--method", "smfa", "--smooth", "--curate", "--budget", "15%",
                       "--warmup", "2", "--repeats", "2", "--json"}))["results"];
  EXPECT_EQ(2 * row["wrong"].get<double>(),
            replayed[0]["wrong"].get<double>() + replayed[1]["wrong"].get<double>());
  EXPECT_EQ(row["specificity"]["by_round"].size(), 4U);
  const auto quartiles = row["specificity"]["quartiles"].get<std::vector<double>>();
  EXPECT_EQ(quartiles.size(), 5U);
  EXPECT_TRUE(std::ranges::is_sorted(quartiles));
}

TEST_F(ExperimentCommand, PrintsTablesAndWhatItTuned) {
  const std::string text = run({"experiment", "-", "--repeats", "1", "--tune"});
  EXPECT_THAT(text, testing::AllOf(HasSubstr("Table 10. Larger budgets"), HasSubstr("\nsmfa* "),
                                   HasSubstr("\nsweep "), HasSubstr("--penalty")));
  EXPECT_THAT(run({"replay", "-", "--method", "ssvd", "--warmup", "4", "--tune", "--json"}),
              HasSubstr("ssvd at 10% is tuned to --rank"));
}

TEST(Experiment, SaysWhenCuratingLeavesNothing) {
  const std::vector<std::string> dead(5, "xxxxx");
  const Experiment experiment = run_experiment(drawn({dead, dead}), {.repeats = 1});
  EXPECT_EQ(experiment.tables.size(), 4U);
  EXPECT_THAT(experiment.notes, testing::Contains(HasSubstr("no Tables 8 to 10")));
}

}  // namespace
}  // namespace sonde
