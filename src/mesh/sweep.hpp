#pragma once

#include <memory>

#include "mesh/method.hpp"

namespace sonde::mesh {

/// Probes pairs in turn, those that have waited longest first, and repeats each one's last result.
std::unique_ptr<Method> make_sweep(const EstimatorOptions& options);

}  // namespace sonde::mesh
