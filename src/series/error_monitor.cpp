#include "series/error_monitor.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "sonde/segmentation.hpp"

namespace sonde::series {
namespace {

constexpr double kMemory = 20;
constexpr std::size_t kLongestStretch = 256;

}  // namespace

void ErrorMonitor::add(double error, double distance) {
  const double clipped = std::clamp(error, -2.5, 2.5);
  const std::array<double, 4> signs = {clipped, (std::abs(clipped) - 0.79) / 0.59,
                                       clipped * earlier_[0], clipped * earlier_[1]};
  for (std::size_t at = 0; at < signs.size(); ++at)
    signs_[at] += (signs[at] - signs_[at]) / kMemory;
  earlier_ = {clipped, earlier_[0]};

  if (steps_.size() == 2 * kLongestStretch) {
    steps_.erase(steps_.begin(), steps_.begin() + kLongestStretch);
  }
  steps_.push_back({static_cast<float>(std::clamp(error, -4.0, 4.0)),
                    static_cast<float>(std::clamp(distance, -1e9, 1e9))});
}

bool ErrorMonitor::is_stirred() const {
  double sum = 0;
  for (const double mean : signs_) sum += mean * mean;
  return 2 * kMemory * sum > 14;  // about chi-squared with four degrees of freedom
}

double ErrorMonitor::possible_saving() const {
  // The errors are regressed on a constant and the last two distances, over ever longer stretches.
  Eigen::Matrix4d products = 1e-6 * Eigen::Matrix4d::Identity();
  double most = 0;
  std::size_t next = kMinSpan;
  for (std::size_t length = 1; length + 2 <= std::min(steps_.size(), kLongestStretch); ++length) {
    const Step* const step = &steps_[steps_.size() - length];
    const Eigen::Vector4d row(1, step[-1].distance, step[-2].distance, step->error);
    products += row * row.transpose();
    if (length < next) continue;
    next += 1 + length / 10;
    const auto points = static_cast<double>(length);
    const double left = Eigen::LLT<Eigen::Matrix4d>(products).matrixLLT()(3, 3);
    most = std::max(most, (products(3, 3) - points - points * std::log(left * left / points)) / 2);
  }
  return most;
}

}  // namespace sonde::series
