#pragma once

#include <fstream>
#include <string>

namespace sonde::bench {

/// The most memory that this program has had resident. getrusage would count its parent's too.
inline double peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

}  // namespace sonde::bench
