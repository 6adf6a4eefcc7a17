#include <unistd.h>
#include <memory>

#include "base/errors.hpp"
#include "cli/monitor_commands.hpp"
#include "cli/terminal.hpp"
#include "report/monitor.hpp"

namespace sonde::cli {

void add_demo(Command& program) {
  struct Arguments {
    monitor::DemoOptions options{.rounds = 0};
    bool json = false;
  };
  const auto given = std::make_shared<Arguments>();
  monitor::DemoOptions& options = given->options;
  Command command =
      program.subcommand("demo", "Watch the monitor find faults in a real mesh on loopback");
  command.integer("--rounds", options.rounds, 1, 1'000'000,
                  "When to stop (default: 30, or Ctrl-C on a terminal)");
  command.duration("--round", options.round, "The length of a round");
  command.integer("--port", options.port, 1, 65535,
                  "The server's port (default: any that is free)");
  command.seed_option(options.seed);
  command.threads_option();
  command.json_option(given->json);
  command.action([given] {
    if (given->options.round < 0.1) refuse("--round must be 100ms or more");
    const bool is_watched = !given->json && ::isatty(STDIN_FILENO) && ::isatty(STDOUT_FILENO);
    if (given->options.rounds == 0 && !is_watched)
      given->options.rounds = monitor::DemoOptions::kScriptRounds;
    const monitor::DemoScore score =
        monitor::run_demo(given->options, [&](const std::string& line) {
          if (given->json) {
            fmt::print(stderr, "{}\n", line);
          } else {
            print_result(line + '\n');
          }
        });
    print_result(given->json ? report::demo_json(score) : report::demo_text(score));
  });
}

}  // namespace sonde::cli
