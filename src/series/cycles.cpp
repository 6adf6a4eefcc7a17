// A cycle is the mean of the series at each time of the week, about its level, less the harmonics
// that do not stand out from the noise. Daily cycles are every seventh harmonic of the week.

#include "series/cycles.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>
#include <utility>

#include "base/random.hpp"
#include "series/fourier.hpp"
#include "series/levels.hpp"
#include "series/resolution.hpp"
#include "series/statistics.hpp"

namespace sonde::series {
namespace {

constexpr double kDay = 86400;
constexpr double kWeek = 7 * kDay;

/// The points of a series, sorted into the parts of a period.
class Folding {
 public:
  Folding(std::span<const double> times, double period, double step)
      : frame_{period, times.front() - step / 2, {}},
        points_per_period_(static_cast<std::size_t>(std::round(period / step))) {
    // Parts are whole minutes, so that their number has only small factors.
    const auto minutes = static_cast<std::size_t>(period / 60);
    std::size_t parts = std::min(minutes, points_per_period_);
    while (minutes % parts != 0) --parts;
    frame_.parts.resize(parts);
    members_.resize(parts);
    for (std::uint32_t t = 0; t < times.size(); ++t) {
      part_of_.push_back(frame_.part_at(times[t]));
      members_[part_of_.back()].push_back(t);
    }
  }

  const Profile& frame() const { return frame_; }
  std::size_t points_per_period() const { return points_per_period_; }
  std::size_t part_of(std::size_t t) const { return part_of_[t]; }

  /// `summary` of each part's values; 0 for a part that has none.
  template <typename Summary>
  std::vector<double> summarise(std::span<const double> values, const Summary& summary) const {
    std::vector<double> summaries(members_.size());
    std::vector<double> own;
    for (std::size_t part = 0; part < members_.size(); ++part) {
      own.clear();
      for (const std::uint32_t t : members_[part]) own.push_back(values[t]);
      if (!own.empty()) summaries[part] = summary(own);
    }
    return summaries;
  }

  std::vector<double> less(std::span<const double> values, std::span<const double> parts) const {
    std::vector<double> rest(values.size());
    for (std::size_t t = 0; t < rest.size(); ++t) rest[t] = values[t] - parts[part_of_[t]];
    return rest;
  }

