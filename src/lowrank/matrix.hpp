#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace sonde::lowrank {

/// Floats in the widest vector. Arrays are padded to a multiple, so no kernel has a remainder loop.
inline constexpr std::size_t kLanes = 16;

constexpr std::size_t padded(std::size_t count) { return (count + kLanes - 1) / kLanes * kLanes; }

using Floats =
    std::vector<float, boost::alignment::aligned_allocator<float, kLanes * sizeof(float)>>;

/// A dense matrix by rows, each row padded with zeros to a multiple of kLanes.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), cells_(rows * padded(columns)) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::size_t stride() const { return padded(columns_); }

  float* row(std::size_t index) { return cells_.data() + index * stride(); }
  const float* row(std::size_t index) const { return cells_.data() + index * stride(); }
  float& operator()(std::size_t i, std::size_t j) { return cells_[i * stride() + j]; }
  float operator()(std::size_t i, std::size_t j) const { return cells_[i * stride() + j]; }

  /// Every cell, padding included.
  std::span<float> cells() { return cells_; }
  std::span<const float> cells() const { return cells_; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Floats cells_;
};

}  // namespace sonde::lowrank
