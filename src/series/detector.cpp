// The detector is the robust segmentation, run on the latest points. That is too dear to do at
// every point, so a cheap monitor of the prediction errors says when a look is worth it.

#include <algorithm>
#include <cmath>
#include <utility>

#include "series/cycle_learner.hpp"
#include "series/error_monitor.hpp"
#include "series/transform.hpp"
#include "sonde/watch.hpp"

namespace sonde {
namespace {

constexpr std::size_t kWindow = 768;
constexpr std::size_t kLeastPoints = 30;
constexpr std::size_t kRoutineLook = 256;  // for changes too slight to stir the monitor
// A break costs about 20 nats. The monitor only estimates the saving, so its bar is well below
// that.
constexpr double kWorthALook = 11;

Behaviour behaviour_of(const Segment& segment) {
  return {segment.level, segment.deviation, segment.correlation};
}

}  // namespace

class ChangeDetector::State {
 public:
  std::optional<Change> add(double value, double time) {
    const std::size_t index = count_++;
    if (!(std::abs(value) <= series::kLargestValue)) return std::nullopt;
    if (cycles_.add(value, time)) readjust();
    const double adjusted = cycles_.adjusted(value, time);
    if (std::isnan(adjusted)) return std::nullopt;
    if (points_.size() == kWindow + kRoutineLook) forget(kRoutineLook);
    points_.push_back({value, adjusted, time, index});
    ++since_look_;
    ++since_fit_;
    if (model_) monitor();
    if (points_.size() < kLeastPoints || index < look_at_) return std::nullopt;
    if (jump_ && index < jump_->settled_at) return std::nullopt;
    const bool is_due =
        since_fit_ >= std::min(points_.size() / 3, kRoutineLook) && since_look_ >= 3;
    return has_lasting_jump() || is_due || index == look_at_ || is_suspect() ? look(is_due)
                                                                             : std::nullopt;
  }

 private:
  struct Point {
    double value;
    double adjusted;
    double time;
    std::size_t index;
  };

  struct Jump {
    std::size_t settled_at;  // the index by which it has lasted as long as a segment
    double from;
    double to;
  };

  void forget(std::size_t count) {
    points_.erase(points_.begin(), points_.begin() + static_cast<std::ptrdiff_t>(count));
  }

  /// Whether the series has stayed where it jumped to, which a spike or a shock does not.
  bool has_lasting_jump() {
    if (!jump_) return false;
    const Jump jump = *std::exchange(jump_, std::nullopt);
    return (points_.back().adjusted - jump.from) / (jump.to - jump.from) > 0.4;
  }

  bool is_suspect() const {
    // A long stir that shows no change gets fewer and fewer looks.
    return since_look_ >= 3 + fruitless_looks_ / 4 && monitor_.is_stirred() &&
           monitor_.possible_saving() > kWorthALook + 10 * wariness();
  }

  void readjust() {
    for (Point& point : points_) point.adjusted = cycles_.adjusted(point.value, point.time);
    if (std::erase_if(points_, [](const Point& point) { return std::isnan(point.adjusted); }) > 0)
      model_.reset();
  }

  void monitor() {
    const auto deviation = [&](std::size_t lag) {
      const double ahead = static_cast<double>(since_fit_) - static_cast<double>(lag);
      return points_[points_.size() - 1 - lag].adjusted - model_->level - model_->slope * ahead;
    };
    double error = deviation(0);
    for (std::size_t lag = 0; const double coefficient : model_->coefficients)
      error -= coefficient * deviation(++lag);
    if (error == 0) return;  // as in a constant regime
    const double scale = std::sqrt(model_->variance);
    error /= scale;
    monitor_.add(error, deviation(0) / scale);
    if (std::abs(error) > 6 && !jump_) {
      jump_ = {points_.back().index + kMinSpan + 2, points_[points_.size() - 2].adjusted,
               points_.back().adjusted};
    }
    if (!monitor_.is_stirred()) fruitless_looks_ = 0;
  }

