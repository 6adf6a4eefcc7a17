#include <memory>

#include "cli/monitor_commands.hpp"
#include "monitor/export.hpp"

namespace sonde::cli {

void add_export(Command& program) {
  struct Arguments {
    monitor::ExportOptions options;
    bool availability = false;
  };
  const auto given = std::make_shared<Arguments>();
  monitor::ExportOptions& options = given->options;
  Command command = program.subcommand(
      "export", "Write a monitor's history as a trace, or as availability by target");
  command.text("config", options.place, "The configuration, or its data directory")
      .required()
      .value_name("PATH");
  command.text("--mesh", options.mesh, "The mesh, if there are several").value_name("NAME");
  command.moment("--from", options.from, "Only rounds that start at or after this");
  command.moment("--until", options.until, "Only rounds that start before this");
  command.flag("--availability", given->availability,
               "Write each target's seconds up, down and unknown");
  command.action([given] {
    io::Output out;
    (given->availability ? monitor::export_availability : monitor::export_trace)(given->options,
                                                                                 out);
    out.commit();
  });
}

}  // namespace sonde::cli
