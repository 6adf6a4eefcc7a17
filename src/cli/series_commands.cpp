#include "cli/commands.hpp"

namespace sonde::cli {

void add_series_commands(Command& /*program*/, Command& /*simulate*/) {}

}  // namespace sonde::cli
