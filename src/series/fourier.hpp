#pragma once

#include <complex>
#include <cstddef>
#include <vector>

namespace sonde::series {

using Spectrum = std::vector<std::complex<double>>;

/// The discrete Fourier transform, from the mean up to the highest frequency.
Spectrum harmonics_of(const std::vector<double>& shape);

/// Its inverse.
std::vector<double> shape_of(const Spectrum& harmonics, std::size_t size);

}  // namespace sonde::series
