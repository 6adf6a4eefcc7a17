#include "cli/monitor_commands.hpp"

#include "cli/commands.hpp"

namespace sonde::cli {

void add_monitor_commands(Command& program) {
  for (const auto add : {add_demo, add_check, add_serve, add_credentials, add_agent, add_status,
                         add_explain, add_probe, add_export}) {
    add(program);
  }
}

void add_server_options(Command& command, probe::RemoteOptions& server) {
  command.text("--server", server.url, "The server").value_name("URL");
  command.text("--token-file", server.token_file, "A file that holds the token, if it needs one")
      .value_name("FILE");
  command.text("--ca-file", server.ca_file, "Its certificate, or the authority that signed that")
      .value_name("FILE");
}

void PairArguments::add_to(Command& command) {
  command.text("source", pair.source, "The source's name").required().value_name("NAME");
  command.text("target", pair.target, "The target's name").required().value_name("NAME");
  command.text("--mesh", pair.mesh, "The mesh, if several have the pair").value_name("NAME");
  add_server_options(command, server);
  command.json_option(json);
}

}  // namespace sonde::cli
