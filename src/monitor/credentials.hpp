#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sonde::monitor {

enum class Role { kAgent, kReader, kAdmin };

/// Whom a token stands for.
struct Identity {
  Role role = Role::kAdmin;
  std::string source{};  ///< the one that an agent may speak for
  /// Whether `source` is a cluster, whose agents are all the sources named "cluster/...".
  bool is_cluster = false;

  bool speaks_for(std::string_view name) const;
};

/// The tokens that a server accepts. Its file has a line for each: the token's SHA-256, the role
/// (agent, cluster, read or admin), and the name of an agent or a cluster. So reading that file
/// gives no access.
class Tokens {
 public:
  explicit Tokens(const std::string& path);

  std::optional<Identity> find(std::string_view token) const;

 private:
  std::map<std::string, Identity> by_hash_;
};

/// Makes in `folder` whichever of these it lacks: a self-signed certificate for `hosts` and
/// loopback with its key, a token for reading, one for administering, and one for each agent and
/// each cluster. Returns the files that it made.
std::vector<std::string> make_credentials(const std::string& folder,
                                          const std::vector<std::string>& hosts,
                                          const std::vector<std::string>& agents,
                                          const std::vector<std::string>& clusters);

/// As hexadecimal digits.
std::string sha256(std::string_view text);

}  // namespace sonde::monitor
