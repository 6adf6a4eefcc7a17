#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "net/address.hpp"
#include "net/dns.hpp"
#include "net/loop.hpp"
#include "net/reason.hpp"

namespace sonde::probe {

using net::Reason;

/// How to probe: the same for every target of a mesh.
struct Spec {
  std::string kind = "tcp";
  double timeout = 5;
  double max_latency = 0;  ///< a slower success is a failure; 0 for no limit
  net::Family family = net::Family::kAny;
  std::string expect{};  ///< http: text in the body; dns: one of the answers

  // http
  std::vector<int> statuses{};  ///< that count as success; empty for 200 to 399
  std::vector<std::string> headers{};
  std::string ca_file{};
  bool verify = true;

  // dns
  std::string query{};
  net::RecordType record = net::RecordType::kA;

  // exec
  std::string command{};  ///< a name, which the prober looks up in its own configuration
  bool warning_is_ok = false;

  // blackbox
  std::string exporter{};
  std::string module{};
};

/// A probe to run.
struct Job {
  Spec spec;
  std::string source;
  std::string target;
  std::string address;
};

/// Ok, failed with a reason, or no observation.
struct Outcome {
  Reason reason = Reason::kNone;
  std::string detail{};
  double latency = -1;  ///< in seconds; negative if not known

  bool ok() const { return reason == Reason::kNone; }
  bool observed() const { return reason != Reason::kLocal; }
};

constexpr std::size_t kMaxDetailBytes = 200;

/// Programs with their arguments, by name. {address}, {target} and {source} are filled in.
using Commands = std::map<std::string, std::vector<std::string>>;

using Done = std::function<void(Outcome)>;
/// Starts a probe. The callback comes once, later, unless the operation is destroyed first.
using Prober = std::function<net::Pending(const Job&, Done)>;

/// The prober that sends real probes. It keeps each one's timeout and latency limit.
Prober make_prober(net::Loop& loop, Commands commands = {});

/// Throws InputError, saying what the kind expects, if it could never probe this address.
void check_address(const std::string& kind, const std::string& address);

}  // namespace sonde::probe
