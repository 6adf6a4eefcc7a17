#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "sonde/series.hpp"

namespace sonde {

constexpr std::size_t kMaxHorizon = 100'000;

/// The points that follow a series, in its own units. All are NaN if it has no values.
struct Forecast {
  std::string name;
  std::vector<double> median = {};
  std::vector<double> lower = {};  ///< of a 90% interval
  std::vector<double> upper = {};
  std::vector<double> times = {};  ///< empty if the series has none
  std::size_t regime_start = 0;    ///< the index at which the current regime began
  std::vector<std::string> notes = {};
};

/// Forecasts `horizon` points. A series that was never negative is not forecast to be.
Forecast forecast(const Series& series, std::size_t horizon);

/// The same for several series, in parallel.
std::vector<Forecast> forecast_each(std::span<const Series> series, std::size_t horizon);

struct MethodScore {
  std::string method;
  double loss = 0;      ///< the mean pinball loss at the 5, 50 and 95% quantiles
  double coverage = 0;  ///< the share of outcomes within the 90% interval
};

struct Backtest {
  std::string name;
  std::size_t origins = 0;               ///< how many forecasts were made; 0 if it is too short
  std::vector<MethodScore> scores = {};  ///< Sonde's, then those of simple baselines
};

/// Forecasts from points in the series' past, each time from what came before alone, and scores the
/// forecasts against what followed.
Backtest backtest(const Series& series, std::size_t horizon);
std::vector<Backtest> backtest_each(std::span<const Series> series, std::size_t horizon);

}  // namespace sonde
