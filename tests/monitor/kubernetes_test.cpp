// Against a mock of the API server. scripts/check-kubernetes uses the real one.

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <atomic>
#include <filesystem>
#include <list>
#include <mutex>

#include "monitor/config.hpp"
#include "monitor/live.hpp"

namespace sonde::monitor {
namespace {

using net::Json;
using test::eventually;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Its tokens read "account@node.audience.serial", and it knows those whose serial is a number.
class MockCluster {
 public:
  void change(const std::function<void(Json& nodes, Json& pods)>& edit) {
    const std::scoped_lock lock(mutex_);
    edit(nodes_, pods_);
  }
  void add_node(const std::string& name, const std::string& ip) {
    change([&](Json& nodes, Json& pods) {
      nodes[name]["metadata"] = {{"name", name},
                                 {"labels", {{"topology.kubernetes.io/zone", "z-" + name}}}};
      pods[name] = {{"spec", {{"nodeName", name}}},
                    {"status", {{"phase", "Running"}, {"podIP", ip}}}};
    });
  }
  std::string settings(const std::string& more = "") const {
    test::write_file("namespace", "watch");
    test::write_file("token", "the-servers\n");
    test::write_file("ca.crt", "");
    return fmt::format("kubernetes: {{agents: agent, api_server: '{}', account_dir: ., {}}}\n",
                       web_.url(), more);
  }

  std::atomic<bool> is_down = false;
  std::atomic<bool> refuses_all = false;
  std::atomic<int> reviews = 0;

 private:
  net::Response answer(const net::Request& request) {
    if (request.header("authorization") != "Bearer the-servers") return {401};
    if (is_down) return {500, R"({"kind": "Status", "message": "etcd is away"})"};
    const std::scoped_lock lock(mutex_);
    if (request.path == "/api/v1/nodes") return page("NodeList", nodes_, request);
    if (request.path == "/api/v1/namespaces/watch/pods") return page("PodList", pods_, request);
    if (request.path != "/apis/authentication.k8s.io/v1/tokenreviews") return {404};
    ++reviews;
    const std::string token = Json::parse(request.body).at("spec").at("token");
    const std::vector<std::string> parts = absl::StrSplit(token, absl::ByAnyChar("@."));
    Json status = {{"authenticated", !refuses_all && std::isdigit(parts.at(3)[0]) != 0},
                   {"audiences", {parts[2]}},
                   {"user", {{"username", "system:serviceaccount:watch:" + parts[0]}}}};
    if (!parts[1].empty())
      status["user"]["extra"]["authentication.kubernetes.io/node-name"] = {parts[1]};
    return {201, Json{{"kind", "TokenReview"}, {"status", status}}.dump()};
  }

  /// Pages of two, whatever was asked for.
  static net::Response page(const char* kind, const Json& items, const net::Request& request) {
    Json list = {{"kind", kind}, {"items", Json::array()}};
    for (const auto& [name, item] : items.items()) {
      if (name < request.parameter("continue")) continue;
      if (list["items"].size() == 2) {
        list["metadata"]["continue"] = name;
        break;
      }
      list["items"].push_back(item);
    }
    return {200, list.dump()};
  }

  std::mutex mutex_;
  Json nodes_ = Json::object();
  Json pods_ = Json::object();
  test::WebServer web_{[this](const net::Request& request) { return answer(request); }};
};

class Kubernetes : public testing::Test {
 protected:
  /// Nodes n1, n2... at 127.0.0.11, 127.0.0.12...
  void start(int nodes, const std::string& settings = "") {
    for (int node = 1; node <= nodes; ++node) cluster.add_node(name_of(node), ip_of(node));
    ASSERT_EQ(test::run_sonde({"credentials", credentials}).status, 0);
    server.emplace(cluster.settings(settings) +
                       test::web_mesh("{kubernetes_sd: {nodes: os=linux}, via: agent}",
                                      "{kubernetes_sd: {pods: app=agent, port: " + port + "}}"),
                   credentials);
  }

  static std::string name_of(int node) { return fmt::format("n{}", node); }
  static std::string ip_of(int node) { return fmt::format("127.0.0.{}", 10 + node); }

