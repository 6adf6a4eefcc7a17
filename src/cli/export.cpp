#include <memory>

#include "base/errors.hpp"
#include "cli/monitor_commands.hpp"
#include "io/times.hpp"
#include "monitor/export.hpp"

namespace sonde::cli {

namespace {

void time_option(Command& command, const std::string& name, double& time, const std::string& help) {
  const auto parse = [&time](const std::string& text) {
    const io::DateReadings date = io::parse_date(text, absl::UTCTimeZone());
    if (!date.day_first || date.day_first != date.month_first)
      refuse("expected a time such as 2030-01-31 or 2030-01-31T22:00:00Z");
    time = *date.day_first;
  };
  command.parsed(name, parse, help).value_name("TIME");
}

}  // namespace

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
  time_option(command, "--from", options.from, "Only rounds that start at or after this");
  time_option(command, "--until", options.until, "Only rounds that start before this");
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
