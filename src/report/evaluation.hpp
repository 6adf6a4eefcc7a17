#pragma once

#include <string>

#include "sonde/curation.hpp"
#include "sonde/experiment.hpp"

namespace sonde::report {

std::string description_text(const TraceDescription& description);
std::string description_json(const TraceDescription& description);

std::string experiment_text(const Experiment& experiment);
/// Also holds the data of the paper's figures: each score's quartiles, and its course over time.
std::string experiment_json(const Experiment& experiment);

}  // namespace sonde::report
