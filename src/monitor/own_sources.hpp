#pragma once

#include <memory>
#include <thread>

#include "monitor/monitor.hpp"

namespace sonde::monitor {

/// Runs the probes of the local and blackbox sources. It has a thread of its own, so that the
/// server's work is never measured as latency.
class OwnSources {
 public:
  OwnSources(net::Loop& server_loop, Monitor& monitor, const probe::Commands& commands);
  ~OwnSources();

  void use(const probe::Commands& commands);
  /// Starts whatever work the meshes have for these sources.
  void take_work();

 private:
  net::Loop& server_loop_;
  /// Results that are still on their way when this goes must find the monitor gone.
  std::shared_ptr<Monitor*> monitor_;
  net::Loop loop_;
  probe::Runner runner_;
  std::thread thread_;
};

}  // namespace sonde::monitor
