#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "base/parallel.hpp"
#include "series/code.hpp"
#include "series/predictor.hpp"
#include "series/quantile_regression.hpp"
#include "series/statistics.hpp"
#include "series/transform.hpp"
#include "sonde/forecast.hpp"

namespace sonde {
namespace {

constexpr double kDay = 86400;
constexpr std::size_t kMostOrigins = 2000;

struct Method {
  std::string name;
  std::function<Forecast(const Series& past, std::size_t horizon)> run;
};

/// The present values, with each missing one the same as the last.
std::vector<double> filled(const Series& past) {
  std::vector<double> values;
  for (const double value : past.values) {
    if (std::isfinite(value) || !values.empty())
      values.push_back(std::isfinite(value) ? value : values.back());
  }
  return values;
}

/// The latest value at the same point of a period, with the quantiles of that rule's past errors.
Forecast repeat(const Series& past, std::size_t horizon, std::size_t period) {
  constexpr std::size_t kMostErrors = 5000;
  const std::vector<double> values = filled(past);
  Forecast result;
  std::array<double, 3> offsets{};
  for (std::size_t ahead = 1; ahead <= horizon; ++ahead) {
    const std::size_t lag = piece_count(ahead, period) * period;
    if ((ahead - 1) % period == 0 && lag < values.size()) {
      std::vector<double> errors;
      const std::size_t stride = (values.size() / kMostErrors) | 1U;
      for (std::size_t t = lag; t < values.size(); t += stride)
        errors.push_back(values[t] - values[t - lag]);
      offsets = {series::quantile(errors, 0.05), series::median(errors),
                 series::quantile(errors, 0.95)};
    }
    const double same = values[values.size() - 1 - std::min(lag - ahead, values.size() - 1)];
    result.lower.push_back(same + offsets[0]);
    result.median.push_back(same + offsets[1]);
    result.upper.push_back(same + offsets[2]);
  }
  return result;
}

Forecast one_autoregression(const Series& past, std::size_t horizon) {
  const std::vector<double> values = filled(past);
  const double level = series::mean(values);
  series::Predictor predictor(values, kMaxOrder);
  Forecast result;
  while (result.median.size() < horizon) {
    predictor.advance();
    const double centre = result.median.emplace_back(predictor.predict(values, level, 0));
    result.lower.push_back(centre - series::kNormal95 * predictor.deviation());
    result.upper.push_back(centre + series::kNormal95 * predictor.deviation());
  }
  return result;
}

std::vector<Method> methods_for(double step) {
  const auto every = [](std::size_t period) {
    return
        [period](const Series& past, std::size_t horizon) { return repeat(past, horizon, period); };
  };
  std::vector<Method> methods = {{"sonde", forecast}, {"same as now", every(1)}};
  if (step > 0 && step <= kDay / 2)
    methods.push_back({"same as yesterday", every(std::lround(kDay / step))});
  methods.push_back({"one autoregression", one_autoregression});
  return methods;
}

/// The last known point of each forecast: each midnight after day 28 if there are many, and
/// otherwise points spread over the second half.
std::vector<std::size_t> origins_of(const Series& series, std::size_t horizon, double step) {
  const std::vector<double>& times = series.times;
  const std::size_t end = series.values.size() - std::min(series.values.size(), horizon);
  std::vector<std::size_t> origins;
  for (std::size_t t = 1; t < end && step > 0 && step < kDay; ++t) {
    const bool is_new_day = std::floor(times[t] / kDay) > std::floor(times[t - 1] / kDay);
    if (is_new_day && times[t] >= times[0] + 28 * kDay) origins.push_back(t);
  }
  if (origins.size() < 14) {
    origins.clear();
    const std::size_t first = std::max(series.values.size() / 2, 2 * kMinSpan);
    for (std::size_t t = first; t < end; t += (end - first) / 100 + 1) origins.push_back(t);
  }
  std::erase_if(origins, [&](std::size_t t) { return !std::isfinite(series.values[t]); });
  if (origins.size() > kMostOrigins) origins.erase(origins.begin(), origins.end() - kMostOrigins);
  return origins;
}

struct Tally {
  double loss = 0;
  double covered = 0;
  double count = 0;
};

/// No method is held to a quantile below `least`.
Tally score(const Forecast& forecast, std::span<const double> outcomes, double least) {
  Tally tally;
  for (std::size_t at = 0; at < forecast.median.size(); ++at) {
    if (!std::isfinite(outcomes[at])) continue;
    const auto error = [&](const std::vector<double>& quantile) {
      return outcomes[at] - std::max(quantile[at], least);
    };
    tally.loss += (series::pinball_loss(error(forecast.lower), 0.05) +
                   series::pinball_loss(error(forecast.median), 0.5) +
                   series::pinball_loss(error(forecast.upper), 0.95)) /
                  3;
    tally.covered += error(forecast.lower) >= 0 && error(forecast.upper) <= 0 ? 1 : 0;
    ++tally.count;
  }
  return tally;
}

}  // namespace

Backtest backtest(const Series& series, std::size_t horizon) {
  series::check_shape(series);
  const double step = series::usual_step(series.times);
  const std::vector<Method> methods = methods_for(step);
  const std::vector<std::size_t> origins = origins_of(series, horizon, step);
  std::vector<std::vector<Tally>> tallies(origins.size());
  parallel_each(origins.size(), [&](std::size_t at) {
    const std::size_t known = origins[at] + 1;
    Series past{series.name, {series.values.begin(), series.values.begin() + known}};
    if (!series.times.empty())
      past.times.assign(series.times.begin(), series.times.begin() + known);
    for (const Method& method : methods) {
      tallies[at].push_back(score(method.run(past, horizon),
                                  std::span(series.values).subspan(known),
                                  series::lower_limit(past.values)));
    }
  });

  Backtest result{series.name, origins.size()};
  for (std::size_t method = 0; method < methods.size(); ++method) {
    Tally sum;
    for (const std::vector<Tally>& own : tallies) {
      sum = {sum.loss + own[method].loss, sum.covered + own[method].covered,
             sum.count + own[method].count};
    }
    if (sum.count == 0) return {series.name};
    result.scores.push_back({methods[method].name, sum.loss / sum.count, sum.covered / sum.count});
  }
  return result;
}

std::vector<Backtest> backtest_each(std::span<const Series> series, std::size_t horizon) {
  std::vector<Backtest> results(series.size());
  parallel_each(series.size(),
                [&](std::size_t at) { results[at] = backtest(series[at], horizon); });
  return results;
}

}  // namespace sonde
