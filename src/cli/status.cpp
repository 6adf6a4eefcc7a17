#include <memory>

#include "cli/monitor_commands.hpp"
#include "cli/terminal.hpp"
#include "report/monitor.hpp"

namespace sonde::cli {

void add_status(Command& program) {
  struct Arguments {
    probe::RemoteOptions server;
    bool json = false;
  };
  const auto given = std::make_shared<Arguments>();
  Command command = program.subcommand("status", "Show a monitor's meshes and open incidents");
  add_server_options(command, given->server);
  command.json_option(given->json);
  command.action([given] {
    const std::string json = monitor::ask_status(given->server);
    print_result(given->json ? json : report::status_text(json));
  });
}

}  // namespace sonde::cli
