#include "mesh/causes/levels.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace sonde::mesh::causes {
namespace {

/// A level is the mean of about this many of the pair's latest signals.
constexpr std::uint32_t kLevelMemory = 12;
/// After these first rounds, the low-rank fit changes too slowly to be worth redoing within one.
constexpr std::uint32_t kYoungRounds = 4;

struct Mean {
  double sum = 0;
  double weight = 0;

  void add(double value, double by = 1) {
    sum += by * value;
    weight += by;
  }
  float value() const { return static_cast<float>(sum / (weight + 1e-9)); }
};

float square(float value) { return value * value; }

/// Moves a variance so that its root goes `rate` of the way to a mean absolute error.
void approach(float& variance, const Mean& error, float rate) {
  if (error.weight < 1) return;
  variance = square(std::lerp(std::sqrt(variance), error.value(), rate)) + 1e-7F;
}

/// Returns the error of the level's forecast, as if the level had been exact, if there was one.
std::optional<float> update(Level& level, float signal, float variance) {
  if (level.count == 0) {
    level = {signal, 0, 1};
    return std::nullopt;
  }
  const float error = signal - level.mean;
  const auto count = static_cast<float>(level.count);
  const float size = std::abs(error) / std::sqrt(1 + 1 / count);
  level.deviation += (size - level.deviation) / count;
  level.count = std::min(level.count + 1, kLevelMemory);
  const float bound = level.count < 3 ? INFINITY : 3 * std::sqrt(variance);  // against spikes
  level.mean += std::clamp(error, -bound, bound) / static_cast<float>(level.count);
  return size;
}

}  // namespace

void Levels::move(const Move& move, Random& random) {
  factors_.move(move, random);
  shifts_.move(move);
  move.sources(source_errors_);
  move.targets(target_errors_);
}

void Levels::begin_round() {
  // In the first round no pair has a level to shift from.
  if (scales_.rounds > 0) shifts_.begin_round(scales_.noise);
}

void Levels::set_scales(std::span<const Reading> readings) {
  Mean mean;
  Mean variance;
  for (const Reading& reading : readings) mean.add(reading.signal, reading.weight);
  for (const Reading& reading : readings) {
    variance.add(square(reading.signal - mean.value()), reading.weight);
  }
  scales_.mean = mean.value();
  scales_.variance = std::max(variance.value(), 1e-3F);
  scales_.noise = 0.05F * scales_.variance;
  if (scales_.misfit == 0) scales_.misfit = scales_.variance;
}

void Levels::fit_factors(std::span<const Reading> readings, float asymmetry, Random& random) {
  const float echo_weight = scales_.misfit / (scales_.misfit + asymmetry);
  std::vector<float> values(readings.size());
  std::ranges::transform(readings, values.begin(), [&](const Reading& reading) {
    return reading.signal - scales_.mean - shifts_.total(reading.pair);
  });
  const float ridge =
      2 * scales_.misfit / std::sqrt(std::max(scales_.variance, scales_.misfit)) + 1e-3F;
  const int sweeps = scales_.rounds == 0 ? 3 : 1;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    factors_.fit({readings, values, echo_weight, ridge, scales_.misfit}, random);
  }
  if (scales_.rounds > 0) return;

  // With no past to score, take the error on the fitted readings, raised for the fit's freedom.
  Mean error;
  for (const Reading& reading : readings) {
    error.add(std::abs(reading.signal - fitted(reading.pair)), reading.weight);
  }
  const double freedom =
      2.0 * kRank * static_cast<double>(source_errors_.size() + target_errors_.size());
  const auto raised =
      static_cast<float>(1.5 * square(error.value()) * (1 + freedom / (error.weight + 1)));
  scales_.misfit = std::clamp(raised, 1e-4F, scales_.variance);
}

void Levels::fit(std::span<Reading> readings, float asymmetry, Random& random) {
  if (readings.empty()) return;
  if (scales_.rounds == 0) {
    set_scales(readings);
    fit_factors(readings, asymmetry, random);
    return;
  }
  const auto newcomers = std::ranges::count(readings, false, &Reading::has_level);
  if (scales_.rounds < kYoungRounds && 5 * newcomers > std::ssize(readings)) {
    fit_factors(readings, asymmetry, random);
    for (Reading& reading : readings) {
      if (!reading.has_level) reading.expected = fitted(reading.pair);
    }
  }
  shifts_.fit(readings);
}

