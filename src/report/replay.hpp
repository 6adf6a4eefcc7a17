#pragma once

#include <span>
#include <string>

#include "sonde/replay.hpp"

namespace sonde::report {

/// Runs of one method and budget, which differ by seed, must be next to each other.
std::string replay_text(const Trace& trace, std::span<const ReplaySummary> runs);

std::string replay_json(const Trace& trace, std::span<const ReplaySummary> runs,
                        std::span<const std::string> notes);

}  // namespace sonde::report
