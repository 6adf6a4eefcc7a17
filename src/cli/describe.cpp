#include <memory>

#include "cli/mesh_commands.hpp"
#include "cli/terminal.hpp"
#include "report/evaluation.hpp"

namespace sonde::cli {

void add_describe(Command& program) {
  struct Arguments {
    TraceInput input;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = program.subcommand(
      "describe", "Show how much of a trace is observed, how much fails, and for how long");
  command.json_option(arguments->json);
  command.unused_seed_option();
  command.threads_option();
  arguments->input.declare(command);
  arguments->input.declare_filters(command);
  command.action([arguments] {
    const TraceDescription description = describe(arguments->input.read());
    print_result(arguments->json ? report::description_json(description)
                                 : report::description_text(description));
  });
}

}  // namespace sonde::cli
