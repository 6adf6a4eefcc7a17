#include <memory>

#include "cli/monitor_commands.hpp"
#include "cli/terminal.hpp"
#include "report/monitor.hpp"

namespace sonde::cli {

void add_explain(Command& program) {
  const auto given = std::make_shared<PairArguments>();
  Command command =
      program.subcommand("explain", "Show what a monitor believes of a pair, and why");
  given->add_to(command);
  command.action([given] {
    const std::string json = monitor::ask_explanation(given->server, given->pair);
    print_result(given->json ? json : report::explanation_text(json));
  });
}

}  // namespace sonde::cli
