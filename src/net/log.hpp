#pragma once

#include <fmt/core.h>

#include <atomic>
#include <cmath>
#include <cstdio>
#include <string>
#include <utility>

#include "io/text.hpp"
#include "io/times.hpp"
#include "net/loop.hpp"

namespace sonde::net {

inline std::atomic<bool>& log_is_silent() {
  static std::atomic<bool> silent = false;
  return silent;
}

/// For a program that tells what happens in its own way.
inline void silence_log() { log_is_silent() = true; }

/// Writes one timed line to standard error, from any thread. A log that cannot be written must not
/// stop a daemon, so errors are ignored.
template <typename... Args>
void log(fmt::format_string<Args...> message, Args&&... args) {
  if (log_is_silent()) return;
  const std::string line =
      fmt::format("{} {}\n", io::format_time(std::floor(wall_now())),
                  io::printable(fmt::format(message, std::forward<Args>(args)...)));
  std::fputs(line.c_str(), stderr);
}

}  // namespace sonde::net
