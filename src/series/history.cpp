#include "series/history.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "series/statistics.hpp"
#include "sonde/segmentation.hpp"

namespace sonde::series {
namespace {

constexpr double kWeek = 7 * 86400;

/// Moves a mean towards its `count`-th value. It is a plain mean at first, then one that forgets.
void follow(double& average, double value, double count, double memory) {
  average += (value - average) / std::min(count, memory);
}

History recent_values(const Series& series) {
  const auto is_present = [](double value) { return std::isfinite(value); };
  const std::vector<double>& all = series.values;
  const auto end = std::ranges::find_if(std::views::reverse(all), is_present).base();
  History history;
  history.step = usual_step(series.times);
  const double for_cycles = history.step > 0 ? 16 * kWeek / history.step : 0;
  const auto wanted = static_cast<std::ptrdiff_t>(std::clamp(for_cycles, 4000.0, 1e6));
  const auto begin = std::find_if(end - std::min(wanted, end - all.begin()), end, is_present);
  history.first = begin - all.begin();
  for (const double value : std::span(begin, end)) {
    history.values.push_back(is_present(value) ? value : history.values.back());
  }
  if (history.step > 0) {
    const auto times = std::span(series.times).subspan(history.first, history.values.size());
    history.times.assign(times.begin(), times.end());
  }
  return history;
}

void add_situations(const Segment& regime, Situation& now, History& history) {
  constexpr std::array<double, 3> kMemories = {3, 12, 48};
  const std::vector<double>& values = history.adjusted;
  now.slope = regime.slope;
  for (std::size_t t = regime.start; t < regime.end; ++t) {
    const auto age = static_cast<double>(t - regime.start + 1);
    now.level += now.slope;
    follow(now.level, values[t], age, 500);
    for (std::size_t at = 0; at < kMemories.size(); ++at) {
      follow(now.averages[at], values[t], age, kMemories[at]);
    }
    if (t > regime.start) {  // the jump into a regime says nothing of its steps
      const double move = std::abs(values[t] - values[t - 1] - now.slope);
      // The steps of earlier regimes count as a few points of this one.
      const double count = regime.start == 0 ? age - 1 : age + 20;
      follow(now.recent_move, move, count, 12);
      follow(now.usual_move, move, count, 150);
    }
    history.situations.push_back(now);
    const double middle = static_cast<double>(regime.end - regime.start + 1) / 2;
    history.lines.push_back(regime.input_mean + regime.slope * (age - middle));
  }
}

}  // namespace

double History::restored(double value, std::size_t origin, std::size_t ahead) const {
  return cycle ? cycle->restore(value, times[origin] + step * static_cast<double>(ahead)) : value;
}

History history_of(const Series& series) {
  History history = recent_values(series);
  history.cycle = find_cycle(history.values, history.times);
  history.adjusted = history.values;
  for (std::size_t t = 0; history.cycle && t < history.values.size(); ++t) {
    history.adjusted[t] = history.cycle->remove(history.values[t], history.times[t]);
  }
  Situation now;
  const Segmentation regimes = segment({series.name, history.adjusted}, {.search = Search::kFast});
  for (const Segment& regime : regimes.segments) {
    add_situations(regime, now, history);
    history.regime_start = regime.start;
  }
  return history;
}

}  // namespace sonde::series
