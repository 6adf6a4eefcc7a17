#pragma once

#include "monitor/round.hpp"
#include "net/loop.hpp"

namespace sonde::monitor {

inline Moment now() { return {net::steady_now(), net::wall_now()}; }

}  // namespace sonde::monitor
