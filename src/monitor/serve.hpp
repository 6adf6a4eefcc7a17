#pragma once

// What the commands call.

#include <cstddef>
#include <string>
#include <vector>

namespace sonde::monitor {

/// Runs a server until SIGINT or SIGTERM. On SIGHUP it reads the file again.
void serve(const std::string& config_path);

/// What a configuration would do.
struct Outlook {
  struct Mesh {
    std::string name;
    double round = 0;
    std::size_t sources = 0;
    std::size_t targets = 0;
    std::size_t pairs = 0;
    std::size_t probes = 0;
    std::size_t batches = 0;
    double revisit_seconds = 0;
    double bytes_per_day = 0;
  };

  std::vector<Mesh> meshes;
  double days_kept = 0;
  std::vector<std::string> warnings;
};

/// Reads a configuration and asks its feeds once. Throws InputError if a server could not run it.
Outlook check(const std::string& config_path);

}  // namespace sonde::monitor
