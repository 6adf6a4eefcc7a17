#include "cli/mesh_commands.hpp"

namespace sonde::cli {

void add_paper_flags(Command& /*command*/, PaperOptions& /*options*/) {}

}  // namespace sonde::cli
