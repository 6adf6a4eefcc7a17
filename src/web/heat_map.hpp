#pragma once

// A mesh as a picture: what order its rows and columns take, and how it shrinks to fit a screen.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sonde/pairs.hpp"

namespace sonde::web {

/// What a cell shows. Where cells share a block, the highest wins. web/draw/marks.js has the same.
enum Mark : std::uint8_t {
  kNoPair,
  kMeasuredOk,
  kInferredOk,
  kMaintenance,
  kUnknown,
  kInferredFail,
  kMeasuredFail,
};

struct Grid {
  Grid(std::size_t rows, std::size_t columns)
      : height(rows), width(columns), marks(rows * columns) {}

  std::uint8_t& operator[](Pair pair) { return marks[pair.source * width + pair.target]; }

  std::size_t height;
  std::size_t width;
  std::vector<std::uint8_t> marks;
};

using Positions = std::vector<std::uint32_t>;

/// The sources and the targets in the order shown.
struct Order {
  Positions rows;
  Positions columns;
};

/// The labels that put endpoints into groups, the one with the fewest groups first.
std::vector<std::string> grouping_labels(const Endpoints& endpoints);

/// By the value of `label`, if any, and then by name, with node2 before node10.
Order order_by_label(const Endpoints& endpoints, const std::string& label);

/// Reorders so that the worst come first, and those that fail with the same partners sit together.
Order order_by_failures(const Grid& grid, Order order);

/// A byte for each block of cells: its highest mark, plus 8 times the share of its pairs that fail,
/// in sixteenths rounded up. So no failure is lost, however large the block.
std::vector<std::uint8_t> shrink(const Grid& grid, std::span<const std::uint32_t> rows,
                                 std::span<const std::uint32_t> columns, std::size_t row_step,
                                 std::size_t column_step);

/// Deflated, in base 64.
std::string pack(std::span<const std::uint8_t> bytes);

}  // namespace sonde::web
