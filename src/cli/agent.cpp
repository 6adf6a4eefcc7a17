#include <memory>

#include "cli/monitor_commands.hpp"
#include "monitor/config.hpp"
#include "probe/agent.hpp"

namespace sonde::cli {

void add_agent(Command& program) {
  struct Arguments {
    probe::AgentOptions options;
    std::string config;
  };
  const auto given = std::make_shared<Arguments>();
  probe::AgentOptions& options = given->options;
  Command command = program.subcommand("agent", "Run probes from this machine for a monitor");
  command.text("--name", options.name, "The source that this agent is")
      .required()
      .value_name("NAME");
  add_server_options(command, options.server);
  command.text("--config", given->config, "The commands that exec probes may run")
      .value_name("FILE");
  command.text("--listen", options.listen, "Answer HTTP here, for other agents to probe")
      .value_name("IP:PORT");
  command.flag("--once", options.once, "Take one lot of work, deliver its results, and end");
  command.duration("--wait", options.patience, "With --once, how long to wait for the server");
  command.integer("--concurrency", options.concurrency, 1, 10'000, "Most probes at a time");
  command.action([given] {
    probe::run_agent(given->options, given->config.empty()
                                         ? probe::Commands()
                                         : monitor::read_agent_config(given->config));
  });
}

}  // namespace sonde::cli
