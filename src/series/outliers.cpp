// Outliers are judged on the innovations of a pilot model, and come in four kinds: a spike is one
// wrong point; a shock decays as the model says; a burst leaves and comes back; a stuck value
// repeats. They are replaced rather than clipped, since nine points clipped to one value would make
// a fine segment.

#include "series/outliers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/random.hpp"
#include "series/autoregression.hpp"
#include "series/kernels.hpp"
#include "series/pilot.hpp"
#include "series/resolution.hpp"
#include "series/statistics.hpp"
#include "sonde/segmentation.hpp"

namespace sonde::series {
namespace {

constexpr double kLimit = 3.5;  // standard deviations; no count lands on it exactly

/// Whether the step at `t` is a change of level, and no shock that the pilot model would let decay.
bool jump_holds(std::span<const double> values, std::size_t t, const Pilot& pilot, double scale) {
  if (t < kMinSpan || t + kMinSpan > values.size()) return false;
  const double pull = 1 - pilot.first - pilot.second;
  const std::size_t longest = std::clamp<std::size_t>(values.size() / 8, kMinSpan, 100);
  const auto memory = std::clamp(static_cast<std::size_t>(5 / pull), kMinSpan, longest);
  const auto width = static_cast<double>(memory);
  // How far the series would move from one such window to the next, left to itself.
  const double wander = scale * std::min(std::sqrt(2 / width) / pull, std::sqrt(width / 2));
  const double jump = values[t] - values[t - 1];
  if (std::abs(jump) < 2 * wander || (values[t + 2] - values[t - 1]) / jump < 0.5) return false;
  const auto before = values.first(t).last(std::min(memory, t));
  const auto after = values.subspan(t, std::min(memory, values.size() - t));
  const double shift = median(after) - median(before);
  const double spread = std::sqrt((variance(before) + variance(after)) / 2);
  // Near the end of the series, a shock has not had the time to decay.
  const double remnant =
      after.size() < memory ? jump * std::pow(std::max(1 - pull, 0.0), after.size() / 2) : 0;
  return shift / jump > 0.7 && std::abs(shift - remnant) > 4 * std::max(wander, spread);
}

/// Where a jump at `t` is undone by another, if that is too soon for a segment; otherwise `t`.
/// `stride` is the most that the series moves in one ordinary step.
std::size_t burst_end(std::span<const double> values, std::size_t t, double stride) {
  if (t == 0 || std::abs(values[t] - values[t - 1]) <= stride) return t;
  const double jump = values[t] - values[t - 1];
  const auto height = [&](std::size_t at) { return (values[at] - values[t - 1]) / jump; };
  for (std::size_t end = t + 1; end < std::min(t + kMinSpan, values.size()); ++end) {
    if (height(end) > 0.5) continue;
    const bool is_back = std::abs(values[end] - values[t - 1]) < stride * std::sqrt(end - t + 1);
    const double drop = (height(end - 1) - height(end)) * std::abs(jump);
    return is_back && drop > std::max(stride, std::abs(jump) / 2) ? end : t;
  }
  return t;
}

/// What a richer model of a suspect's neighbourhood makes of it. The pilot is one model for the
/// whole series, and raises false alarms in a regime that it does not fit.
struct SecondOpinion {
  bool is_surprised = true;
  bool agrees_with_pilot = true;
};

SecondOpinion second_opinion(std::span<const double> values, std::size_t t, const Pilot& pilot) {
  constexpr std::size_t kReach = 48;
  constexpr int kOrder = 3;
  if (t < kOrder) return {};
  const std::size_t first = t - std::min(t, kReach);
  const auto window = values.first(std::min(t + kReach, values.size())).subspan(first);
  const std::vector<double> k = burg(window, kOrder);
  std::vector<double> errors = prediction_errors(window, coefficients_of(k));
  const double centre = median(errors);
  for (double& error : errors) error = std::abs(error - centre);
  return {errors[t - first - kOrder] > 3 * kNormalDeviations * median(errors),
          k[0] > pilot.correlation - 0.6};
}

/// Whether the steps `first` .. `end` - 1 go from one calm level to another far from it.
bool is_slow_jump(std::span<const double> values, std::size_t first, std::size_t end,
                  double usual) {
  if (end - first < 2 || end - first > 4 || first < kMinSpan || end + kMinSpan > values.size()) {
    return false;
  }
  const double rise = values[end - 1] - values[first - 1];
  if (std::abs(rise) < 8 * usual) return false;
  const auto before = values.first(first).last(kMedianReach);
  const auto after = values.subspan(end - 1, kMedianReach);
  return std::abs(median(after) - median(before) - rise) < std::abs(rise) / 4 &&
         std::min(variance(before), variance(after)) < rise * rise / 144;
}

class Cleaner {
 public:
  Cleaner(std::span<double> values, double resolution)
      : values_(values),
        resolution_(resolution),
        mended_(values.begin(), values.end()),
        pilot_(fit_pilot(mended_)),
        innovations_(mended_, pilot_) {}

