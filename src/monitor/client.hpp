#pragma once

// Questions to a running server. Each returns the API's JSON.

#include <string>

#include "probe/remote.hpp"

namespace sonde::monitor {

struct PairQuery {
  std::string mesh{};  ///< needed only if several have the pair
  std::string source{};
  std::string target{};
};

std::string ask_status(const probe::RemoteOptions& server);
std::string ask_explanation(const probe::RemoteOptions& server, const PairQuery& pair);
std::string ask_probe(const probe::RemoteOptions& server, const PairQuery& pair);

}  // namespace sonde::monitor
