#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "monitor/config.hpp"

namespace sonde::monitor {

/// The endpoints that share one label.
struct Group {
  std::string label;  ///< such as "site=paris"
  std::vector<std::string> sources{};
  std::vector<std::string> targets{};
};

/// Who is in a mesh, and which pairs they make.
class Roster {
 public:
  Roster() = default;
  explicit Roster(const MeshConfig& config);

  /// Refuses a mesh that is too large, as the constructor does.
  static void check_size(const MeshConfig& config);

  const Endpoints& endpoints() const { return endpoints_; }
  const std::string& source_name(std::uint32_t at) const { return endpoints_.sources[at].name; }
  const std::string& target_name(std::uint32_t at) const { return endpoints_.targets[at].name; }
  std::uint32_t source_count() const { return endpoints_.sources.size(); }
  std::uint32_t target_count() const { return endpoints_.targets.size(); }

  std::optional<std::uint32_t> source(const std::string& name) const;
  std::optional<std::uint32_t> target(const std::string& name) const;
  /// Empty unless the two make a pair of this mesh.
  std::optional<Pair> pair(const std::string& source, const std::string& target) const;

  const PairSet& pairs() const { return pairs_; }
  const std::vector<Pair>& always() const { return always_; }
  /// Largest first.
  const std::vector<Group>& groups() const { return groups_; }

 private:
  void list_endpoints(const MeshConfig& config);
  void list_pairs(const MeshConfig& config);
  void list_groups();

  Endpoints endpoints_;
  std::unordered_map<std::string, std::uint32_t> sources_;
  std::unordered_map<std::string, std::uint32_t> targets_;
  PairSet pairs_;
  std::vector<Pair> always_;
  std::vector<Group> groups_;
};

/// Per-endpoint state for a new list of endpoints: carried over by name, or else `fresh`.
template <typename State>
std::vector<State> carried_over(const std::vector<State>& states,
                                const std::vector<Endpoint>& before,
                                const std::vector<Endpoint>& after, const State& fresh = {}) {
  std::unordered_map<std::string_view, const State*> by_name;
  for (std::size_t at = 0; at < before.size(); ++at) by_name[before[at].name] = &states[at];
  std::vector<State> carried;
  carried.reserve(after.size());
  for (const Endpoint& endpoint : after) {
    const auto found = by_name.find(endpoint.name);
    carried.push_back(found == by_name.end() ? fresh : *found->second);
  }
  return carried;
}

/// One number for a pair, for hash maps.
constexpr std::uint64_t key_of(Pair pair) {
  return std::uint64_t{pair.source} << 32U | pair.target;
}
constexpr Pair pair_of(std::uint64_t key) {
  return {static_cast<std::uint32_t>(key >> 32U), static_cast<std::uint32_t>(key)};
}

}  // namespace sonde::monitor
