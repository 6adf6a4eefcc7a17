#include "series/cycle_learner.hpp"

#include <algorithm>
#include <cmath>

namespace sonde::series {

bool CycleLearner::add(double value, double time) {
  constexpr double kBin = 900;
  constexpr double kDay = 86400;
  if (!std::isfinite(time) || (!times_.empty() && time < times_.back())) return false;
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
  return cycle_ && std::isfinite(time) ? cycle_->remove(value, time) : value;
}

}  // namespace sonde::series
