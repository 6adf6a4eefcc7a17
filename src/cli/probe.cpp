#include <memory>

#include "cli/monitor_commands.hpp"
#include "cli/terminal.hpp"
#include "report/monitor.hpp"

namespace sonde::cli {

void add_probe(Command& program) {
  const auto given = std::make_shared<PairArguments>();
  Command command = program.subcommand("probe", "Have a monitor probe a pair now");
  given->add_to(command);
  command.action([given] {
    const std::string json = monitor::ask_probe(given->server, given->pair);
    print_result(given->json ? json : report::probe_text(json));
  });
}

}  // namespace sonde::cli
