#include "sonde/watch.hpp"

#include <memory>

#include "cli/series_commands.hpp"
#include "cli/terminal.hpp"
#include "report/regimes.hpp"

namespace sonde::cli {

void add_watch(Command& program) {
  struct Call {
    std::string path;
    WatchOptions options;
    bool json = true;
  };
  const auto call = std::make_shared<Call>();
  Command command = program.subcommand(
      "watch", "Report each change in a stream as a line of JSON, as it happens");
  add_table_options(command, call->path, call->options.table);
  command.flag("-f,--follow", call->options.follow, "At the end of a file, wait for it to grow");
  command.flag("--json", call->json, "Accepted; the output is always JSON");
  command.unused_seed_option();
  command.threads_option();
  command.footer("Example: sonde simulate series --example dyadic | sonde watch -");
  command.action([call] {
    watch_table(call->path, call->options, [](const std::string& series, const Change& change) {
      print_result(report::change_json(series, change));
    });
  });
}

}  // namespace sonde::cli
