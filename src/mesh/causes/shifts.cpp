#include "mesh/causes/shifts.hpp"

#include <algorithm>
#include <cmath>

namespace sonde::mesh::causes {
namespace {

/// A shift that stays still drifts, by this share of its `wander`.
constexpr float kDrift = 0.3F;
constexpr float kJumpVariance = 0.3F;
/// The degrees of freedom of the errors' Student distribution.
constexpr float kTails = 3;

}  // namespace

void Shift::infer() {
  Ways means = {last_mean, 0, 0};
  Ways variances = {last_variance + kDrift * wander, wander, kJumpVariance + wander};
  Ways fits{};
  for (std::size_t way = 0; way < kWayCount; ++way) {
    const float miss = pull - precision * means[way];
    const float shrink = 1 / (1 + precision * variances[way]);
    variances[way] *= shrink;
    fits[way] = (miss * miss * variances[way] + means[way] * (pull + miss)) / 2;
    means[way] += miss * variances[way];
    posterior[way] = prior[way] * std::sqrt(shrink);
  }
  const float best = std::ranges::max(fits);
  float total = 0;
  for (std::size_t way = 0; way < kWayCount; ++way) {
    if (fits[way] < best) posterior[way] *= std::exp(std::max(fits[way] - best, -30.0F));
    total += posterior[way];
  }
  mean = variance = 0;
  for (std::size_t way = 0; way < kWayCount; ++way) mean += (posterior[way] /= total) * means[way];
  for (std::size_t way = 0; way < kWayCount; ++way) {
    variance += posterior[way] * (variances[way] + (means[way] - mean) * (means[way] - mean));
  }
  calm_variance = std::lerp(variances[kStays], variances[kReturns],
                            posterior[kReturns] / (posterior[kStays] + posterior[kReturns]));
}

void Shifts::move(const Move& move) {
  move.sources(sources_);
  move.targets(targets_);
}

void Shifts::begin_round(float noise) {
  constexpr float kRoundsOfPrior = 5;
  for (auto* side : {&mesh_, &sources_, &targets_}) {
    for (Shift& shift : *side) {
      shift.last_mean = shift.mean;
      shift.last_variance = shift.variance;
      if (shift.wander == 0) shift.wander = 0.3F * noise;
      for (std::size_t way = 0; way < Shift::kWayCount; ++way) {
        shift.prior[way] = shift.counts[way] + kRoundsOfPrior * usual_ways_[way];
      }
      shift.precision = shift.pull = 0;
      shift.infer();
    }
  }
}

template <typename Index>
void Shifts::fit_side(std::span<const Reading> readings, std::vector<Shift>& side, Index index) {
  for (Shift& shift : side) shift.precision = shift.pull = 0;
  const Shift whole = mesh();
  for (const Reading& reading : readings) {
    const Shift& source = sources_[reading.pair.source];
    const Shift& target = targets_[reading.pair.target];
    Shift& shift = side[index(reading.pair)];
    const float error = reading.signal - reading.expected - whole.mean - source.mean - target.mean;
    const float variance = reading.variance + (whole.calm_variance + source.calm_variance +
                                               target.calm_variance - shift.calm_variance);
    const float precision =
        reading.weight * (kTails + 1) / (kTails * std::max(variance, 1e-8F) + error * error);
    shift.precision += precision;
    shift.pull += precision * (error + shift.mean);
  }
  for (Shift& shift : side) shift.infer();
}

void Shifts::fit(std::span<const Reading> readings) {
  fit_side(readings, mesh_, [](Pair /*pair*/) { return 0; });
  fit_side(readings, sources_, [](Pair pair) { return pair.source; });
  fit_side(readings, targets_, [](Pair pair) { return pair.target; });
}

void Shifts::learn() {
  const float rate = std::max(0.1F, 1 / (++rounds_ + 1));
  const auto count = static_cast<float>(1 + sources_.size() + targets_.size());
  for (float& share : usual_ways_) share = 0.8F * share + 0.0002F;
  for (auto* side : {&mesh_, &sources_, &targets_}) {
    for (Shift& shift : *side) {
      for (std::size_t way = 0; way < Shift::kWayCount; ++way) {
        shift.counts[way] = 0.97F * shift.counts[way] + shift.posterior[way];
        usual_ways_[way] += 0.2F * shift.posterior[way] / count;
      }
      // What each way says of `wander`; a jump says only that it may be larger.
      const float step = shift.mean - shift.last_mean;
      const float unseen = shift.wander / (1 + shift.precision * kDrift * shift.wander);
      const float seen =
          shift.posterior[Shift::kStays] *
              std::min(step * step / kDrift + unseen, 4 * shift.wander) +
          shift.posterior[Shift::kReturns] * (shift.mean * shift.mean + shift.calm_variance) +
          shift.posterior[Shift::kJumps] * 2 * shift.wander;
      shift.wander = std::clamp(std::lerp(shift.wander, seen, rate), 1e-7F, 10.0F);
    }
  }
}

}  // namespace sonde::mesh::causes
