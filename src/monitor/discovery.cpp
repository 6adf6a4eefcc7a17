#include "monitor/discovery.hpp"

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "monitor/nodes.hpp"
#include "monitor/settings.hpp"
#include "net/json.hpp"
#include "net/log.hpp"

namespace sonde::monitor {
namespace {

constexpr double kTimeout = 10;

std::string name_of(const Feed& feed, const std::string& address, const Labels& labels) {
  if (feed.name_from == "address") return net::without_secrets(address);
  if (feed.name_from == "host") {
    if (const auto url = net::parse_url(address)) return url->server.host;
    return net::parse_host_port(address).value_or(net::HostPort{address, {}}).host;
  }
  if (!labels.contains(feed.name_from))
    refuse("a target has no label {}", io::quoted(feed.name_from));
  return labels.at(feed.name_from);
}

Member member_at(const Feed& feed, const std::string& address, const Labels& labels) {
  Member member = feed.pattern;
  member.endpoint.name = name_of(feed, address, labels);
  for (const auto& [key, value] : labels) {
    if (!key.starts_with("__")) member.endpoint.labels.emplace(key, value);
  }
  if (!feed.of_sources) member.address = address;
  if (member.via == Via::kBlackbox) {
    member.address = net::parse_url(address) ? address : fmt::format("http://{}", address);
  }
  return member;
}

}  // namespace

std::vector<Member> read_groups(const Feed& feed, const std::string& text) {
  const net::Json groups = net::parse_json(text);
  if (!groups.is_array()) refuse("expected a JSON array");
  std::vector<Member> members;
  for (const net::Json& group : groups) {
    Labels labels;
    const net::Json& given = net::object_at(group, "labels");
    for (const auto& label : given.items())
      labels[label.key()] = net::text_at(given, label.key().c_str());
    if (!group.contains("targets")) refuse("a group has no \"targets\"");
    for (const net::Json& address : net::array_at(group, "targets")) {
      if (!address.is_string()) refuse("\"targets\" must hold strings");
      members.push_back(member_at(feed, address.get<std::string>(), labels));
    }
  }
  return members;
}

namespace {

std::vector<Member> read_reply(const Feed& feed, const net::HttpReply& reply) {
  if (!reply.succeeded()) refuse("{}", reply.problem());
  if (!reply.content_type.starts_with("application/json"))
    refuse("the reply is not application/json");
  return read_groups(feed, reply.body);
}

std::vector<Member> read_answer(const Feed& feed, const net::DnsAnswer& answer) {
  if (answer.reason != net::Reason::kNone) refuse("{}", answer.error);
  std::vector<Member> members;
  for (net::HostPort record : answer.records) {
    if (feed.port) record.port = feed.port;
    members.push_back(member_at(feed, record.text(), {}));
  }
  return members;
}

}  // namespace

Discovery::Discovery(net::Loop& loop, std::function<void(const std::string&)> changed)
    : loop_(loop), changed_(std::move(changed)), http_(loop) {}

void Discovery::follow(const std::vector<MeshConfig>& meshes) {
  const std::list<Followed> before = std::exchange(feeds_, {});
  for (const MeshConfig& mesh : meshes) {
    for (const Feed& feed : mesh.feeds) {
      Followed& followed = feeds_.emplace_back(loop_, mesh, feed);
      for (const Followed& old : before) {
        if (old.mesh == mesh.name && old.feed == feed) followed.members = old.members;
      }
      followed.timer.after(0, [this, &followed] { refresh(followed); });
    }
  }
}

void Discovery::refresh(Followed& followed) {
  const Feed& feed = followed.feed;
  if (feed.kind == Feed::Kind::kFile) {
    update(followed, [&] { return read_groups(feed, read_text_file(feed.place)); });
  } else if (feed.kind == Feed::Kind::kHttp) {
    followed.request = http_.send(
        {.url = feed.place, .timeout = kTimeout}, [this, &followed](const net::HttpReply& reply) {
          update(followed, [&] { return read_reply(followed.feed, reply); });
        });
  } else if (feed.query) {
    followed.request =
        list_nodes(loop_, http_, *feed.query, [this, &followed](const NodeList& list) {
          update(followed, [&] {
            if (!list.problem.empty()) refuse("{}", list.problem);
            return members_of(followed.feed, list,
                              followed.members.value_or(std::vector<Member>()));
          });
        });
  } else {
    followed.request =
        net::query_dns(loop_, feed.place, feed.record, feed.server,
                       [this, &followed](const net::DnsAnswer& answer) {
                         update(followed, [&] { return read_answer(followed.feed, answer); });
                       });
  }
}

void Discovery::update(Followed& followed, const std::function<std::vector<Member>()>& read) {
  const bool is_first_try = !followed.members && followed.problem.empty();
  bool changed = false;
  try {
    std::vector<Member> members = read();
    for (const Member& member : members) {
      check_name(member.endpoint.name);
      if (!followed.feed.of_sources) probe::check_address(followed.probe_kind, member.address);
    }
    std::ranges::stable_sort(members, {},
                             [](const Member& member) { return member.endpoint.name; });
    changed = members != followed.members;
    followed.members = std::move(members);
    followed.problem.clear();
  } catch (const std::runtime_error& error) {
    const std::string problem =
        fmt::format("{}: {}", net::without_secrets(followed.feed.place), error.what());
    if (std::exchange(followed.problem, problem) != problem) {
      net::log("{}: cannot discover members from {}", followed.mesh, problem);
    }
  }
  followed.request.reset();
  followed.timer.after(followed.feed.refresh, [this, &followed] { refresh(followed); });
  if (changed || is_first_try) changed_(followed.mesh);
}

bool Discovery::has_tried(const std::string& mesh) const {
  return std::ranges::all_of(feeds_, [&](const Followed& followed) {
    return followed.mesh != mesh || followed.members || !followed.problem.empty();
  });
}

MeshConfig Discovery::with_members(MeshConfig mesh) const {
  for (const Followed& followed : feeds_) {
    if (followed.mesh != mesh.name) continue;
    if (!followed.members) {
      mesh.members_known = false;
      continue;
    }
    std::vector<Member>& side = followed.feed.of_sources ? mesh.sources : mesh.targets;
    std::set<std::string> names;
    for (const Member& member : side) names.insert(member.endpoint.name);
    for (const Member& member : *followed.members) {
      if (names.insert(member.endpoint.name).second) side.push_back(member);
    }
  }
  return mesh;
}

std::vector<std::string> Discovery::problems(const std::string& mesh) const {
  std::vector<std::string> found;
  for (const Followed& followed : feeds_) {
    if (followed.mesh == mesh && !followed.problem.empty()) found.push_back(followed.problem);
  }
  return found;
}

}  // namespace sonde::monitor
