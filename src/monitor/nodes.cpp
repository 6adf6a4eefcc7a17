#include "monitor/nodes.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "net/json.hpp"

namespace sonde::monitor {
namespace {

using net::Json;
using net::object_at;
using net::text_at;

constexpr int kPageItems = 250;  // few enough that reading a page holds up no round

bool is_being_deleted(const Json& object) {
  return !text_at(object_at(object, "metadata"), "deletionTimestamp", "").empty();
}

bool is_leaving(const Json& node) {
  const Json& spec = object_at(node, "spec");
  const auto is_autoscalers = [](const Json& taint) {
    return text_at(taint, "key", "") == "ToBeDeletedByClusterAutoscaler";
  };
  return is_being_deleted(node) || net::flag_at(spec, "unschedulable", false) ||
         std::ranges::any_of(net::array_at(spec, "taints"), is_autoscalers);
}

/// Reads the nodes and then the pods, a page at a time.
class Listing : public net::OperationOf<NodeList> {
 public:
  Listing(net::Loop& loop, net::HttpClient& http, const NodeQuery& query, Done done)
      : OperationOf(loop, std::move(done)), http_(http), query_(query) {
    ask("");
  }

 private:
  void ask(const std::string& bookmark) {
    const std::string path = fmt::format(
        "/api/v1/{}?labelSelector={}&limit={}&continue={}",
        at_pods_ ? fmt::format("namespaces/{}/pods", query_.cluster.own_namespace) : "nodes",
        net::url_encoded(at_pods_ ? query_.pods : query_.nodes), kPageItems,
        net::url_encoded(bookmark));
    request_ = http_.send(query_.cluster.api.request(path), [this](const net::HttpReply& reply) {
      try {
        if (!reply.succeeded()) refuse("{}", query_.cluster.api.problem(reply));
        read_page(net::parse_json(reply.body));
      } catch (const InputError& error) {
        finish({{}, error.what()});
      }
    });
  }

  void read_page(const Json& page) {
    const char* const kind = at_pods_ ? "PodList" : "NodeList";
    if (text_at(page, "kind", "") != kind) refuse("the reply is not a {}", kind);
    for (const Json& item : net::array_at(page, "items"))
      at_pods_ ? read_pod(item) : read_node(item);
    const std::string bookmark = text_at(object_at(page, "metadata"), "continue", "");
    if (bookmark.empty() && (query_.pods.empty() || std::exchange(at_pods_, true))) {
      finish(std::move(list_));
    } else {
      ask(bookmark);
    }
  }

  void read_node(const Json& item) {
    const Json& metadata = object_at(item, "metadata");
    const std::string name = text_at(metadata, "name");
    NodeList::Node& node = list_.nodes[name];
    node.is_leaving = is_leaving(item);
    for (const auto& [ours, theirs] : query_.labels) {
      const std::string value = text_at(object_at(metadata, "labels"), theirs.c_str(), "");
      if (!value.empty()) node.labels.emplace(ours, value);
    }
    node.labels.emplace("node", name);
  }

  /// Whether it is ready does not matter: the pods of a dead node are running and not ready.
  void read_pod(const Json& item) {
    const Json& status = object_at(item, "status");
    const auto node = list_.nodes.find(text_at(object_at(item, "spec"), "nodeName", ""));
    if (node != list_.nodes.end() && text_at(status, "phase", "") == "Running" &&
        !is_being_deleted(item)) {
      node->second.ip = text_at(status, "podIP", "");
    }
  }

  net::HttpClient& http_;
  const NodeQuery& query_;
  bool at_pods_ = false;
  NodeList list_;
  net::Pending request_;
};

}  // namespace

net::Pending list_nodes(net::Loop& loop, net::HttpClient& http, const NodeQuery& query,
                        std::function<void(NodeList)> done) {
  return std::make_unique<Listing>(loop, http, query, std::move(done));
}

std::vector<Member> members_of(const Feed& feed, const NodeList& list,
                               const std::vector<Member>& before) {
  std::map<std::string_view, std::string_view> addresses;
  for (const Member& member : before) addresses.emplace(member.endpoint.name, member.address);
  std::vector<Member> members;
  for (const auto& [name, node] : list.nodes) {
    Member member = feed.pattern;
    member.endpoint.name = name;
    member.endpoint.labels.insert(node.labels.begin(), node.labels.end());
    const std::string_view last = addresses[name];
    member.address = node.ip.empty() ? last : net::HostPort{node.ip, feed.port}.text();
    // The round that is running still probes the old address of a pod that was replaced.
    const bool is_replaced = !last.empty() && (node.ip.empty() || member.address != last);
    member.resting = node.is_leaving || is_replaced;
    if (feed.of_sources || !member.address.empty()) members.push_back(std::move(member));
  }
  return members;
}

}  // namespace sonde::monitor
