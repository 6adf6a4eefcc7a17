#pragma once

#include <span>

#include "sonde/estimator.hpp"
#include "sonde/trace.hpp"

// Steps that replay and `complete` share.

namespace sonde::mesh {

/// Tells the estimator every result of a round.
void tell_all(Estimator& estimator, const TraceRound& round);

/// Reads the beliefs about one source's pairs in `pairs`, in their order.
void read_beliefs(Estimator& estimator, const PairSet& pairs, std::uint32_t source,
                  std::span<float> beliefs);

}  // namespace sonde::mesh
