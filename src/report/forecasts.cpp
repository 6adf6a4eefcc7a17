#include "report/forecasts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/text.hpp"
#include "io/times.hpp"
#include "report/json.hpp"
#include "report/regimes.hpp"
#include "report/text_table.hpp"

namespace sonde::report {
namespace {

constexpr auto kLeft = TextTable::Align::kLeft;

std::string forecast_text(const Forecast& forecast) {
  if (std::isnan(forecast.median[0]))
    return fmt::format("{}: no values\n", io::printable(forecast.name));
  const bool has_times = !forecast.times.empty();
  TextTable table({{has_times ? "time" : "ahead", kLeft}, {"median"}, {"5%"}, {"95%"}});
  for (std::size_t at = 0; at < forecast.median.size(); ++at) {
    const double width = forecast.upper[at] - forecast.lower[at];
    table.add_row({has_times ? io::format_time(forecast.times[at]) : std::to_string(at + 1),
                   short_number(forecast.median[at], width),
                   short_number(forecast.lower[at], width),
                   short_number(forecast.upper[at], width)});
  }
  return fmt::format("{}: from the regime that began at point {}\n{}\n{}",
                     io::printable(forecast.name), forecast.regime_start,
                     notes_text(forecast.notes), table.render());
}

std::string backtest_text(const Backtest& backtest) {
  const std::string name = io::printable(backtest.name);
  if (backtest.origins == 0) return fmt::format("{}: too short to test at this horizon\n", name);
  const double best =
      std::ranges::min(std::span(backtest.scores).subspan(1), {}, &MethodScore::loss).loss;
  TextTable table({{"method", kLeft},
                   {"pinball loss"},
                   {"against the best baseline"},
                   {"within the 90% interval"}});
  for (const MethodScore& score : backtest.scores) {
    table.add_row({score.method, short_number(score.loss),
                   best > 0 ? fmt::format("{:+.1f}%", 100 * (score.loss / best - 1)) : "-",
                   fmt::format("{:.1f}%", 100 * score.coverage)});
  }
  return fmt::format("{}: {} from its own past; a lower loss is better\n\n{}", name,
                     io::counted(backtest.origins, "forecast"), table.render());
}

template <typename Result>
std::string paragraphs(std::span<const Result> results, std::string (*text_of)(const Result&)) {
  std::string text;
  for (const Result& result : results)
    text.append(text.empty() ? "" : "\n").append(text_of(result));
  return text;
}

}  // namespace

std::string forecasts_text(std::span<const Forecast> forecasts) {
  return paragraphs(forecasts, forecast_text);
}

std::string backtests_text(std::span<const Backtest> backtests) {
  return paragraphs(backtests, backtest_text);
}

std::string forecasts_json(std::span<const Forecast> forecasts) {
  Json all = Json::array();
  for (const Forecast& forecast : forecasts) {
    all.push_back({{"name", forecast.name},
                   {"median", forecast.median},
                   {"lower", forecast.lower},
                   {"upper", forecast.upper},
                   {"regime_start", forecast.regime_start},
                   {"notes", forecast.notes}});
    for (const double time : forecast.times) all.back()["times"].push_back(io::format_time(time));
  }
  return json_line({{"series", all}});
}

std::string backtests_json(std::span<const Backtest> backtests) {
  Json all = Json::array();
  for (const Backtest& backtest : backtests) {
    Json scores = Json::array();
    for (const MethodScore& score : backtest.scores) {
      scores.push_back(
          {{"method", score.method}, {"loss", score.loss}, {"coverage", score.coverage}});
    }
    all.push_back({{"name", backtest.name}, {"origins", backtest.origins}, {"scores", scores}});
  }
  return json_line({{"series", all}});
}

}  // namespace sonde::report
