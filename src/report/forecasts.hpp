#pragma once

#include <span>
#include <string>

#include "sonde/forecast.hpp"

namespace sonde::report {

std::string forecasts_text(std::span<const Forecast> forecasts);
std::string forecasts_json(std::span<const Forecast> forecasts);

std::string backtests_text(std::span<const Backtest> backtests);
std::string backtests_json(std::span<const Backtest> backtests);

}  // namespace sonde::report
