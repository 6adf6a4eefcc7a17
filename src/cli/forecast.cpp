#include <memory>

#include "cli/report_option.hpp"
#include "cli/series_commands.hpp"
#include "cli/terminal.hpp"
#include "report/forecasts.hpp"

namespace sonde::cli {

void ForecastCall::add_options(Command& command) {
  command.integer("--horizon", horizon, 1, kMaxHorizon, "How many points ahead to forecast");
  command.flag("--backtest", backtest, "Score such forecasts on the past, beside simple baselines");
}

std::string ForecastCall::run(std::span<const Series> series, bool json,
                              const report::HtmlReport& page) const {
  if (backtest) {
    const std::vector<Backtest> backtests = backtest_each(series, horizon);
    if (page) page.forecasts(report::backtests_json(backtests), {});
    return (json ? report::backtests_json : report::backtests_text)(backtests);
  }
  const std::vector<Forecast> forecasts = forecast_each(series, horizon);
  if (page) page.forecasts(report::forecasts_json(forecasts), series);
  return (json ? report::forecasts_json : report::forecasts_text)(forecasts);
}

void add_forecast(Command& program) {
  struct Call {
    std::string path;
    SeriesTableOptions table;
    ForecastCall forecast;
    std::string report_path;
    bool json = false;

    std::string run() const {
      const report::HtmlReport page(report_path, {path});
      const Progress progress("Forecasting");
      return forecast.run(read_series(path, table), json, page);
    }
  };
  const auto call = std::make_shared<Call>();
  Command command =
      program.subcommand("forecast", "Forecast each series of a table, with intervals");
  add_table_options(command, call->path, call->table);
  call->forecast.add_options(command);
  command.unused_seed_option();
  command.threads_option();
  command.json_option(call->json);
  report_option(command, call->report_path);
  command.footer("Example: sonde simulate series --example cycles | sonde forecast - --horizon 24");
  command.action([call] { print_result(call->run()); });
}

}  // namespace sonde::cli
