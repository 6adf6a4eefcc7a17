#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "base/random.hpp"
#include "probe/protocol.hpp"
#include "probe/remote.hpp"
#include "probe/runner.hpp"

namespace sonde::probe {

struct AgentOptions {
  RemoteOptions server;
  std::string name;
  /// Take one lot of work, deliver its results, and end.
  bool once = false;
  /// With `once`: how long to wait for work, and for the server to take the results.
  double patience = 60;
  std::size_t concurrency = Runner::kDefaultConcurrency;
  /// Where to answer other agents' probes; "" for nowhere.
  std::string listen{};
};

/// Dials the server, runs the probes that it is given, and holds each result until it is stored.
class Agent {
 public:
  /// Called when a `once` agent ends: with "" if all went well, else with what did not.
  using Ended = std::function<void(const std::string& problem)>;

  Agent(net::Loop& loop, AgentOptions options, Prober prober, Ended ended = nullptr);

 private:
  struct Held {
    Report report;
    double measured;
  };

  /// A mesh's probes that have not ended.
  struct Lot {
    std::size_t count = 0;
    double last_start = 0;
  };

  void call();
  double time_to_spare() const;
  void take(const Answer& answer);
  void hold(Report report);
  void retry(const net::HttpReply& reply, const std::string& problem);
  void plan_next_call(bool at_once);
  bool has_unsent() const { return next_ < oldest_ + held_.size(); }
  bool out_of_patience() const;

  AgentOptions options_;
  Remote remote_;
  Ended ended_;
  Random random_;
  std::string session_;
  std::string secret_;
  net::HttpClient client_;
  Runner runner_;
  net::Timer timer_;
  net::Pending call_;

  std::map<std::string, Lot> lots_;
  bool call_may_be_held_ = false;
  std::deque<Held> held_;
  std::uint64_t oldest_ = 1;  // the number of held_[0]
  std::uint64_t next_ = 1;    // the first that the server has not received
  std::size_t dropped_ = 0;
  std::size_t probes_ = 0;
  double interval_ = 1;
  double backoff_ = 0;
  double waiting_since_ = net::steady_now();
  std::string problem_ = "not connected";
  std::string local_error_;
};

/// Runs an agent until it ends or is told to stop by a signal.
void run_agent(const AgentOptions& options, Commands commands);

}  // namespace sonde::probe
