#pragma once

#include <vector>

namespace sonde::series {

using Columns = std::vector<std::vector<double>>;

/// Solves a small positive definite system, of which only the upper triangle is given.
std::vector<double> solve(Columns matrix, std::vector<double> right);

}  // namespace sonde::series
