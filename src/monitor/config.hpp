#pragma once

// The server's configuration. docs/configuration.md describes the file.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "net/http_server.hpp"
#include "probe/probe.hpp"
#include "probe/remote.hpp"
#include "sonde/pairs.hpp"
#include "sonde/replay.hpp"

namespace sonde::monitor {

class Setting;

using Labels = std::map<std::string, std::string>;

enum class Via { kLocal, kAgent, kBlackbox, kPush };

/// A source or a target.
struct Member {
  Endpoint endpoint;
  std::string address{};  ///< a target's address, or a blackbox source's URL
  Via via = Via::kLocal;
  std::string module{};
  /// For a source that comes and goes, how long it may stay away; otherwise 0.
  double absence = 0;
  /// It is known to be down on purpose, which counts as a maintenance window.
  bool resting = false;

  bool operator==(const Member&) const = default;
};

/// The Kubernetes cluster that the server runs in.
struct Cluster {
  probe::Remote api;
  std::string own_namespace;
  std::string agents_account;  ///< in that namespace; "" if none may act as an agent
  std::string audience;
  double review_every = 300;

  bool operator==(const Cluster&) const = default;
};

/// Picks nodes of a cluster. The selectors are Kubernetes' own.
struct NodeQuery {
  Cluster cluster;
  std::string nodes;
  std::string pods;  ///< those that give the nodes their addresses; "" for sources
  Labels labels;     ///< for each of a member's labels, the node's label that it copies

  bool operator==(const NodeQuery&) const = default;
};

/// Where a list of members comes from.
struct Feed {
  enum class Kind { kFile, kHttp, kDns, kKubernetes };

  Kind kind = Kind::kFile;
  bool of_sources = false;
  std::string place{};  ///< a path, a URL, a DNS name, or "Kubernetes"
  double refresh = 30;
  std::string name_from = "address";  ///< or "host", or a label
  Member pattern{};                   ///< what its members have in common

  net::RecordType record = net::RecordType::kA;
  std::optional<std::uint16_t> port{};
  std::optional<net::HostPort> server{};
  std::optional<NodeQuery> query{};

  bool operator==(const Feed&) const = default;
};

/// Picks endpoints by name and labels. With neither, it picks them all.
struct Selector {
  std::vector<std::string> names{};  ///< shell patterns, of which one must match
  Labels labels{};                   ///< all of which must match

  bool picks(const Endpoint& endpoint) const;
};

struct PairRule {
  Selector source;
  Selector target;
};

struct Maintenance {
  double from = 0;
  double until = 0;
  Selector endpoints{};
};

/// What is done about changes of latency and of the failure rate.
enum class RegimeMode { kShow, kAlert, kOff };

struct MeshConfig {
  std::string name;
  double round = 60;
  std::optional<Budget> budget{};
  std::size_t max_per_target = 0;  ///< probes of one target at a time; 0 to choose
  double silent_after = 300;
  probe::Spec probe{};
  std::vector<Member> sources{};
  std::vector<Member> targets{};
  std::vector<Feed> feeds{};
  /// False while some feed has never answered, so that its members are not taken for removed.
  bool members_known = true;
  std::vector<PairRule> always{};
  std::vector<PairRule> never{};
  std::vector<Maintenance> maintenance{};
  RegimeMode regimes = RegimeMode::kShow;
  std::string origin{};  ///< "file:line", for messages
};

struct Retention {
  double age = 30 * 86400.0;
  double bytes = 10e9;
};

struct Config {
  net::HostPort listen{"127.0.0.1", 9470};
  std::optional<net::TlsFiles> tls{};
  std::string tokens_file{};
  std::optional<Cluster> cluster{};
  std::string data_dir{};
  Retention retention{};
  std::vector<std::string> alertmanagers{};
  std::vector<std::string> webhooks{};
  std::vector<std::string> heartbeats{};
  probe::Commands commands{};
  std::vector<MeshConfig> meshes{};
};

/// Reads and checks the file, but not the feeds that it names. Throws InputError with the line.
Config read_config(const std::string& path);

/// Reads an agent's configuration, which is the commands that it may run.
probe::Commands read_agent_config(const std::string& path);

/// Refuses a name that is empty, very long, or has control characters.
void check_name(const std::string& name);

// The parts of read_config.
MeshConfig read_mesh(const Setting& setting, const Config& top_level);
std::string read_url(const Setting& setting);

}  // namespace sonde::monitor
