#pragma once

// The methods of Feng and Germain, "Fault monitoring with sequential matrix factorization" (2015).
// docs/paper-methods.md says how each reads the paper.

#include <memory>

#include "mesh/method.hpp"

namespace sonde::mesh {

std::unique_ptr<Method> make_ewm(const EstimatorOptions& options);
std::unique_ptr<Method> make_ssvd(const EstimatorOptions& options);
std::unique_ptr<Method> make_tensor(const EstimatorOptions& options);
std::unique_ptr<Method> make_mmmf(const EstimatorOptions& options);
std::unique_ptr<Method> make_mmmfa(const EstimatorOptions& options);
std::unique_ptr<Method> make_smf(const EstimatorOptions& options);
std::unique_ptr<Method> make_smfa(const EstimatorOptions& options);

}  // namespace sonde::mesh