void Levels::learn(std::span<const Reading> readings, float asymmetry, const PairSet& layout,
                   PairMemory& memory, Random& random) {
  if (readings.empty()) return;
  std::vector<std::uint32_t> slots(readings.size());
  std::ranges::transform(readings, slots.begin(), [&](const Reading& reading) {
    // An echo stands in for a measurement only where it says more than was known.
    const float needed = reading.has_level ? 11 : 2;
    const bool counts = (reading.weight == 1 || random.chance(reading.weight)) &&
                        (!reading.is_echo || reading.variance > needed * asymmetry);
    return counts ? layout.index_of(reading.pair).value_or(kNone) : kNone;
  });

  Mean noise;
  Mean misfit;
  const float per_noise = 1 / std::sqrt(scales_.noise);
  const float per_misfit = 1 / std::sqrt(scales_.misfit);
  for (std::size_t at = 0; at < readings.size(); ++at) {
    const std::uint32_t ahead = slots[std::min(at + kLookAhead, slots.size() - 1)];
    if (ahead != kNone) memory.prefetch_level(ahead);
    if (slots[at] == kNone) continue;
    const Reading& reading = readings[at];
    const float signal = reading.signal - shifts_.total(reading.pair);
    Level level = memory.level(slots[at]);
    const std::optional<float> error = update(level, signal, reading.variance);
    memory.set_level(slots[at], level);
    if (reading.is_echo) continue;

    Errors& source = source_errors_[reading.pair.source];
    Errors& target = target_errors_[reading.pair.target];
    const float fit_error = std::abs(signal - fitted(reading.pair));
    misfit.add(fit_error);
    source.misfit.add(fit_error * per_misfit);
    target.misfit.add(fit_error * per_misfit);
    if (!error) continue;
    noise.add(*error);
    source.noise.add(*error * per_noise);
    target.noise.add(*error * per_noise);
  }
  slots = std::vector<std::uint32_t>();  // make room for the fit
  for (auto* side : {&source_errors_, &target_errors_}) {
    for (Errors& errors : *side) {
      errors.noise.fade(0.9F);
      errors.misfit.fade(0.5F);
    }
  }
  if (noise.weight > 0) scales_.noise_weight = 0.7F * scales_.noise_weight + 1;
  approach(scales_.noise, noise, 1 / std::max(scales_.noise_weight, 1.0F));
  if (scales_.rounds > 0) {
    approach(scales_.misfit, misfit, 0.5F);
    shifts_.learn();
  }
  fit_factors(readings, asymmetry, random);
  factors_.end_round();
  ++scales_.rounds;
}

void Levels::describe(std::span<Traits> sources, std::span<Traits> targets,
                      Setting& setting) const {
  const auto set = [](Traits& traits, const Shift& shift, const Errors& errors,
                      const Factor& factor) {
    traits[kShift] = shift.mean;
    traits[kShiftVariance] = shift.variance;
    traits[kNoise] = errors.noise.factor;
    traits[kMisfit] = errors.misfit.factor;
    std::ranges::copy(factor, &traits[kFactor]);
  };
  for (std::size_t at = 0; at < sources.size(); ++at) {
    set(sources[at], shifts_.source(at), source_errors_[at], factors_.sources()[at]);
    sources[at][kShift] += shifts_.mesh().mean;
    sources[at][kShiftVariance] += shifts_.mesh().variance;
    sources[at][kNoise] *= scales_.noise;
    sources[at][kMisfit] *= scales_.misfit;
  }
  for (std::size_t at = 0; at < targets.size(); ++at) {
    set(targets[at], shifts_.target(at), target_errors_[at], factors_.targets()[at]);
  }
  setting.signal_mean = scales_.mean;
  setting.signal_trust = scales_.noise > 0 ? 1 : 0;
}

void Levels::persist(Archive& archive) {
  archive(scales_, source_errors_, target_errors_);
  factors_.persist(archive);
  shifts_.persist(archive);
}

}  // namespace sonde::mesh::causes