  Cleaning clean() {
    mend_first_point();
    steepen_jumps();
    if (!result_.replaced.empty()) innovations_ = Innovations(mended_, pilot_);
    result_.block_variances.resize(values_.size() / kVarianceBlock + 1);
    each_run(mended_, [&](std::size_t begin, std::size_t end) {
      if (end - begin >= kMinSpan) {  // perhaps a regime of its own, so kept to the last digit
        excess_ = {};
        std::fill_n(values_.begin() + begin, end - begin, mended_[begin]);
        return;
      }
      for (std::size_t t = begin; t < end; ++t) clean_point(t, end - begin);
    });
    result_.block_variances.pop_back();
    std::ranges::sort(result_.replaced);
    result_.replaced.erase(std::ranges::unique(result_.replaced).begin(), result_.replaced.end());
    return std::move(result_);
  }

 private:
  double scale_or_step(std::size_t t) const { return std::max(innovations_.scale(t), resolution_); }

  /// Counts `t` as replaced, and gives ordinary noise for it, the same in every run.
  double noise_for(std::size_t t, double scale) {
    result_.replaced.push_back(t);
    return scale * Random(0, t).normal();
  }

  /// Whether one shock explains the points from `begin` up to and with `end`. In a smooth series,
  /// its swell and decay would pass for a slow jump or a burst.
  bool is_one_shock(std::size_t begin, std::size_t end) const {
    if (pilot_.order() == 1) return false;  // a shock has no swell
    const double level = innovations_.at(begin - 1) - innovations_.deviation(begin - 1);
    std::size_t surprises = 0;
    for (std::size_t t = begin; t <= end; ++t)
      surprises += std::abs(innovations_.at(t) - level) >= kLimit * scale_or_step(begin) ? 1 : 0;
    return surprises <= 1;
  }

  /// Nothing comes before it to predict it from.
  void mend_first_point() {
    const double usual = kLimit * pilot_.step_size() * scale_or_step(0);
    if (std::abs(mended_[0] - mended_[1]) <= usual + 2 * std::abs(mended_[1] - mended_[2])) return;
    mended_[0] = mended_[1] + noise_for(0, innovations_.scale(0));
  }

  /// Makes one step of each jump that takes a few. A mean over the interval in which a level
  /// changed lies between the two levels, and would need a segment of its own.
  void steepen_jumps() {
    const auto step = [&](std::size_t t) { return mended_[t] - mended_[t - 1]; };
    const double step_size = pilot_.step_size();
    for (std::size_t first = 1, end = 0; first < mended_.size(); first = std::max(end, first + 1)) {
      const double sign = std::copysign(1.0, step(first));
      const double usual = step_size * scale_or_step(first);
      std::size_t steepest = first;
      for (end = first; end < mended_.size() && sign * step(end) > 2 * usual; ++end) {
        if (sign * step(end) > sign * step(steepest)) steepest = end;
      }
      if (!is_slow_jump(mended_, first, end, usual) || is_one_shock(first, end)) continue;
      for (std::size_t t = first; t + 1 < end; ++t) {
        mended_[t] = t < steepest ? mended_[first - 1] : mended_[end - 1];
        result_.replaced.push_back(t);
      }
    }
  }

