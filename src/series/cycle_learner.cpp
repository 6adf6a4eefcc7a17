#include "series/cycle_learner.hpp"

#include <algorithm>
#include <cmath>

namespace sonde::series {
namespace {

constexpr double kBin = 900;
constexpr double kDay = 86400;

}  // namespace

bool CycleLearner::add(double value, double time) {
  if (!std::isfinite(time) || (!times_.empty() && time < times_.back())) return false;
  if (!times_.empty()) {
    const double memory = std::min(static_cast<double>(times_.size()), 100.0);
    usual_move_ += (std::abs(value - last_value_) - usual_move_) / memory;
    usual_gap_ += (time - last_time_ - usual_gap_) / memory;
  }
  last_value_ = value;
  last_time_ = time;
  const auto starts_new = [&](double length) {
    return times_.empty() || std::floor(time / length) > std::floor(times_.back() / length);
  };
  const bool is_new_day = starts_new(kDay);
  if (is_new_day) {
    const auto stale = std::ranges::lower_bound(times_, time - 29 * kDay) - times_.begin();
    times_.erase(times_.begin(), times_.begin() + stale);
    means_.erase(means_.begin(), means_.begin() + stale);
    cycle_ = find_cycle(means_, times_);
  }
  if (starts_new(kBin)) {
    means_.push_back(value);
    times_.push_back(time);
    count_ = 0;
  }
  ++count_;
  means_.back() += (value - means_.back()) / count_;
  times_.back() += (time - times_.back()) / count_;
  return is_new_day && cycle_;
}

double CycleLearner::adjusted(double value, double time) const {
  if (!cycle_ || !std::isfinite(time)) return value;
  const double rest = cycle_->remove(value, time);
  if (usual_gap_ > kBin / 4) return rest;  // what an edge leaves is too short for a regime
  const double bend =
      cycle_->remove(value, time - kBin) + cycle_->remove(value, time + kBin) - 2 * rest;
  const double rise =
      cycle_->remove(value, time + kBin / 2) - cycle_->remove(value, time - kBin / 2);
  return std::max(std::abs(bend), std::abs(rise) / 2) > usual_move_ ? NAN : rest;
}

bool CycleLearner::is_echo(double time, const Difference& difference) {
  constexpr std::size_t kMostChanges = 64;
  const double slack = std::min(kBin + 2 * usual_gap_, kDay / 12);
  const bool is_known = std::ranges::any_of(changes_, [&](const auto& change) {
    const auto& [then, old] = change;
    const double ratio = (difference.after - difference.before) / (old.after - old.before);
    return std::min(std::abs(time - then - kDay), std::abs(time - then - 7 * kDay)) <= slack &&
           old.aspect == difference.aspect && ratio > 0.5 && ratio < 2;
  });
  if (changes_.size() == kMostChanges) changes_.erase(changes_.begin());
  changes_.emplace_back(time, difference);
  return is_known;
}

}  // namespace sonde::series
