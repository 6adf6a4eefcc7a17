#include <memory>

#include "cli/monitor_commands.hpp"
#include "monitor/serve.hpp"

namespace sonde::cli {

void add_serve(Command& program) {
  const auto path = std::make_shared<std::string>();
  Command command = program.subcommand("serve", "Run the live monitor");
  command.text("config", *path, "The configuration; SIGHUP reads it again")
      .required()
      .value_name("FILE");
  command.threads_option();
  command.action([path] { monitor::serve(*path); });
}

}  // namespace sonde::cli
