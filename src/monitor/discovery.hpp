#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "monitor/config.hpp"
#include "net/http_client.hpp"

namespace sonde::monitor {

/// Reads Prometheus's format: [{"targets": [...], "labels": {...}}].
std::vector<Member> read_groups(const Feed& feed, const std::string& text);

/// Keeps the members of the meshes' feeds up to date. A feed that fails keeps its last good list.
class Discovery {
 public:
  /// `changed` is told the name of a mesh whose members changed, or whose feed was first tried.
  Discovery(net::Loop& loop, std::function<void(const std::string& mesh)> changed);

  /// Starts over with these meshes' feeds. One that was there before keeps its list.
  void follow(const std::vector<MeshConfig>& meshes);

  /// Whether each of the mesh's feeds has been tried.
  bool has_tried(const std::string& mesh) const;
  /// The mesh with its feeds' members added. Of several of one name, the first counts.
  MeshConfig with_members(MeshConfig mesh) const;
  /// What is wrong with the mesh's feeds just now.
  std::vector<std::string> problems(const std::string& mesh) const;

 private:
  struct Followed {
    Followed(net::Loop& loop, const MeshConfig& owner, Feed place)
        : mesh(owner.name), probe_kind(owner.probe.kind), feed(std::move(place)), timer(loop) {}

    std::string mesh;
    std::string probe_kind;
    Feed feed;
    std::optional<std::vector<Member>> members;
    std::string problem;
    net::Timer timer;
    net::Pending request;
  };

  void refresh(Followed& followed);
  void update(Followed& followed, const std::function<std::vector<Member>()>& read);

  net::Loop& loop_;
  std::function<void(const std::string&)> changed_;
  net::HttpClient http_;
  std::list<Followed> feeds_;
};

}  // namespace sonde::monitor
