#include "cli/commands.hpp"

namespace sonde::cli {

void add_mesh_commands(Command& /*program*/, Command& /*simulate*/) {}

}  // namespace sonde::cli
