#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "io/text.hpp"
#include "io/times.hpp"
#include "report/rates.hpp"
#include "report/replay.hpp"
#include "report/text_table.hpp"

namespace sonde::report {
namespace {

/// The runs of one method and budget.
using Repeats = std::span<const ReplaySummary>;
using Cells = std::vector<std::string>;

std::vector<Repeats> group_repeats(std::span<const ReplaySummary> runs) {
  std::vector<Repeats> groups;
  while (!runs.empty()) {
    const auto end = std::ranges::find_if(runs, [&](const ReplaySummary& run) {
      return run.method != runs[0].method || run.budget.text() != runs[0].budget.text();
    });
    groups.emplace_back(runs.begin(), end);
    runs = {end, runs.end()};
  }
  return groups;
}

Spread over(Repeats runs, const std::function<double(const ReplaySummary&)>& measure) {
  std::vector<double> values;
  for (const ReplaySummary& run : runs) values.push_back(measure(run));
  return Spread::of(values);
}

std::string fixed(double value, int digits) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, digits);
}

std::string whole(double value) { return io::with_commas(std::llround(value)); }

std::string section(const std::string& heading, const Cells& titles,
                    const std::vector<Repeats>& groups, const std::function<Cells(Repeats)>& row) {
  std::vector<TextTable::Column> columns = {{"method", TextTable::Align::kLeft}, {"budget"}};
  for (const std::string& title : titles) columns.push_back({title});
  TextTable table(std::move(columns));
  for (const Repeats runs : groups) {
    Cells cells = row(runs);
    cells.insert(cells.begin(), {runs[0].method, runs[0].budget.text()});
    table.add_row(std::move(cells));
  }
  return fmt::format("\n{}\n{}", heading, table.render());
}

Cells with_rate_titles(Cells titles) {
  for (const Rate& rate : kRates) titles.emplace_back(rate.title);
  return titles;
}

Cells score_cells(Repeats runs, Confusion ReplaySummary::* counts) {
  const Spread wrong = over(runs, [&](const auto& run) { return (run.*counts).wrong(); });
  Cells cells = {whole(wrong.mean) + (runs.size() > 1 ? " ± " + whole(wrong.sd) : "")};
  for (const Rate& rate : kRates) {
    cells.push_back(
        fixed(over(runs, [&](const auto& run) { return (run.*counts.*rate.of)(); }).mean, 3));
  }
  return cells;
}

Cells per_round_cells(Repeats runs) {
  Cells cells;
  for (const Rate& rate : kRates) {
    const Spread spread = per_round(runs, rate);
    cells.push_back(fixed(spread.mean, 3) +
                    (std::isnan(spread.sd) ? "" : " ± " + fixed(spread.sd, 3)));
  }
  return cells;
}

Cells operation_cells(Repeats runs) {
  const auto calibration = [](const auto& run) {
    return run.calibration ? run.calibration->error() : NAN;
  };
  return {whole(over(runs, &ReplaySummary::probes).mean),
          whole(over(runs, &ReplaySummary::longest_unprobed).mean),
          fixed(over(runs, [](const auto& run) { return run.lasting.mean(); }).mean, 1),
          fixed(over(runs, [](const auto& run) { return run.lasting_alone.mean(); }).mean, 1),
          fixed(over(runs, calibration).mean, 4),
          fixed(over(runs, &ReplaySummary::seconds).mean, 3)};
}

std::string change_lines(const std::vector<Repeats>& groups) {
  std::string text;
  for (const Repeats runs : groups) {
    for (const double time : runs[0].changes) {
      text += fmt::format("{} at {}: {}\n", runs[0].method, runs[0].budget.text(),
                          io::format_time(time));
    }
  }
  return text.empty() ? text : "\nAbrupt changes of the whole mesh\n" + text;
}

std::string audit_lines(const std::vector<Repeats>& groups) {
  std::string text;
  for (const Repeats runs : groups) {
    const ReplaySummary& run = runs[0];
    if (!run.audit || run.audit->probes == 0) continue;
    const double percent = 100 / static_cast<double>(run.audit->probes);
    text += fmt::format(
        "{} at {}: {:.2f}% of {} were forecast wrongly, against {:.2f}% by "
        "repeating the last result\n",
        run.method, run.budget.text(), percent * run.audit->wrong,
        io::counted(run.audit->probes, "random probe"), percent * run.audit->wrong_if_repeated);
  }
  return text.empty() ? text : "\nThe audit, which needs no ground truth\n" + text;
}

}  // namespace

std::string replay_text(const Trace& trace, std::span<const ReplaySummary> runs) {
  const std::vector<Repeats> groups = group_repeats(runs);
  const Confusion& all = runs[0].pooled;
  std::string text = fmt::format(
      "{} × {}; {} of {} scored; {}, of which {:.1f}% failed{}\n",
      io::counted(trace.endpoints.sources.size(), "source"),
      io::counted(trace.endpoints.targets.size(), "target"), io::with_commas(runs[0].rounds.size()),
      io::counted(trace.rounds.size(), "round"), io::counted(all.total(), "result"),
      100.0 * static_cast<double>(all.tp + all.fn) / static_cast<double>(all.total()),
      groups[0].size() > 1 ? fmt::format("; means of {} seeds", groups[0].size()) : "");
  text += section("All pairs, pooled", with_rate_titles({"wrong"}), groups,
                  [](Repeats repeats) { return score_cells(repeats, &ReplaySummary::pooled); });
  text += section("Unprobed pairs alone", with_rate_titles({"wrong"}), groups,
                  [](Repeats repeats) { return score_cells(repeats, &ReplaySummary::unprobed); });
  text += section("Per round, mean ± sd", with_rate_titles({}), groups, per_round_cells);
  text += section(
      "In operation (waits and delays are in rounds; a delay is to flag a lasting failure)",
      {"probes", "longest wait", "delay", "delay, lone pair", "calibration error", "seconds"},
      groups, operation_cells);
  return text + change_lines(groups) + audit_lines(groups);
}

}  // namespace sonde::report