  std::optional<Change> look(bool refits) {
    since_look_ = 0;
    ++fruitless_looks_;
    Series recent;
    for (const Point& point : points_) recent.values.push_back(point.adjusted);
    const Segmentation result =
        segment(recent, {.search = Search::kFast, .max_order = 8, .test_residuals = false});

    const auto found = std::ranges::find_if(result.breaks, [&](const Break& change) {
      return change.nats_saved > margin(change.index);
    });
    if (found == result.breaks.end()) {
      if (refits) adopt(result.segments.back());
      return std::nullopt;
    }
    const Segment* before = &result.segments[found - result.breaks.begin()];
    if (const std::size_t age = points_.size() - found->index; age < least_age(*before)) {
      look_at_ = points_.back().index + least_age(*before) - age;
      return std::nullopt;
    }
    const Point& onset = points_[found->index];
    const Point& now = points_.back();
    Change change{onset.index,
                  now.index,
                  onset.time,
                  now.time,
                  behaviour_of(before[0]),
                  behaviour_of(before[1]),
                  found->differences};
    // A break among the points that showed the last change only places that one better.
    const bool is_new = onset.index >= reported_until_;
    if (is_new) {
      reported_until_ = found + 1 == result.breaks.end() ? now.index : onset.index + kMinSpan / 2;
    }
    forget(found->index);
    model_.reset();
    since_fit_ = points_.size();
    monitor_ = {};
    if (!is_new || cycles_.is_echo(change.time, change.differences[0])) return std::nullopt;
    return change;
  }

  /// From 0 for a stream with no more outliers than Gaussian noise, to 1 for heavy tails.
  double wariness() const { return std::clamp((outlier_share_ - 0.004) / 0.012, 0.0, 1.0); }

  /// The nats that a break must save. Looking again and again gives chance many tries, above all
  /// at short segments, and a short window sets a lower bar.
  double margin(std::size_t onset) const {
    const auto shorter = static_cast<double>(std::min(onset, points_.size() - onset));
    const double shortness = std::log(double{kWindow} / static_cast<double>(points_.size()));
    return std::max(0.0, 5 * (1 - shorter / 40)) + std::max(shortness, 0.0) + 15 * wariness();
  }

  /// How long a regime must have lasted. Where shocks are common, one gets the time to decay.
  std::size_t least_age(const Segment& before) const {
    const double memory = std::clamp(4 / (1 - before.correlation), 15.0, 60.0);
    // A break at the least span may only be as near as the search can get to a younger one.
    return kMinSpan + 3 + static_cast<std::size_t>(wariness() * memory);
  }

  void adopt(const Segment& segment) {
    const auto size = static_cast<double>(segment.end - segment.start);
    const double fresh = std::min(static_cast<double>(since_fit_), size);
    outlier_share_ += (static_cast<double>(segment.outliers) / size - outlier_share_) * fresh /
                      std::min(static_cast<double>(count_), 4.0 * kWindow);
    model_ = segment;
    model_->level += segment.slope * (size - 1) / 2;
    since_fit_ = 0;
  }

  std::vector<Point> points_;  // since the last change
  series::CycleLearner cycles_;
  std::optional<Segment> model_;  // with its level as at the last point it was fitted to
  series::ErrorMonitor monitor_;
  std::optional<Jump> jump_;
  double outlier_share_ = 0;  // over several regimes
  std::size_t count_ = 0;
  std::size_t since_look_ = 0;
  std::size_t since_fit_ = 0;
  std::size_t fruitless_looks_ = 0;  // in this stir
  std::size_t look_at_ = 0;          // the index of a look to wait for
  std::size_t reported_until_ = 0;
};

ChangeDetector::ChangeDetector() : state_(std::make_unique<State>()) {}
ChangeDetector::ChangeDetector(ChangeDetector&& other) noexcept = default;
ChangeDetector& ChangeDetector::operator=(ChangeDetector&& other) noexcept = default;
ChangeDetector::~ChangeDetector() = default;

std::optional<Change> ChangeDetector::add(double value, double time) {
  return state_->add(value, time);
}

}  // namespace sonde
