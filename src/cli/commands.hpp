#pragma once

#include "cli/command.hpp"

namespace sonde::cli {

/// replay, complete and `simulate mesh`.
void add_mesh_commands(Command& program, Command& simulate);

/// segment, workload and `simulate series`.
void add_series_commands(Command& program, Command& simulate);

/// `import prometheus`.
void add_import_commands(Command& program);

/// The live monitor: demo, serve, agent, their clients and tools.
void add_monitor_commands(Command& program);

/// Hidden commands, which write the reference and serve the shells' completion.
void add_reference(Command& program);
void add_suggest(Command& program);

}  // namespace sonde::cli
