#pragma once

#include <memory>

#include "mesh/method.hpp"

namespace sonde::mesh {

/// The default estimator. docs/causes.md describes it.
std::unique_ptr<Method> make_causes(const EstimatorOptions& options);

}  // namespace sonde::mesh
