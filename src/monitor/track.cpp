#include "monitor/track.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "series/statistics.hpp"

namespace sonde::monitor {
namespace {

constexpr std::size_t kLevelPoints = 5;
constexpr double kLean = 0.12;
constexpr std::size_t kLeaningToStir = 6;
/// No change takes this long to show, so the track has only drifted.
constexpr std::size_t kLongestLean = 90;

/// The values less the highest and the lowest tenth.
std::vector<double> trimmed(std::span<const double> given) {
  std::vector<double> values(given.begin(), given.end());
  std::ranges::sort(values);
  const auto tenth = static_cast<std::ptrdiff_t>(values.size() / 10);
  return {values.begin() + tenth, values.end() - tenth};
}

}  // namespace

double trimmed_mean(std::span<const double> values) { return series::mean(trimmed(values)); }

float median_in_place(std::span<float> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  return values.size() % 2 == 1 ? *middle
                                : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

void Track::add(double time, double value) {
  if (size() == kMostPoints) entries_.erase(entries_.begin(), entries_.begin() + kMostPoints / 16);
  // Times keep their order though the clock steps back.
  const double given = std::round(1e3 * time);
  const double gap = std::clamp(given - last_time_, 1.0, double{UINT32_MAX});
  last_time_ = std::max(given, last_time_ + 1);
  entries_.push_back({static_cast<std::uint32_t>(gap), static_cast<float>(value)});

  std::array<float, kLevelPoints> latest{};
  const std::size_t count = std::min(size(), kLevelPoints);
  std::ranges::transform(std::span(entries_).last(count), latest.begin(), &Entry::value);
  level_ = median_in_place(std::span(latest).first(count));

  if (size() <= kLevelPoints || leaning_for_ == kLongestLean) {
    usual_ = level_;
    lean_ = 0;
  }
  lean_ += (std::clamp(value - usual_, -0.5, 0.5) - lean_) / 6;
  leaning_for_ = std::abs(lean_) > kLean ? leaning_for_ + 1 : 0;
  if (leaning_for_ == 0) usual_ += (level_ - usual_) / std::min(static_cast<double>(size()), 40.0);
}

bool Track::is_stirred() const { return leaning_for_ >= kLeaningToStir; }

std::vector<Track::Point> Track::points() const {
  std::vector<Point> points(size());
  double time = last_time_;
  for (std::size_t at = size(); at-- > 0; time -= entries_[at].gap)
    points[at] = {time / 1e3, entries_[at].value};
  return points;
}

void Track::refill(std::span<const Point> points) {
  *this = {};
  for (const Point& point : points) add(point.time, point.value);
}

void Track::forget_from(double time) {
  std::vector<Point> kept = points();
  std::erase_if(kept, [&](const Point& point) { return point.time >= time; });
  refill(kept);
}

void Track::keep_last(std::size_t count) {
  const std::vector<Point> all = points();
  refill(std::span(all).last(std::min(count, size())));
}

std::optional<Track::Step> Track::step_at(double time) const {
  constexpr std::size_t kFewestBefore = 15;
  constexpr std::size_t kMostBefore = 40;
  const std::vector<Point> all = points();
  const std::size_t split = std::ranges::lower_bound(all, time, {}, &Point::time) - all.begin();
  if (split < kFewestBefore || split + kLevelPoints > size()) return std::nullopt;
  std::vector<double> values(size());
  std::ranges::transform(all, values.begin(), &Point::value);
  const std::vector<double> before =
      trimmed(std::span(values).first(split).last(std::min(split, kMostBefore)));
  const std::vector<double> after = trimmed(std::span(values).subspan(split));
  const auto doubt = [](const std::vector<double>& side) {
    // Trimming takes about half the variance of Gaussian noise.
    return 2 * series::variance(side) / static_cast<double>(side.size());
  };
  Step step{series::mean(before), series::mean(after), false};
  const double latest = trimmed_mean(std::span(values).last(2 * kLevelPoints));
  step.is_clear = std::abs(step.size()) > 4 * std::sqrt(doubt(before) + doubt(after)) &&
                  std::abs(latest - step.before) > std::abs(step.size()) / 3;
  return step;
}

}  // namespace sonde::monitor
