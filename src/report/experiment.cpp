#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/text.hpp"
#include "report/evaluation.hpp"
#include "report/json.hpp"
#include "report/rates.hpp"
#include "report/text_table.hpp"
#include "series/statistics.hpp"

namespace sonde::report {
namespace {

constexpr int kTimesTable = 4;

std::string label(const ExperimentRow& row) { return row.method + (row.smooth ? "*" : ""); }

double mean_wrong(const ExperimentRow& row) {
  double sum = 0;
  for (const ReplaySummary& run : row.repeats) sum += static_cast<double>(run.pooled.wrong());
  return sum / static_cast<double>(row.repeats.size());
}

/// Of the quickest repeat, since repeats compete for the cores.
double seconds_per_round(const ExperimentRow& row) {
  const ReplaySummary& run = *std::ranges::min_element(row.repeats, {}, &ReplaySummary::seconds);
  return run.seconds / static_cast<double>(run.rounds.size());
}

std::string spread_cell(Spread spread) {
  if (std::isnan(spread.mean)) return "-";
  if (std::isnan(spread.sd)) return fmt::format("{:.3f}", spread.mean);
  return fmt::format("{:.3f} ± {:.3f}", spread.mean, spread.sd);
}

std::string times_table(const Experiment& experiment, const Experiment::Table& table) {
  TextTable text({{"method", TextTable::Align::kLeft}, {"ms"}});
  for (const std::size_t index : table.rows) {
    const ExperimentRow& row = experiment.rows[index];
    text.add_row({label(row), fmt::format("{:.2f}", 1000 * seconds_per_round(row))});
  }
  return text.render();
}

std::string scores_table(const Experiment& experiment, const Experiment::Table& table) {
  const bool is_tuned = std::ranges::any_of(
      experiment.rows, [](const ExperimentRow& row) { return !row.tuned_flags.empty(); });
  std::vector<TextTable::Column> columns = {
      {"method", TextTable::Align::kLeft}, {"budget"}, {"wrong"}};
  for (const Rate& rate : kRates) columns.push_back({rate.title});
  if (is_tuned) columns.push_back({"tuned to", TextTable::Align::kLeft});
  TextTable text(std::move(columns));
  for (const std::size_t index : table.rows) {
    const ExperimentRow& row = experiment.rows[index];
    std::vector<std::string> cells = {label(row), row.budget.text(),
                                      io::with_commas(std::llround(mean_wrong(row)))};
    for (const Rate& rate : kRates) cells.push_back(spread_cell(per_round(row.repeats, rate)));
    if (is_tuned) cells.push_back(row.tuned_flags);
    text.add_row(std::move(cells));
  }
  return text.render();
}

/// The least value, the three quartiles and the greatest: a box plot.
std::vector<double> five_numbers(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return {};
  std::vector<double> numbers = {0, 0.25, 0.5, 0.75, 1};
  for (double& number : numbers) number = series::quantile(values, number);
  return numbers;
}

Json rate_json(const ExperimentRow& row, const Rate& rate) {
  std::vector<double> all;
  std::vector<double> by_round;
  for (std::size_t round = 0; round < row.repeats.front().rounds.size(); ++round) {
    for (const ReplaySummary& run : row.repeats) all.push_back((run.rounds[round].*rate.of)());
    by_round.push_back(Spread::of(std::span(all).last(row.repeats.size())).mean);
  }
  const Spread spread = Spread::of(all);
  return {{"mean", spread.mean},
          {"sd", spread.sd},
          {"quartiles", five_numbers(all)},
          {"by_round", by_round}};
}

Json row_json(const ExperimentRow& row, int table) {
  Json json = {{"method", row.method},
               {"smooth", row.smooth},
               {"curated", row.curated},
               {"budget", row.budget.text()}};
  if (!row.tuned_flags.empty()) json["tuned"] = row.tuned_flags;
  if (table == kTimesTable) {
    json["seconds_per_round"] = seconds_per_round(row);
    return json;
  }
  json["wrong"] = mean_wrong(row);
  for (const Rate& rate : kRates) json[rate.key] = rate_json(row, rate);
  return json;
}

}  // namespace

std::string experiment_text(const Experiment& experiment) {
  const ExperimentRow& first = experiment.rows.front();
  std::string text = fmt::format(
      "{} shown whole, then {} scored; {}\n"
      "Scores are the mean ± sd over rounds and repeats. A star marks smoothing.\n",
      io::counted(experiment.warmup, "round"), io::with_commas(first.repeats.front().rounds.size()),
      io::counted(first.repeats.size(), "repeat"));
  for (const Experiment::Table& table : experiment.tables) {
    text += fmt::format("\nTable {}. {}\n", table.number, table.title);
    text += table.number == kTimesTable ? times_table(experiment, table)
                                        : scores_table(experiment, table);
  }
  return text;
}

std::string experiment_json(const Experiment& experiment) {
  Json json = {{"warmup", experiment.warmup},
               {"repeats", experiment.rows.front().repeats.size()},
               {"notes", experiment.notes}};
  for (const Experiment::Table& table : experiment.tables) {
    Json rows = Json::array();
    for (const std::size_t index : table.rows)
      rows.push_back(row_json(experiment.rows[index], table.number));
    json["tables"].push_back({{"number", table.number}, {"title", table.title}, {"rows", rows}});
  }
  return json_line(json);
}

}  // namespace sonde::report
