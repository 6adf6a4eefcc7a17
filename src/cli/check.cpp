#include <memory>

#include "cli/monitor_commands.hpp"
#include "cli/terminal.hpp"
#include "report/monitor.hpp"

namespace sonde::cli {

void add_check(Command& program) {
  struct Arguments {
    std::string path;
    bool json = false;
  };
  const auto given = std::make_shared<Arguments>();
  Command command =
      program.subcommand("check", "Check a monitor's configuration, and show what it would cost");
  command.text("config", given->path, "The configuration").required().value_name("FILE");
  command.json_option(given->json);
  command.action([given] {
    const monitor::Outlook outlook = monitor::check(given->path);
    for (const std::string& warning : outlook.warnings) tell_user(warning);
    print_result(given->json ? report::outlook_json(outlook) : report::outlook_text(outlook));
  });
}

}  // namespace sonde::cli
