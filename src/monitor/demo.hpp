#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace sonde::monitor {

struct DemoOptions {
  static constexpr std::size_t kScriptRounds = 30;

  std::size_t rounds = kScriptRounds;  ///< 0 to run until SIGINT or SIGTERM
  double round = 1;
  std::uint16_t port = 0;  ///< the server's; 0 for any that is free
  std::uint64_t seed = 0;
};

struct DemoScore {
  std::size_t injected = 0;
  std::size_t found = 0;  ///< faults confirmed as an incident of the right kind and subject
  std::size_t false_incidents = 0;  ///< every other incident that was confirmed
  std::size_t probes = 0;           ///< counted at the targets
  std::size_t pairs = 0;
  std::size_t rounds = 0;
};

/// Runs a server, agents and HTTP targets on loopback, breaks things on a script that the server
/// cannot see, and scores its incidents. `say` is told what happens.
DemoScore run_demo(const DemoOptions& options, const std::function<void(const std::string&)>& say);

}  // namespace sonde::monitor
