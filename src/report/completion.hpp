#pragma once

#include <span>
#include <string>

#include "io/output.hpp"
#include "sonde/complete.hpp"

namespace sonde::report {

/// {"time", "faults", "estimates"}, written as it is made.
void write_completion_json(io::Output& out, Completion& completion, double time);

/// {"next": [{"source", "target"}]}
std::string next_probes_json(const Endpoints& endpoints, std::span<const Pair> pairs);

std::string faults_text(std::span<const Fault> faults);
std::string faults_json(std::span<const Fault> faults);

std::string explanation_text(const Endpoints& endpoints, Pair pair, const Explanation& explanation);
std::string explanation_json(const Endpoints& endpoints, Pair pair, const Explanation& explanation);

}  // namespace sonde::report
