#include "mesh/paper/adaptation.hpp"

#include <algorithm>
#include <cmath>

namespace sonde::mesh {
namespace {

/// What is left of a round's evidence after one more round.
constexpr double kMemory = 0.9;

/// By Laplace's rule, so that an arm that has found nothing is not written off.
double yield_of(Surprises arm) { return (arm.count + 1) / (arm.probes + 2); }

}  // namespace

double SplitBandit::share(double prior, double worth) const {
  constexpr double kLeast = 0.05;  // keeps both arms measured
  if (uncertain_.probes == 0 || random_.probes == 0) return prior;
  const double ratio = worth * yield_of(random_) / yield_of(uncertain_);
  const double matched = 1 / (1 + ratio * ratio);
  return std::clamp(matched, kLeast, 1 - kLeast);
}

void SplitBandit::fade() {
  for (Surprises* arm : {&uncertain_, &random_})
    *arm = {kMemory * arm->probes, kMemory * arm->count};
}

bool ChangeDetector::is_change(Surprises sample) const {
  if (rounds_ < 3 || sample.probes == 0) return false;
  const double rate = sample.count / sample.probes;
  // Small counts are skewed, which a variance taken halfway between the two rates allows for.
  const double sampling_variance = (mean_ + rate) / 2 / sample.probes;
  const double variance = std::max(sampling_variance, variance_) * (1 + 1 / rounds_);
  return rate > 2 * mean_ && rate - mean_ > 3 * std::sqrt(variance);
}

void ChangeDetector::learn(Surprises sample, bool was_whole) {
  if (sample.probes > 0) {
    const double weight = std::max(1 - kMemory, 1 / ++rounds_);
    const double step = sample.count / sample.probes - mean_;
    mean_ += weight * step;
    variance_ = (1 - weight) * (variance_ + weight * step * step);
  }
  // Measuring a round and inferring it leave estimates that are not equally good.
  if (was_whole != (was_whole_ != 0)) rounds_ = 0;
  was_whole_ = was_whole ? 1 : 0;
}

}  // namespace sonde::mesh