 private:
  Profile frame_;
  std::size_t points_per_period_;
  std::vector<std::uint32_t> part_of_;
  std::vector<std::vector<std::uint32_t>> members_;
};

std::optional<Folding> fold(std::span<const double> times) {
  const double step = usual_step(times);
  if (step <= 0) return std::nullopt;
  for (const double period : {kWeek, kDay}) {
    // Counted in points, since gaps hold no cycles.
    const bool has_three = static_cast<double>(times.size()) * step >= 2.99 * period;
    if (has_three && period / step > 3.5) return Folding(times, period, step);
  }
  return std::nullopt;
}

/// The values less their level, each kept within reach of the others of its part.
std::vector<double> tamed(std::span<const double> values, std::span<const double> levels,
                          const Folding& folding) {
  std::vector<double> centred(values.size());
  std::ranges::transform(values, levels, centred.begin(), std::minus());
  const std::vector<double> medians = folding.summarise(centred, median);
  std::vector<double> sizes = folding.less(centred, medians);
  for (double& size : sizes) size = std::abs(size);
  const double reach = 2 * quantile(std::move(sizes), 0.9);
  for (std::size_t t = 0; t < centred.size(); ++t) {
    const double middle = medians[folding.part_of(t)];
    centred[t] = std::clamp(centred[t], middle - reach, middle + reach);
  }
  return centred;
}

/// The power that noise alone would give each harmonic. Folding the residuals with random signs
/// from one period to the next keeps the noise, whatever its colour, and no cycle.
std::vector<double> noise_power(std::span<const double> residuals, const Folding& folding) {
  constexpr std::size_t kDraws = 6;
  const std::size_t period = folding.points_per_period();
  const double periods = static_cast<double>(residuals.size()) / static_cast<double>(period);
  std::vector<double> sums(folding.frame().parts.size() / 2 + 2);  // running, over the harmonics
  std::vector<double> flipped(residuals.size());
  Random random;
  for (std::size_t draw = 0; draw < kDraws; ++draw) {
    for (std::size_t at = 0; at < flipped.size(); at += period) {
      const double sign = random.chance(0.5) ? 1 : -1;
      for (std::size_t t = at; t < std::min(at + period, flipped.size()); ++t) {
        flipped[t] = sign * residuals[t];
      }
    }
    const Spectrum spectrum = harmonics_of(folding.summarise(flipped, mean));
    for (std::size_t k = 1; k < spectrum.size(); ++k) sums[k + 1] += std::norm(spectrum[k]);
  }
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  std::vector<double> power(sums.size() - 1);
  for (std::size_t k = 1; k < power.size(); ++k) {
    const std::size_t first = (k + 1) / 2;
    const std::size_t end = std::min(k + k / 2 + 2, power.size());
    power[k] = (sums[end] - sums[first]) / static_cast<double>(kDraws * (end - first)) * periods /
               (periods - 1);
  }
  return power;
}

struct Fit {
  Cycle cycle;
  std::vector<double> levels;
  double error = 0;  // the mean size of what neither explains
};

/// Keeps the harmonics of the mean shape that stand out, and says which cycles those show.
Cycle denoised(std::span<const double> centred, const Folding& folding) {
  const std::vector<double> means = folding.summarise(centred, mean);
  const std::vector<double> noise = noise_power(folding.less(centred, means), folding);
  Spectrum spectrum = harmonics_of(means);
  const double rounding =
      1e-20 * std::norm(std::ranges::max(spectrum, {}, [](auto z) { return std::norm(z); }));
  Cycle cycle{.shape = folding.frame()};
  spectrum[0] = 0;
  for (std::size_t k = 1; k < spectrum.size(); ++k) {
    const double power = std::norm(spectrum[k]);
    const double ratio = power > rounding ? power / noise[k] : 0;
    const bool is_daily = cycle.shape.period == kDay || k % 7 == 0;
    // The noise is less well known at the lowest harmonics.
    if (ratio > 16 + 50 / static_cast<double>(k))
      (is_daily ? cycle.is_daily : cycle.is_weekly) = true;
    spectrum[k] *= ratio > 2 ? 1 - 4 / (ratio * ratio) : 0;
  }
  cycle.shape.parts = shape_of(spectrum, means.size());
  return cycle;
}

/// Estimates the level and the shape in turn, each with the other taken out.
Fit fit_additive(std::span<const double> values, const Folding& folding) {
  const std::size_t period = folding.points_per_period();
  Fit fit{.cycle = {}, .levels = slow_levels(values, period, Jumps::kIgnore)};
  std::vector<double> centred = tamed(values, fit.levels, folding);
  for (int round = 0; round < 3; ++round) {
    fit.levels =
        slow_levels(folding.less(values, folding.summarise(centred, mean)), period, Jumps::kFollow);
    centred = tamed(values, fit.levels, folding);
  }
  fit.cycle = denoised(centred, folding);
  for (const double rest : folding.less(centred, fit.cycle.shape.parts)) {
    fit.error += std::abs(rest) / static_cast<double>(values.size());
  }
  return fit;
}

bool is_found(const Cycle& cycle) { return cycle.is_daily || cycle.is_weekly; }

Fit fit_cycle(std::span<const double> values, const Folding& folding) {
  Fit added = fit_additive(values, folding);
  if (!is_found(added.cycle) || std::ranges::min(values) <= 0) return added;
  std::vector<double> logs(values.size());
  std::ranges::transform(values, logs.begin(), [](double value) { return std::log(value); });
  Fit multiplied = fit_additive(logs, folding);
  // The geometric mean brings an error in the logarithm back to the series' units.
  if (!is_found(multiplied.cycle) || multiplied.error * std::exp(mean(logs)) > 0.98 * added.error) {
    return added;
  }
  multiplied.cycle.multiplies = true;
  for (double& level : multiplied.levels) level = std::exp(level);
  return multiplied;
}

/// Evens out a cycle in the size of the deviations from `levels`.
Cycle even_out(std::span<double> values, std::span<const double> levels, const Folding& folding) {
  constexpr double kMostGain = 4;
  std::vector<double> sizes(values.size());
  for (std::size_t t = 0; t < sizes.size(); ++t) sizes[t] = std::abs(values[t] - levels[t]);
  const std::vector<double> usual = slow_levels(sizes, folding.points_per_period(), Jumps::kIgnore);
  for (std::size_t t = 0; t < sizes.size(); ++t) sizes[t] = usual[t] > 0 ? sizes[t] / usual[t] : 1;
  const std::vector<double> centred = tamed(sizes, std::vector<double>(sizes.size()), folding);
  const double middle = mean(centred);
  Cycle cycle = denoised(centred, folding);
  if (!is_found(cycle) || middle <= 0) return {};
  Random random;
  for (std::size_t t = 0; t < values.size(); ++t) {
    const double share = std::max(1 + cycle.shape.parts[folding.part_of(t)] / middle, 0.0);
    values[t] = levels[t] + (values[t] - levels[t]) / std::max(share, 1 / kMostGain);
    // Where the series all but stops, as at night, there is nothing to amplify: noise stands in.
    const double lacking = 1 - std::pow(share * kMostGain, 2);
    if (lacking > 0) values[t] += std::sqrt(lacking) * 1.25 * usual[t] * random.normal();
  }
  return cycle;
}

}  // namespace

std::size_t Profile::part_at(double time) const {
  const double turns = (time - origin) / period;
  const auto part =
      static_cast<std::size_t>((turns - std::floor(turns)) * static_cast<double>(parts.size()));
  return std::min(part, parts.size() - 1);
}

double Profile::at(double time) const {
  const double width = period / static_cast<double>(parts.size());
  const double position = (time - origin) / width - 0.5;
  const double passed = std::floor(position + 1e-6);
  const std::size_t part = part_at(origin + (passed + 0.5) * width);
  return std::lerp(parts[part], parts[(part + 1) % parts.size()], position - passed);
}

std::string_view Cycle::in_words() const {
  if (is_daily && is_weekly) return "daily and weekly cycles";
  return is_daily ? "a daily cycle" : "a weekly cycle";
}

double Cycle::remove(double value, double time) const {
  return multiplies ? value * std::exp(-shape.at(time)) : value - shape.at(time);
}

double Cycle::restore(double value, double time) const {
  return multiplies ? value * std::exp(shape.at(time)) : value + shape.at(time);
}

std::optional<Cycle> find_cycle(std::span<const double> values, std::span<const double> times) {
  const std::optional<Folding> folding = fold(times);
  if (!folding) return std::nullopt;
  Cycle cycle = fit_cycle(values, *folding).cycle;
  return is_found(cycle) ? std::optional(std::move(cycle)) : std::nullopt;
}

std::optional<Cycle> remove_cycles(std::span<double> values, std::span<const double> times) {
  const std::optional<Folding> folding = fold(times);
  if (!folding) return std::nullopt;
  const std::vector<double> original(values.begin(), values.end());
  Fit fit = fit_cycle(values, *folding);
  if (is_found(fit.cycle)) {
    for (std::size_t t = 0; t < values.size(); ++t)
      values[t] = fit.cycle.remove(values[t], times[t]);
  }
  Cycle of_size = even_out(values, fit.levels, *folding);
  // A standstill of over three days is no night or weekend, and has no cycle in it.
  const auto still = static_cast<std::size_t>(3 * kDay / usual_step(times));
  each_run(original, [&](std::size_t begin, std::size_t end) {
    if (end - begin > still) std::fill_n(values.begin() + begin, end - begin, original[begin]);
  });
  if (is_found(fit.cycle)) return std::move(fit.cycle);
  return is_found(of_size) ? std::optional(std::move(of_size)) : std::nullopt;
}

}  // namespace sonde::series
