#pragma once

// What the probe kinds share. A new kind is a file and a row of the table in probe.cpp.

#include <sys/types.h>

#include <cstring>
#include <string>
#include <vector>

#include "net/http_client.hpp"
#include "probe/probe.hpp"

namespace sonde::probe {

/// Collects killed children without waiting for them: one that is stuck on a dead file server
/// would stop the loop.
class Reaper {
 public:
  explicit Reaper(net::Loop& loop) : timer_(loop) {}
  void reap(pid_t child);

 private:
  void sweep();

  net::Timer timer_;
  std::vector<pid_t> children_;
};

struct Context {
  Context(net::Loop& owner, Commands allowed) : loop(owner), commands(std::move(allowed)) {}

  net::Loop& loop;
  Commands commands;
  net::HttpClient http{loop};
  Reaper reaper{loop};
};

/// A probe that first finds its host's addresses.
class HostProbe : public net::OperationOf<Outcome> {
 public:
  void start(const Job& job);

 protected:
  HostProbe(Context& context, Done done)
      : OperationOf(context.loop, std::move(done)), loop_(context.loop) {}

  /// `addresses` is not empty, and each has the job's port if it gave one.
  virtual void probe(std::vector<net::HostPort> addresses) = 0;

  net::Loop& loop() const { return loop_; }

 private:
  net::Loop& loop_;
  net::Pending lookup_;
};

template <typename Probe>
net::Pending start_host_probe(Context& context, const Job& job, Done done) {
  auto probe = std::make_unique<Probe>(context, job, std::move(done));
  probe->start(job);
  return probe;
}

inline Outcome outcome_of_errno(int error) {
  return {net::reason_of_errno(error), std::strerror(error)};
}

/// The exporter gives no reason for a failure, but some of its other samples betray one.
Outcome judge_blackbox(const net::HttpReply& reply, double timeout);

/// What a Nagios plugin's exit status and output mean.
Outcome judge_plugin(int status, std::string_view output, bool warning_is_ok);

net::Pending start_tcp(Context& context, const Job& job, Done done);
net::Pending start_http(Context& context, const Job& job, Done done);
net::Pending start_dns(Context& context, const Job& job, Done done);
net::Pending start_icmp(Context& context, const Job& job, Done done);
net::Pending start_exec(Context& context, const Job& job, Done done);
net::Pending start_blackbox(Context& context, const Job& job, Done done);

}  // namespace sonde::probe
