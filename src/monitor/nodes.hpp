#pragma once

// A Kubernetes cluster's nodes as the members of a mesh.
//
// A node is a member for as long as it exists, however unwell it is, so one that dies is accused
// rather than forgotten. Pods only give addresses.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "monitor/config.hpp"
#include "net/http_client.hpp"

namespace sonde::monitor {

struct NodeList {
  struct Node {
    Labels labels;
    bool is_leaving = false;  ///< cordoned, or about to be deleted
    std::string ip;           ///< of a running pod on it, if the query picks one
  };

  std::map<std::string, Node> nodes;
  std::string problem;  ///< if not empty, the list is not whole
};

/// The query must outlive the operation.
net::Pending list_nodes(net::Loop& loop, net::HttpClient& http, const NodeQuery& query,
                        std::function<void(NodeList)> done);

/// A target whose pod is being replaced rests, at the address that it had `before`.
std::vector<Member> members_of(const Feed& feed, const NodeList& list,
                               const std::vector<Member>& before);

}  // namespace sonde::monitor
