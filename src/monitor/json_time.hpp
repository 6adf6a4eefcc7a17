#pragma once

#include <cmath>

#include "io/times.hpp"
#include "net/json.hpp"

namespace sonde::monitor {

/// A wall time to the millisecond, or null for 0, which stands for never.
inline net::Json json_time(double time) {
  return time == 0 ? net::Json() : net::Json(io::format_time(std::round(time * 1e3) / 1e3));
}

}  // namespace sonde::monitor
