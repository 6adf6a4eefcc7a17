#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using sonde::cli::Command;
  return sonde::cli::run(argc, argv, [](Command& program) {
    Command simulate =
        program.family("simulate", "Write made-up data with known faults or changes");
    add_mesh_commands(program, simulate);
    add_series_commands(program, simulate);
    add_import_commands(program);
    add_monitor_commands(program);
    add_reference(program);
    add_suggest(program);
  });
}
