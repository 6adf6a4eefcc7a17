#include "series/fourier.hpp"

#include <unsupported/Eigen/FFT>

namespace sonde::series {
namespace {

/// It keeps its tables from one call to the next.
Eigen::FFT<double>& transformer() {
  thread_local Eigen::FFT<double> fft({}, Eigen::FFT<double>::HalfSpectrum);
  return fft;
}

}  // namespace

Spectrum harmonics_of(const std::vector<double>& shape) {
  Spectrum harmonics;
  transformer().fwd(harmonics, shape);
  return harmonics;
}

std::vector<double> shape_of(const Spectrum& harmonics, std::size_t size) {
  std::vector<double> shape(size);
  transformer().inv(shape.data(), harmonics.data(), static_cast<Eigen::Index>(size));
  return shape;
}

}  // namespace sonde::series
