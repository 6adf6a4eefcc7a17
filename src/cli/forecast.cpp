#include <memory>

#include "cli/series_commands.hpp"
#include "cli/terminal.hpp"
#include "report/forecasts.hpp"

namespace sonde::cli {

void ForecastCall::add_options(Command& command) {
  command.integer("--horizon", horizon, 1, kMaxHorizon, "How many points ahead to forecast");
  command.flag("--backtest", backtest, "Score such forecasts on the past, beside simple baselines");
}

std::string ForecastCall::run(std::span<const Series> series, bool json) const {
  if (backtest)
    return (json ? report::backtests_json : report::backtests_text)(backtest_each(series, horizon));
  return (json ? report::forecasts_json : report::forecasts_text)(forecast_each(series, horizon));
}

void add_forecast(Command& program) {
  struct Call {
    std::string path;
    SeriesTableOptions table;
    ForecastCall forecast;
    bool json = false;

    std::string run() const {
      const Progress progress("Forecasting");
      return forecast.run(read_series(path, table), json);
    }
  };
  const auto call = std::make_shared<Call>();
  Command command =
      program.subcommand("forecast", "Forecast each series of a table, with intervals");
  add_table_options(command, call->path, call->table);
  call->forecast.add_options(command);
  command.threads_option();
  command.json_option(call->json);
  command.footer("Example: sonde simulate series --example cycles | sonde forecast - --horizon 24");
  command.action([call] { print_result(call->run()); });
}

}  // namespace sonde::cli
