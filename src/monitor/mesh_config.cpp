#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "monitor/config.hpp"
#include "monitor/settings.hpp"

namespace sonde::monitor {
namespace {

using Keys = std::vector<std::string_view>;

Keys with(Keys keys, const Keys& more) {
  for (const std::string_view key : more) keys.push_back(key);
  return keys;
}

std::string read_name(const Setting& setting) {
  std::string name = setting.text();
  setting.blame([&] { check_name(name); });
  return name;
}

Labels read_labels(const Setting& setting) {
  Labels labels;
  for (const auto& [key, value] : setting.entries()) labels[key] = value.text();
  return labels;
}

net::RecordType read_record(const Setting& setting) {
  return static_cast<net::RecordType>(setting.choice({"a", "aaaa", "srv"}));
}

void read_http(const Setting& setting, probe::Spec& spec) {
  for (const Setting& status : setting["statuses"].items()) {
    spec.statuses.push_back(static_cast<int>(status.whole(100, 599, 0)));
  }
  for (const auto& [name, value] : setting["headers"].entries()) {
    const std::string& header =
        spec.headers.emplace_back(fmt::format("{}: {}", name, value.text()));
    if (io::printable(header) != header) value.refuse("a header cannot hold control characters");
  }
  spec.ca_file = setting["ca_file"].path();
  spec.verify = setting["verify"].flag(true);
}

probe::Spec read_probe(const Setting& setting, double round) {
  const Setting kind = setting.required("kind");
  const std::vector<Keys> keys_by_kind = {
      {"family"},
      {"family", "statuses", "expect", "headers", "ca_file", "verify"},
      {"family", "query", "record", "expect"},
      {"family"},
      {"command", "warning"}};
  setting.allow(with({"kind", "timeout", "max_latency"},
                     keys_by_kind[kind.choice({"tcp", "http", "dns", "icmp", "exec"})]));
  probe::Spec spec{.kind = absl::AsciiStrToLower(kind.text())};
  spec.timeout = setting["timeout"].duration(std::min(spec.timeout, round / 4));
  if (spec.timeout > round) {
    setting["timeout"].refuse(fmt::format("{} is longer than the round, {}",
                                          io::format_duration(spec.timeout),
                                          io::format_duration(round)));
  }
  spec.max_latency = setting["max_latency"].duration(0);
  if (spec.max_latency >= spec.timeout) setting["max_latency"].refuse("must be below the timeout");
  spec.family = static_cast<net::Family>(setting["family"].choice({"any", "ipv4", "ipv6"}));
  spec.expect = setting["expect"].text("");
  spec.record = read_record(setting["record"]);
  spec.warning_is_ok = setting["warning"].choice({"fail", "ok"}) == 1;
  if (spec.kind == "http") read_http(setting, spec);
  if (spec.kind == "dns") spec.query = setting.required("query").text();
  if (spec.kind == "exec") spec.command = setting.required("command").text();
  return spec;
}

/// Reads how a source works, and adds the keys that say so.
void read_via(const Setting& setting, Member& source, Keys& keys) {
  source.via =
      static_cast<Via>(setting.required("via").choice({"local", "agent", "blackbox", "push"}));
  keys.emplace_back("via");
  if (source.via == Via::kBlackbox) {
    keys.emplace_back("module");
    source.module = setting.required("module").text();
  }
  if (source.via == Via::kAgent) keys.emplace_back("intermittent");
  if (source.via == Via::kPush || setting["intermittent"].flag(false)) {
    keys.emplace_back("absence");
    source.absence = setting["absence"].duration(86400);
  }
}

Feed read_node_feed(const Setting& setting, bool of_sources, const Config& top_level) {
  if (!top_level.cluster) setting.refuse("needs kubernetes at the top level");
  setting.allow(with({"nodes", "node_labels"}, of_sources ? Keys() : Keys{"pods", "port"}));
  Feed feed{.kind = Feed::Kind::kKubernetes, .place = "Kubernetes"};
  feed.query = {*top_level.cluster, setting["nodes"].text(""),
                of_sources ? "" : setting.required("pods").text(),
                read_labels(setting["node_labels"])};
  feed.query->labels.emplace("zone", "topology.kubernetes.io/zone");
  if (setting["port"]) feed.port = setting["port"].whole(1, 65535, 0);
  return feed;
}

std::optional<Feed> read_feed(const Setting& setting, bool of_sources, double round,
                              const Config& top_level, Keys& keys) {
  Feed feed;
  if (const Setting file = setting["file_sd"]) {
    keys.emplace_back("file_sd");
    feed = {.kind = Feed::Kind::kFile, .place = file.path(), .refresh = 5};
  } else if (const Setting url = setting["http_sd"]) {
    keys.emplace_back("http_sd");
    feed = {.kind = Feed::Kind::kHttp, .place = read_url(url)};
  } else if (const Setting name = setting["dns_sd"]) {
    keys = with(keys, {"dns_sd", "record", "port", "server"});
    feed = {
        .kind = Feed::Kind::kDns, .place = name.text(), .record = read_record(setting["record"])};
    if (setting["port"]) feed.port = setting["port"].whole(1, 65535, 0);
    if (const Setting server = setting["server"]) {
      feed.server = net::parse_host_port(server.text());
      if (!feed.server || !net::SocketAddress::of(feed.server->host, 0)) {
        server.refuse("expected an IP address, with or without a port");
      }
    }
  } else if (const Setting nodes = setting["kubernetes_sd"]) {
    keys.emplace_back("kubernetes_sd");
    feed = read_node_feed(nodes, of_sources, top_level);
  } else {
    return std::nullopt;
  }
  feed.of_sources = of_sources;
  keys.emplace_back("refresh");
  if (!feed.query) keys.emplace_back("name_from");
  // Often enough that a target that was removed is not first confirmed dead.
  feed.refresh = std::max(0.05, setting["refresh"].duration(std::min(feed.refresh, round / 3)));
  feed.name_from = setting["name_from"].text(feed.name_from);
  return feed;
}

void read_members(const Setting& list, bool are_sources, const Config& top_level,
                  MeshConfig& mesh) {
  std::set<std::string> names;
  for (const Setting& item : list.items()) {
    Keys keys = {"labels"};
    Member member{{"", read_labels(item["labels"])}};
    if (are_sources) read_via(item, member, keys);
    if (are_sources && member.via == Via::kLocal && mesh.probe.kind == "exec" &&
        !top_level.commands.contains(mesh.probe.command)) {
      item.refuse(fmt::format("a local source needs {} among the top-level commands",
                              io::quoted(mesh.probe.command)));
    }
    if (std::optional<Feed> feed = read_feed(item, are_sources, mesh.round, top_level, keys)) {
      item.allow(keys);
      if (feed->query && member.via == Via::kBlackbox)
        item["via"].refuse("nodes cannot be blackbox sources");
      feed->pattern = member;
      mesh.feeds.push_back(*feed);
      continue;
    }
    keys.emplace_back("name");
    if (!are_sources) keys.emplace_back("address");
    if (member.via == Via::kBlackbox) keys.emplace_back("url");
    item.allow(keys);
    member.endpoint.name = read_name(item.required("name"));
    if (!names.insert(member.endpoint.name).second) {
      item.refuse(fmt::format("{} is listed twice", io::quoted(member.endpoint.name)));
    }
    if (member.via == Via::kBlackbox) member.address = read_url(item.required("url"));
    if (!are_sources) {
      member.address = item["address"].text(member.endpoint.name);
      item["address"].blame([&] { probe::check_address(mesh.probe.kind, member.address); });
    }
    (are_sources ? mesh.sources : mesh.targets).push_back(std::move(member));
  }
}

Selector read_selector(const Setting& setting) {
  if (setting.is_map()) return {.labels = read_labels(setting)};
  Selector selector;
  for (const Setting& name : setting.items()) selector.names.push_back(name.text());
  if (setting && selector.names.empty()) setting.refuse("expected at least one name");
  return selector;
}

std::vector<PairRule> read_rules(const Setting& list) {
  std::vector<PairRule> rules;
  for (const Setting& item : list.items()) {
    item.allow({"source", "target"});
    if (!item["source"] && !item["target"]) item.refuse("expected a source, a target or both");
    rules.push_back({read_selector(item["source"]), read_selector(item["target"])});
  }
  return rules;
}

double read_time(const Setting& setting) {
  const std::optional<double> time = io::parse_moment(setting.text());
  if (!time) setting.refuse("expected a time such as 2030-01-31T22:00:00Z");
  return *time;
}

Maintenance read_maintenance(const Setting& setting) {
  setting.allow({"from", "until", "endpoints"});
  Maintenance window{setting["from"] ? read_time(setting["from"]) : 0,
                     read_time(setting.required("until")), read_selector(setting["endpoints"])};
  if (window.until <= window.from) setting["until"].refuse("must be after from");
  return window;
}

}  // namespace

MeshConfig read_mesh(const Setting& setting, const Config& top_level) {
  setting.allow({"name", "round", "budget", "max_per_target", "silent_after", "probe", "sources",
                 "targets", "always", "never", "maintenance", "regimes"});
  MeshConfig mesh{read_name(setting.required("name"))};
  mesh.round = setting["round"].duration(mesh.round);
  if (mesh.round < 0.1 || mesh.round > 7 * 86400) setting["round"].refuse("expected 100ms to 7d");
  if (const Setting budget = setting["budget"]) {
    const std::string text = budget.text();
    mesh.budget = budget.blame([&] { return Budget::parse(text); });
  }
  mesh.origin = (setting["budget"] ? setting["budget"] : setting).place();
  mesh.max_per_target = setting["max_per_target"].whole(1, 1'000'000, 0);
  // Long enough for an agent to be restarted.
  mesh.silent_after = setting["silent_after"].duration(std::max(5 * mesh.round, 10.0));
  mesh.probe = read_probe(setting.required("probe"), mesh.round);
  read_members(setting.required("sources"), true, top_level, mesh);
  read_members(setting.required("targets"), false, top_level, mesh);
  mesh.regimes = static_cast<RegimeMode>(setting["regimes"].choice({"show", "alert", "off"}));
  mesh.always = read_rules(setting["always"]);
  mesh.never = read_rules(setting["never"]);
  for (const Setting& item : setting["maintenance"].items()) {
    mesh.maintenance.push_back(read_maintenance(item));
  }
  return mesh;
}

}  // namespace sonde::monitor
