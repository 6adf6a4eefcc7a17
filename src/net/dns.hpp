#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "net/address.hpp"
#include "net/loop.hpp"
#include "net/reason.hpp"

namespace sonde::net {

enum class RecordType { kA, kAaaa, kSrv };

struct DnsAnswer {
  Reason reason = Reason::kNone;
  std::string error;
  /// Addresses, or for SRV the servers with their ports. Never empty on success.
  std::vector<HostPort> records;
};

/// Finds a host's addresses, from the hosts file or the system's name servers. It gives up only
/// when they do, so the caller keeps the deadline.
Pending resolve(Loop& loop, const std::string& host, Family family,
                std::function<void(DnsAnswer)> done);

/// Asks for records: the server at a numeric address, or else the system's.
Pending query_dns(Loop& loop, const std::string& name, RecordType type,
                  const std::optional<HostPort>& server, std::function<void(DnsAnswer)> done);

}  // namespace sonde::net
