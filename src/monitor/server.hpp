#pragma once

#include <string>

#include "monitor/api.hpp"
#include "monitor/own_sources.hpp"

namespace sonde::monitor {

/// Puts a monitor on a loop, with its clock, its listener, its feeds and its receivers.
class Server {
 public:
  Server(net::Loop& loop, Config config);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// Keeps all state. If it throws, nothing has changed.
  void reload(Config config);
  /// Saves what a restart needs. The loop must not run again.
  void stop();

  std::string url() const { return http_.url(); }
  Monitor& monitor() { return monitor_; }

 private:
  void follow_meshes();
  void update_mesh(const std::string& name);
  void advance();
  void hand_out_work();
  void tick();

  Config config_;
  Monitor monitor_;
  Alerter alerter_;
  Discovery discovery_;
  OwnSources own_sources_;
  TokenReviews reviews_;
  Api api_;
  net::HttpServer http_;
  net::Timer round_timer_;
  net::Timer tick_timer_;
  std::size_t ticks_ = 0;
};

}  // namespace sonde::monitor
