#pragma once

#include <sys/resource.h>

namespace sonde::bench {

/// The most memory that this process has had resident.
inline double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

}  // namespace sonde::bench
