#pragma once

// The solvers' hot loops: written once, compiled for each instruction set, chosen at run time.
// Those that use threads give each result to one thread, so no sum depends on the thread count.

#include <span>

#include "lowrank/matrix.hpp"
#include "lowrank/pattern.hpp"

namespace sonde::lowrank {

/// The dot product of two rows, padding included.
float dot(const float* a, const float* b, std::size_t stride);

/// A·B.
Matrix product(const Matrix& a, const Matrix& b);
/// Aᵀ·B.
Matrix transposed_product(const Matrix& a, const Matrix& b);

/// For each node, out[node] = own[node]·x[node] + Σ over its links of values[entry]·x[other].
void sum_links(const Pattern& pattern, const Floats& own, const Floats& values, const Matrix& x,
               Matrix& out);

/// Quantities that move as  value + step·linear + step²·quadratic  along a search line.
struct Parabolas {
  explicit Parabolas(std::size_t count)
      : value(padded(count)), linear(padded(count)), quadratic(padded(count)) {}

  /// Moves the origin along the line.
  void advance(float step);

  Floats value;
  Floats linear;
  Floats quadratic;
};

/// For each pair of nodes, the dot product of their rows of W.
void dot_rows(std::span<const Pattern::Ends> pairs, const Matrix& w, Floats& out);

/// Sets the linear and quadratic terms of those dot products along W + step·direction.
void trace_line(std::span<const Pattern::Ends> pairs, const Matrix& w, const Matrix& direction,
                Parabolas& out);

/// Each entry's smoothed loss, by its derivative: clamp(stiffness·(y - target), least, most).
struct Springs {
  explicit Springs(std::size_t count)
      : stiffness(padded(count)),
        target(padded(count)),
        least(padded(count)),
        most(padded(count)) {}

  Floats stiffness;
  Floats target;
  Floats least;
  Floats most;
};

/// The first two derivatives of a function of the step.
struct Slope {
  double first = 0;
  double second = 0;
};

/// The slope of the springs' energy at `step`. Also writes each spring's force there.
Slope pull(const Springs& springs, const Parabolas& y, float step, Floats& forces);

/// Σ a·b / divisor over all cells.
double scaled_dot(const Matrix& a, const Matrix& b, const Matrix& divisor);
/// direction = keep·direction - gradient / divisor.
void turn(Matrix& direction, float keep, const Matrix& gradient, const Matrix& divisor);
/// x += step·direction.
void add_scaled(Matrix& x, float step, const Matrix& direction);

}  // namespace sonde::lowrank
