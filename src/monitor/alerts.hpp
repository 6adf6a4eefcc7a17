#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "monitor/monitor.hpp"
#include "net/http_client.hpp"

namespace sonde::monitor {

/// Tells Alertmanagers and webhooks of incidents that are confirmed or resolved. News waits in the
/// store, in order, until its receiver has taken it. Alertmanager forgets, so it is also reminded
/// of every confirmed incident, along with a heartbeat, which other URLs may be sent alone.
class Alerter {
 public:
  struct Health {
    std::string receiver;  ///< its host and port, which hold no secret
    std::size_t waiting = 0;
    std::size_t failures = 0;
    std::size_t dropped = 0;
    std::string problem;
  };

  Alerter(net::Loop& loop, Monitor& monitor, const Config& config);

  /// News for a receiver that is no longer listed is dropped.
  void configure(const Config& config);
  void announce(const Incident& incident);
  std::vector<Health> health() const;

 private:
  struct Letter {
    std::int64_t id;
    std::string body;
  };
  enum class Wants { kAlerts, kNews, kHeartbeat };
  struct Receiver {
    explicit Receiver(net::Loop& loop) : timer(loop) {}

    std::string url;
    Wants wants = Wants::kNews;
    std::deque<Letter> letters;
    double backoff = 0;
    Health health;
    net::Timer timer;
    net::Pending request;
  };

  void send(Receiver& receiver);
  void conclude(Receiver& receiver, std::size_t letters, const net::HttpReply& reply);
  std::string reminder() const;
  void forget(std::int64_t letter);

  net::Loop& loop_;
  Monitor& monitor_;
  net::HttpClient http_;
  std::map<std::string, Receiver> receivers_;  // by a hash of the URL, which may hold a secret
  std::int64_t last_letter_ = 0;
};

}  // namespace sonde::monitor
