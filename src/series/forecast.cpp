#include "sonde/forecast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "io/text.hpp"
#include "series/forecaster.hpp"
#include "series/transform.hpp"

namespace sonde {

Forecast forecast(const Series& series, std::size_t horizon) {
  if (horizon == 0 || horizon > kMaxHorizon) {
    refuse("the horizon is {}; expected 1 to {}", horizon, io::with_commas(kMaxHorizon));
  }
  series::check_shape(series);
  Forecast result{.name = series.name, .notes = series.notes};
  if (std::ranges::none_of(series.values, [](double value) { return std::isfinite(value); })) {
    result.median = result.lower = result.upper = std::vector<double>(horizon, NAN);
    result.notes.emplace_back("there are no values to forecast from");
    return result;
  }
  const series::History history = series::history_of(series);
  result.regime_start = history.first + history.regime_start;
  if (history.cycle)
    result.notes.push_back(fmt::format("it follows {}", history.cycle->in_words()));
  if (history.values.size() < 2 * kMinSpan) {
    result.notes.push_back(fmt::format("with {}, the interval is a rough guess",
                                       io::counted(history.values.size(), "point")));
  }

  series::Forecaster forecaster(history);
  for (std::size_t t = history.first + history.values.size(); t < series.values.size(); ++t) {
    forecaster.next();  // the last values are missing
  }
  const double least = series::lower_limit(series.values);
  for (std::size_t ahead = 1; ahead <= horizon; ++ahead) {
    const auto [lower, median, upper] = forecaster.next();
    result.lower.push_back(std::max(lower, least));
    result.median.push_back(std::max(median, least));
    result.upper.push_back(std::max(upper, least));
    if (history.step > 0)
      result.times.push_back(series.times.back() + history.step * static_cast<double>(ahead));
  }
  return result;
}

std::vector<Forecast> forecast_each(std::span<const Series> series, std::size_t horizon) {
  std::vector<Forecast> results(series.size());
  parallel_each(series.size(),
                [&](std::size_t at) { results[at] = forecast(series[at], horizon); });
  return results;
}

}  // namespace sonde