  void clean_point(std::size_t t, std::size_t repeats) {
    constexpr std::size_t kStuck = 4;
    const double scale = innovations_.scale(t);
    const bool is_stuck = repeats >= kStuck && scale > 3 * resolution_;
    const bool is_far = std::abs(innovations_.deviation(t)) > kLimit * scale_or_step(t);
    const bool is_shock = t >= std::max(bridged_until_, pilot_.order()) && is_far && !mend(t);
    double excess = pilot_.first * excess_[0] + pilot_.second * excess_[1];
    if (is_shock || (is_stuck && t >= bridged_until_)) {
      excess += innovations_.deviation(t) - noise_for(t, scale);
    }
    excess_ = {std::abs(excess) > 1e-6 * scale ? excess : 0, excess_[0]};
    values_[t] = mended_[t] - excess;
    if (t >= 3) add_to_block(t);
  }

  /// Deals with a suspect, unless it is a shock, which has a decay to remove as well.
  bool mend(std::size_t t) {
    const double scale = innovations_.scale(t);
    const SecondOpinion opinion = second_opinion(mended_, t, pilot_);
    if (!opinion.is_surprised) return true;
    const std::size_t end = burst_end(mended_, t, kLimit * scale_or_step(t) * pilot_.step_size());
    if (end > t + 1 && !is_one_shock(t, end)) {
      bridge(t, end, scale);
      return true;
    }
    if (jump_holds(mended_, t, pilot_, scale)) return true;

    // A spike shows in the next innovations too, with the signs of the coefficients turned.
    const double own = innovations_.deviation(t);
    const double weight = 1 + pilot_.first * pilot_.first + pilot_.second * pilot_.second;
    const double spike = (own - pilot_.first * innovations_.deviation(t + 1) -
                          pilot_.second * innovations_.deviation(t + 2)) /
                         weight;
    if (spike * spike * weight < own * own) return !opinion.agrees_with_pilot;
    // If it shows more in them, the fault lies there.
    if (std::abs(spike) < 1.5 * std::abs(own))
      mended_[t] += noise_for(t, scale / std::sqrt(weight)) - spike;
    return true;
  }

  /// Replaces a burst by noise about the line between its neighbours.
  void bridge(std::size_t begin, std::size_t end, double scale) {
    for (std::size_t t = begin; t < end; ++t) {
      const double share =
          static_cast<double>(t - begin + 1) / static_cast<double>(end - begin + 1);
      mended_[t] = std::lerp(mended_[begin - 1], mended_[end], share) + noise_for(t, scale);
    }
    bridged_until_ = end + 1;
  }

  /// Uses the change in the innovation, which needs no level and feels a jump only once.
  void add_to_block(std::size_t t) {
    const auto step = [&](std::size_t at) { return values_[at] - values_[at - 1]; };
    const double change = step(t) - pilot_.first * step(t - 1) - pilot_.second * step(t - 2);
    const double scale = innovations_.scale(t);
    // Jumps that come sooner than segments could are part of the noise.
    const bool is_large = std::abs(change) > 4.5 * scale_or_step(t);
    if (is_large && t >= last_jump_ + kMinSpan) last_jump_ = t;
    const bool is_jump = is_large && t <= last_jump_ + pilot_.order();
    result_.block_variances[t / kVarianceBlock] += is_jump ? 2 * scale * scale : change * change;
  }

  std::span<double> values_;
  double resolution_;
  std::vector<double> mended_;  // the input less its spikes and bursts, but with its shocks
  Pilot pilot_;
  Innovations innovations_;
  std::size_t bridged_until_ = 0;
  std::size_t last_jump_ = 0;
  std::array<double, 2> excess_{};  // what the shocks so far added to the last two points
  Cleaning result_;
};

}  // namespace

Cleaning replace_outliers(std::span<double> values, double resolution) {
  if (values.size() <= 2 * kMedianReach) return {};
  return Cleaner(values, resolution).clean();
}

}  // namespace sonde::series
