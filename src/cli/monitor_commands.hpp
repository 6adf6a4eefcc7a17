#pragma once

#include "cli/command.hpp"
#include "monitor/client.hpp"

namespace sonde::cli {

void add_demo(Command& program);
void add_check(Command& program);
void add_serve(Command& program);
void add_credentials(Command& program);
void add_agent(Command& program);
void add_status(Command& program);
void add_explain(Command& program);
void add_probe(Command& program);
void add_export(Command& program);

/// --server, --token-file and --ca-file.
void add_server_options(Command& command, probe::RemoteOptions& server);

/// What `explain` and `probe` both take.
struct PairArguments {
  probe::RemoteOptions server;
  monitor::PairQuery pair;
  bool json = false;

  void add_to(Command& command);
};

}  // namespace sonde::cli
