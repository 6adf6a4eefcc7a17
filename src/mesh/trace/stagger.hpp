#pragma once

#include <cstddef>
#include <vector>

#include "sonde/trace.hpp"

// Probers seldom share a clock tick, so one pass over a mesh often carries many timestamps.

namespace sonde::mesh {

/// Whether most rounds hold a single source, or a single target, of a mesh that has several.
bool is_staggered(const Trace& trace);

/// Round lengths worth trying, in seconds: from the usual time between two results of one pair, up.
std::vector<double> round_lengths(const Trace& trace);

/// How many pairs each round would offer, were rounds `length` seconds long.
std::vector<std::size_t> binned_sizes(const Trace& trace, double length);

}  // namespace sonde::mesh
