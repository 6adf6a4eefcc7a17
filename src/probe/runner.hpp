#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>

#include "probe/probe.hpp"

namespace sonde::probe {

/// A probe with its place in time.
struct Task {
  std::string mesh;
  std::shared_ptr<const Spec> spec;
  std::string target;
  std::string address;
  double delay = 0;    ///< seconds from now until it should start
  double expires = 0;  ///< seconds from now after which it must not
};

/// Starts probes when they are due, so many at a time. Waiting for a turn is not latency, and a
/// probe whose turn comes too late is no observation.
class Runner {
 public:
  using Finished = std::function<void(Outcome)>;
  static constexpr std::size_t kDefaultConcurrency = 256;
  /// A probe may start this share of its timeout early, along with others: waking the process
  /// costs more CPU than a probe does.
  static constexpr double kEarlyShare = 0.25;

  Runner(net::Loop& loop, Prober prober, std::size_t concurrency = kDefaultConcurrency);

  void add(const std::string& source, Task task, Finished finished);
  /// For the probes that start from now on.
  void use(Prober prober) { prober_ = std::move(prober); }

 private:
  struct Waiting {
    std::string source;
    Task task;
    double expiry;
    Finished finished;
  };

  void start_due();
  void start(Waiting waiting);
  void await_next();

  Prober prober_;
  std::size_t concurrency_;
  net::Timer timer_;
  std::multimap<double, Waiting> waiting_;  // by when they are due
  std::list<net::Pending> running_;
};

}  // namespace sonde::probe
