#include <memory>

#include "cli/monitor_commands.hpp"
#include "cli/terminal.hpp"
#include "monitor/credentials.hpp"

namespace sonde::cli {

void add_credentials(Command& program) {
  struct Arguments {
    std::string folder;
    std::vector<std::string> hosts;
    std::vector<std::string> agents;
    std::vector<std::string> clusters;
  };
  const auto given = std::make_shared<Arguments>();
  Command command = program.subcommand(
      "credentials", "Make a monitor's certificate and tokens, keeping those that exist");
  command.text("folder", given->folder, "Where to put them").required().value_name("FOLDER");
  command
      .texts("--host", given->hosts,
             "A name or address that agents reach the server by; repeatable")
      .value_name("HOST");
  command.texts("--agent", given->agents, "A source to make a token for; repeatable")
      .value_name("NAME");
  command
      .texts("--cluster", given->clusters,
             "Make one token for all the sources named NAME/...; repeatable")
      .value_name("NAME");
  command.footer(
      "Then, in the configuration:\n"
      "  tls: {certificate: FOLDER/server.crt, key: FOLDER/server.key}\n"
      "  tokens: FOLDER/tokens");
  command.action([given] {
    for (const std::string& file :
         monitor::make_credentials(given->folder, given->hosts, given->agents, given->clusters)) {
      print_result(file + '\n');
    }
  });
}

}  // namespace sonde::cli
