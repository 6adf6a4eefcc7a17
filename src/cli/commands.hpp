#pragma once

#include "cli/command.hpp"

namespace sonde::cli {

/// replay, complete and `simulate mesh`.
void add_mesh_commands(Command& program, Command& simulate);

/// segment, workload and `simulate series`.
void add_series_commands(Command& program, Command& simulate);

}  // namespace sonde::cli