  void give_token(int node, const std::string& serial) const {
    const std::string token = fmt::format("agent@{}.sonde.{}", name_of(node), serial);
    std::filesystem::rename(test::write_file("next", token), server->token_file(name_of(node)));
  }
  void start_agent(int node) {
    give_token(node, "1");
    agents.try_emplace(node, server->command({"agent", "--name", name_of(node), "--listen",
                                              fmt::format("[{}]:{}", ip_of(node), port)},
                                             name_of(node)));
  }

  net::HttpReply call_as(const std::string& source, const std::string& token) const {
    return server->call("/api/v1/results", Json{{"source", source}}.dump(), "",
                        {"Authorization: Bearer " + token});
  }
  bool comes_to(int good_pairs) const {
    return eventually([&] { return server->status("/last_round/verdicts/ok") == good_pairs; });
  }
  std::vector<std::string> pages() const {
    std::vector<std::string> all;
    const Json reply = server->get("/api/v1/incidents");
    for (const Json& incident : reply.at("incidents")) {
      if (incident["state"] == "suspected") continue;
      all.push_back(fmt::format("{} {} {}", net::text_at(incident, "kind"),
                                net::text_at(incident, "subject"),
                                net::text_at(incident, "resolution", "open")));
    }
    return all;
  }

  const std::string port = test::free_address().substr(std::strlen("127.0.0.1:"));
  const std::string credentials = test::scratch_path("cluster-credentials");
  MockCluster cluster;
  std::optional<test::LiveServer> server;
  std::map<int, test::Daemon> agents;
};

TEST_F(Kubernetes, ATokenSpeaksOnlyForItsNodeWithTheRightAudienceAndAccount) {
  start(2);
  EXPECT_EQ(call_as("n1", "agent@n1.sonde.1").status, 200);
  EXPECT_EQ(call_as("n2", "agent@n1.sonde.1").status, 403);
  for (const auto& [token, why] : {std::pair("agent@n1.vault.1", "audience is not sonde"),
                                   {"default@n1.sonde.1", "account is not"},
                                   {"agent@.sonde.1", "names no node"},
                                   {"agent@n1.sonde.forged", "Kubernetes refuses"}}) {
    for (int repeat = 0; repeat < 2; ++repeat) {
      const net::HttpReply reply = call_as("n1", token);
      EXPECT_EQ(reply.status, 401);
      EXPECT_THAT(reply.body, HasSubstr(why));
    }
  }
  EXPECT_EQ(server->call("/metrics", "", "", {"Authorization: Bearer agent@n1.sonde.1"}).status,
            403);
  EXPECT_EQ(server->call("/api/v1/results", R"({"source": "n2"})").status, 200);
  EXPECT_EQ(cluster.reviews, 5);  // each once, and never the administrator's

  cluster.is_down = true;
  EXPECT_EQ(call_as("n1", "agent@n1.sonde.1").status, 200);
  EXPECT_EQ(call_as("n2", "agent@n2.sonde.1").status, 503);
}

TEST_F(Kubernetes, ManyBadTokensAreRationedAndKeepNoKnownAgentOut) {
  start(2);
  for (const int node : {1, 2}) start_agent(node);
  ASSERT_TRUE(comes_to(2));
  net::Loop loop;
  net::HttpClient client(loop);
  std::list<net::Pending> calls;
  std::map<int, int> statuses;
  const double start = net::steady_now();
  constexpr int kCalls = 400;
  int answered = 0;
  for (int call = 0; call < kCalls; ++call) {
    calls.push_back(
        client.send({.url = server->url() + "/api/v1/results",
                     .headers = {fmt::format("Authorization: Bearer agent@n1.sonde.bad{}", call)},
                     .json = "{}",
                     .timeout = 60,
                     .ca_file = credentials + "/server.crt"},
                    [&](const net::HttpReply& reply) {
                      ++statuses[reply.status];
                      if (++answered == kCalls) loop.stop();
                    }));
  }
  loop.run();
  EXPECT_EQ(statuses[401] + statuses[429], kCalls);
  EXPECT_LE(cluster.reviews, 2 + 100 + 20 * (net::steady_now() - start + 1));
  EXPECT_TRUE(comes_to(2));
  EXPECT_THAT(agents.at(1).output(), testing::Not(HasSubstr("await review")));
}

TEST_F(Kubernetes, AnOutageSilencesNoAgentEvenIfItsTokenRotatesOrExpires) {
  start(3, "review_every: 1s");
  for (const int node : {1, 2, 3}) start_agent(node);
  ASSERT_TRUE(comes_to(6));
  cluster.is_down = true;
  give_token(1, "2");
  ASSERT_TRUE(server->await_rounds(10));
  EXPECT_TRUE(comes_to(6));
  EXPECT_THAT(server->call("/api/v1/status").body, HasSubstr("etcd is away"));

  // The API server is back before the kubelets have replaced what expired.
  cluster.refuses_all = true;
  cluster.is_down = false;
  const int reviews = cluster.reviews;
  ASSERT_TRUE(eventually([&] { return cluster.reviews >= reviews + 3; }));
  ASSERT_TRUE(server->await_rounds(1));
  for (const auto& [node, agent] : agents)
    EXPECT_THAT(agent.output(), testing::Not(HasSubstr("trying again")));

  // But that grace ends.
  EXPECT_TRUE(eventually(
      [&] { return agents.at(2).output().find("Kubernetes refuses") != std::string::npos; }));
}

TEST_F(Kubernetes, ANodeThatDiesIsAnIncidentAndOneThatIsRemovedIsNot) {
  start(4);
  for (const int node : {1, 2, 3, 4}) start_agent(node);
  ASSERT_TRUE(comes_to(12));
  EXPECT_EQ(server->get("/api/v1/endpoints")["targets"][3]["labels"],
            Json({{"node", "n4"}, {"zone", "z-n4"}}));
  cluster.add_node("n5", ip_of(5));
  start_agent(5);
  ASSERT_TRUE(comes_to(20));

  cluster.change([](Json& nodes, Json& pods) {
    nodes["n5"]["spec"]["unschedulable"] = true;
    pods["n4"]["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z";
  });
  ASSERT_TRUE(eventually([&] { return server->status("/last_round/verdicts/maintenance") == 11; }));
  for (const int node : {4, 5}) agents.erase(node);
  ASSERT_TRUE(server->await_rounds(5));
  cluster.change([](Json& nodes, Json& /*pods*/) {
    for (const char* name : {"n4", "n5"}) nodes.erase(name);
  });
  ASSERT_TRUE(eventually([&] { return server->status("/targets") == 3; }));
  EXPECT_THAT(pages(), IsEmpty());

  agents.erase(3);
  ASSERT_TRUE(eventually([&] { return !pages().empty(); }));
  cluster.change([](Json& /*nodes*/, Json& pods) { pods.erase("n3"); });
  ASSERT_TRUE(server->await_rounds(3));
  EXPECT_THAT(pages(), ElementsAre("target n3 open"));
}

TEST_F(Kubernetes, SettingsThatCannotWorkAreRefused) {
  const std::string mesh = test::web_mesh("{name: here, via: local}", "{kubernetes_sd: {pods: a}}");
  const auto refusal_of = [](const std::string& yaml) {
    return test::refusal([&] { read_config(test::write_file("cluster.yml", yaml)); });
  };
  EXPECT_THAT(refusal_of(mesh), HasSubstr("needs kubernetes at the top level"));
  EXPECT_THAT(refusal_of(cluster.settings() + mesh), HasSubstr("needs tokens"));
  EXPECT_THAT(refusal_of("kubernetes: {api_server: 'http://api.test', account_dir: .}\n" + mesh),
              HasSubstr("only over https"));
  EXPECT_THAT(test::run_sonde({"agent", "--name", "n1", "--server",
                               "http://" + test::free_address(), "--listen", "9471"})
                  .err,
              HasSubstr("an IP address and a port"));
}

}  // namespace
}  // namespace sonde::monitor
