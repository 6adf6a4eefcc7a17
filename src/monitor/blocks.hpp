#pragma once

// How history is packed. The store's schema version covers these formats.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/round.hpp"

namespace sonde::monitor {

/// Sorted by pair and laid out by column, then compressed. Times keep milliseconds, and latencies
/// about one part in a hundred.
std::string pack_samples(std::vector<Sample> samples);
std::vector<Sample> unpack_samples(std::string_view block);

/// A round's verdicts, as their changes from `before`, which is empty at the start of a chapter.
std::string pack_cells(std::span<const Cell> cells, std::span<const Cell> before);
/// Turns the last round's verdicts, or none, into this one's.
void apply_cells(std::string_view block, std::vector<Cell>& cells);

std::string pack_endpoints(const Endpoints& endpoints);
Endpoints unpack_endpoints(std::string_view block);

}  // namespace sonde::monitor
