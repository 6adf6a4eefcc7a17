#include <gmock/gmock.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <map>

#include "monitor/live.hpp"

namespace sonde::monitor {
namespace {

using net::Json;
using test::Daemon;
using test::eventually;
using test::LiveServer;
using test::run_program;
using test::run_sonde;
using test::web_mesh;
using test::web_targets;
using test::WebServer;
using testing::HasSubstr;
using testing::Not;

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

std::string posting(const std::string& source, int id, double age = 0) {
  return fmt::format(
      R"({{"source":"{}","results":[{{"id":"{}","mesh":"m","target":"t0","status":"ok","age":{},"latency":{}}}]}})",
      source, id, age, id);
}

/// A web server whose /t0 fails while `is_down`.
struct Site {
  std::atomic<bool> is_down = false;
  WebServer web{[this](const net::Request& request) {
    return net::Response{is_down && request.path == "/t0" ? 503 : 200};
  }};
};

TEST(Serve, ProbesFromEveryKindOfSourceAndAnswersItsClients) {
  Site site;
  site.is_down = true;
  const std::string exporter = test::free_address();
  const Daemon blackbox(
      {"prometheus-blackbox-exporter", "--web.listen-address=" + exporter,
       "--config.file=" + test::write_file("modules.yml", "modules: {web: {prober: http}}")});
  LiveServer server(
      web_mesh(fmt::format("{{name: here, via: local}}, {{name: paris, via: agent}}, {{name: lyon, "
                           "via: blackbox, url: 'http://{}', module: web}}",
                           exporter),
               web_targets(site.web, 3)));
  const Daemon agent(server.command({"agent", "--name", "paris"}));
  ASSERT_TRUE(eventually([&] {
    return server.status("/last_round/verdicts/ok") == 6 &&
           server.status("/last_round/verdicts/fail") == 3;
  }));
  EXPECT_TRUE(eventually(
      [&] { return !server.get("/api/v1/incidents?state=confirmed")["incidents"].empty(); }));
  EXPECT_THAT(run_program(server.command({"status"})).out,
              testing::ContainsRegex("confirmed +m +target .* t0 failed"));
  EXPECT_THAT(run_program(server.command({"explain", "lyon", "t0"})).out,
              testing::ContainsRegex("lyon -> t0 in m: fail.*Confirmed since"));
  EXPECT_THAT(run_program(server.command({"probe", "paris", "t0"})).out,
              HasSubstr("fail, status, HTTP status 503"));
  EXPECT_EQ(run_program(server.command({"explain", "paris", "t9"})).status, 2);
  EXPECT_EQ(server.get("/api/v1/endpoints")["targets"][0]["last_failure"], "HTTP status 503");
  EXPECT_TRUE(
      eventually([&] { return server.get("/api/v1/verdicts")["rows"][0]["verdicts"] == "FOO"; }));
  EXPECT_EQ(server.get("/api/v1/rounds")["rounds"][0]["number"], 1);

  EXPECT_EQ(server.process().stop(SIGTERM), 0);
  const std::string trace = run_sonde({"export", server.config_path}).out;
  EXPECT_THAT(trace, HasSubstr("Z,paris,t0,fail,,status\n"));
  EXPECT_EQ(run_sonde({"replay", "-", "--method", "sweep", "--budget", "100%"}, trace).status, 0);
  EXPECT_THAT(run_sonde({"export", server.data_dir, "--availability"}).out, HasSubstr("\nt0,0.0"));
}

TEST(Serve, CountedAtTheTargetsNoRoundExceedsItsAllowance) {
  Site site;
  site.is_down = true;
  LiveServer server(web_mesh("{name: a, via: local}, {name: b, via: agent}, {name: c, via: agent}",
                             web_targets(site.web, 30), "    budget: 20"));
  const Daemon agent(server.command({"agent", "--name", "b"}));
  for (int round = 0; round < 6; ++round) {
    ASSERT_TRUE(server.await_rounds(1));
    const auto probes = static_cast<double>(site.web.requests().size());
    EXPECT_LE(probes, 20 * (server.status("/rounds") + 1));
    EXPECT_LE(server.status("/last_round/probes"), 20);
  }
  EXPECT_GT(site.web.requests().size(), 40);
}

TEST(Serve, PrometheusScrapesMetricsThatPromtoolAcceptsAndThatDoNotGrow) {
  const WebServer web;
  const LiveServer server(
      web_mesh(R"({name: 'a "quoted\ name', via: local}, {name: b, via: local})",
               web_targets(web, 20), "    budget: 30"));
  const std::string address = test::free_address();
  const std::string scrape = fmt::format(
      "scrape_configs: [{{job_name: s, scrape_interval: 1s, static_configs: [{{targets: "
      "['{}']}}]}}]",
      server.address);
  const Daemon prometheus({"prometheus", "--web.listen-address=" + address,
                           "--storage.tsdb.path=" + test::scratch_path("tsdb"),
                           "--config.file=" + test::write_file("prometheus.yml", scrape)});
  EXPECT_TRUE(eventually(
      [&] {
        return net::fetch({"http://" + address + "/api/v1/query?query=sonde_allowance"})
                   .body.find("\"30\"") != std::string::npos;
      },
      90));
  const std::string metrics = server.call("/metrics").body;
  const test::Outcome verdict = run_program({"promtool", "check", "metrics"}, metrics);
  EXPECT_EQ(verdict.status, 0) << verdict.err;
  EXPECT_THAT(metrics, HasSubstr("sonde_audit_probes_total"));
  EXPECT_LE(occurrences(metrics, "\nsonde_"), 50 + 2 * 2 + 20);
}

TEST(Serve, AnAgentInABatchJobRunsANagiosPluginOnceAndEnds) {
  const test::Tarpit open;
  const LiveServer server(
      fmt::format("meshes: {{name: m, round: 1h, probe: {{kind: exec, command: port}}, sources: "
                  "{{name: job, via: agent, intermittent: true}},"
                  " targets: [{{name: up, address: '{}'}}, {{name: down, address: '{}'}}]}}",
                  open.address().substr(10), test::free_address().substr(10)));
  const std::string commands = test::write_file(
      "agent.yml",
      "commands: {port: [/usr/lib/nagios/plugins/check_tcp, -H, 127.0.0.1, -p, '{address}']}");
  EXPECT_EQ(run_program(server.command({"agent", "--name", "job", "--once", "--config", commands}))
                .status,
            0);
  const std::string trace = run_sonde({"export", server.data_dir}).out;
  EXPECT_THAT(trace, HasSubstr("job,up,ok"));
  EXPECT_THAT(trace, HasSubstr("job,down,fail,,critical"));
  EXPECT_THAT(run_program(server.command({"agent", "--name", "stranger", "--once"})).err,
              HasSubstr("no mesh has"));
}

TEST(Serve, AClustersTokenSpeaksForItsNodesAlone) {
  const std::string folder = test::scratch_path("cluster-credentials");
  ASSERT_EQ(run_sonde({"credentials", folder, "--cluster", "hpc", "--agent", "hpc"}).status, 0);
  const WebServer web;
  const LiveServer server(
      web_mesh("{name: hpc/n1, via: agent, intermittent: true}, {name: hpc/n2, via: push},"
               "{name: hpc2/n1, via: push}, {name: hpc, via: push}",
               web_targets(web, 1)),
      folder);
  EXPECT_EQ(
      run_program(server.command({"agent", "--name", "hpc/n1", "--once"}, "clusters/hpc")).status,
      0);
  EXPECT_EQ(web.requests().size(), 1);
  const auto post = [&](const std::string& source, const std::string& token) {
    return server.call("/api/v1/results", posting(source, 1), token).status;
  };
  EXPECT_EQ(post("hpc/n2", "clusters/hpc"), 200);
  EXPECT_EQ(post("hpc2/n1", "clusters/hpc"), 403);
  EXPECT_EQ(post("hpc", "clusters/hpc"), 403);
  EXPECT_EQ(post("hpc/n2", "agents/hpc"), 403);
  EXPECT_EQ(server.call("/metrics", "", "clusters/hpc").status, 403);
}

TEST(Serve, TakesAPostingThatNamesNoMeshAndRefusesADateThatReadsTwoWays) {
  const WebServer web;
  const LiveServer server(web_mesh("{name: p, via: push}", web_targets(web, 1)));
  const auto post = [&](const std::string& target) {
    return server.call("/api/v1/results", R"({"source":"p","results":[{"id":"1","target":")" +
                                              target + R"(","status":"ok","age":0}]})");
  };
  EXPECT_THAT(post("t0").body, HasSubstr("\"repeated\":0"));
  EXPECT_THAT(server.call("/api/v1/results", posting("p", 1)).body, HasSubstr("\"repeated\":1"));
  EXPECT_THAT(post("nobody").body, HasSubstr("no mesh has a pair"));
  EXPECT_EQ(server.call("/api/v1/rounds?from=2030-02-01").status, 200);
  EXPECT_EQ(server.call("/api/v1/rounds?from=01/02/2030").status, 400);
}

TEST(Serve, ReloadKeepsStateAndKeepsTheOldConfigurationIfTheNewIsBad) {
  Site site;
  site.is_down = true;
  LiveServer server(web_mesh("{name: a, via: local}", web_targets(site.web, 3)));
  const auto confirmed = [&] {
    return server.get("/api/v1/incidents?state=confirmed")["incidents"];
  };
  ASSERT_TRUE(eventually([&] { return confirmed().size() == 1; }));
  const Json id = confirmed()[0]["id"];
  server.configure("meshes: [oops");
  server.process().signal(SIGHUP);
  ASSERT_TRUE(
      eventually([&] { return occurrences(server.process().output(), "keeping the old") == 1; }));
  server.configure(web_mesh("{name: a, via: local}", web_targets(site.web, 4)));
  server.process().signal(SIGHUP);
  ASSERT_TRUE(eventually([&] { return server.status("/last_round/verdicts/ok") == 3; }));
  EXPECT_EQ(confirmed()[0]["id"], id);

  EXPECT_THAT(server.call("/metrics").body, HasSubstr("target=\"t0\""));
  server.configure(web_mesh("{name: a, via: local}",
                            fmt::format("{{name: t1, address: '{}'}}", site.web.url())));
  server.process().signal(SIGHUP);
  ASSERT_TRUE(eventually([&] { return confirmed().empty(); }));
  EXPECT_EQ(server.get("/api/v1/incidents")["incidents"][0]["resolution"], "removed");
  EXPECT_THAT(server.call("/metrics").body, Not(HasSubstr("target=\"t0\"")));
}

TEST(Alerts, FirePersistAndResolveOnceThroughRestartsOfSondeAndAlertmanager) {
  Site site;
  const WebServer pager;
  const WebServer watchdog;
  std::atomic<int> refusals = 2;
  const WebServer hook(
      [&](const net::Request&) { return net::Response{refusals-- > 0 ? 500 : 200}; });
  const std::string address = test::free_address();
  const std::string routes = fmt::format(
      "route: {{receiver: pager, group_by: [alertname], group_wait: 0s, group_interval: 1s, "
      "repeat_interval: 1h}}\n"
      "receivers: [{{name: pager, webhook_configs: [{{url: '{}'}}]}}]",
      pager.url());
  const std::vector<std::string> command = {
      "prometheus-alertmanager", "--web.listen-address=" + address,
      "--cluster.listen-address=", "--storage.path=" + test::scratch_path("alertmanager"),
      "--config.file=" + test::write_file("alertmanager.yml", routes)};
  std::optional<Daemon> alertmanager(command);
  const auto holds = [&](const char* alert) {
    return occurrences(net::fetch({"http://" + address + "/api/v2/alerts"}).body, alert) == 1;
  };
  const auto pages = [&] {
    std::vector<std::string> statuses;
    for (const net::Request& request : pager.requests()) {
      const Json page = net::parse_json(request.body);
      if (page["groupLabels"]["alertname"] == "SondeIncident") statuses.push_back(page["status"]);
    }
    return statuses;
  };
  LiveServer server(fmt::format(
      "alertmanagers: 'http://{}'\nwebhooks: '{}'\nheartbeats: '{}'\n{}", address, hook.url(),
      watchdog.url(),
      web_mesh("{name: a, via: local}, {name: b, via: local}", web_targets(site.web, 3))));
  ASSERT_TRUE(eventually([&] { return holds("SondeHeartbeat"); }));
  site.is_down = true;
  ASSERT_TRUE(eventually([&] { return pages().size() == 1 && hook.requests().size() == 3; }));

  ASSERT_TRUE(server.await_rounds(1));
  server.process().stop(SIGKILL);
  server.start();
  alertmanager->stop(SIGTERM);
  alertmanager.emplace(command);
  ASSERT_TRUE(eventually([&] { return holds("SondeIncident"); }));
  site.is_down = false;
  ASSERT_TRUE(eventually([&] { return pages().size() == 2 && hook.requests().size() == 4; }));
  ASSERT_TRUE(server.await_rounds(3));
  EXPECT_THAT(pages(), testing::ElementsAre("firing", "resolved"));
  const std::vector<net::Request> news = hook.requests();
  ASSERT_EQ(news.size(), 4);
  EXPECT_EQ(net::parse_json(news[2].body)["id"], net::parse_json(news[3].body)["id"]);
  EXPECT_EQ(net::parse_json(news[3].body)["state"], "resolved");
  EXPECT_GE(watchdog.requests().size(), 2);  // one at each start
  for (const net::Request& beat : watchdog.requests())
    EXPECT_THAT(beat.body, testing::StartsWith(R"({"heartbeat":"2)"));
}

TEST(Durability, AfterKillsEveryAcknowledgedResultIsThereOnce) {
  LiveServer server(web_mesh("{name: p, via: push}", "{name: t0, address: 'http://127.0.0.1:1'}"));
  int acknowledged = 0;
  for (int kill = 1; kill <= 3; ++kill) {
    std::jthread killer([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(130 * kill));
      server.process().signal(SIGKILL);
    });
    while (server.call("/api/v1/results", posting("p", acknowledged)).succeeded()) ++acknowledged;
    killer.join();
    server.start();
  }
  ASSERT_TRUE(server.call("/api/v1/results", posting("p", acknowledged++)).succeeded());
  EXPECT_THAT(server.call("/api/v1/results", posting("p", 0)).body, HasSubstr("\"repeated\":1"));
  EXPECT_THAT(server.call("/api/v1/results", posting("p", acknowledged++, 3600)).body,
              HasSubstr("\"late\":1"));
  EXPECT_EQ(occurrences(run_sonde({"export", server.data_dir}).out, ",p,t0,ok"), acknowledged);
}

TEST(Durability, ADiskThatTakesNoMoreIsReportedAndLosesNothingOnceItDoes) {
  const WebServer web;
  LiveServer server(web_mesh("{name: a, via: agent}, {name: p, via: push}", web_targets(web, 3)));
  const Daemon agent(server.command({"agent", "--name", "a"}));
  ASSERT_TRUE(server.await_rounds(2));
  const auto limit_files = [&](rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    return ::prlimit(server.process().pid(), RLIMIT_FSIZE, &limit, nullptr);
  };
  ASSERT_EQ(limit_files(4096), 0);
  ASSERT_TRUE(eventually(
      [&] { return occurrences(server.call("/metrics").body, "sonde_history_failing 1") == 1; }));
  EXPECT_EQ(server.call("/api/v1/results", posting("p", 1)).status, 503);
  ASSERT_TRUE(server.await_rounds(2));
  const std::size_t probes = web.requests().size();
  ASSERT_EQ(limit_files(RLIM_INFINITY), 0);
  ASSERT_TRUE(
      eventually([&] { return server.call("/api/v1/results", posting("p", 1)).succeeded(); }));
  EXPECT_TRUE(eventually([&] {
    const std::size_t at_least = std::max(probes, web.requests().size());
    return occurrences(run_sonde({"export", server.data_dir}).out, "Z,a,") >= at_least;
  }));
  EXPECT_EQ(occurrences(run_sonde({"export", server.data_dir}).out, "Z,p,"), 1);
}

TEST(Safety, AWebPageOnAnotherOriginCanNeitherReadNorDriveTheLoopbackServer) {
  const WebServer web;
  const LiveServer server(web_mesh("{name: a, via: local}", web_targets(web, 1)));
  const std::string pair = R"({"source":"a","target":"t0"})";
  for (const char* const header :
       {"Origin: http://evil.example", "Origin: http://127.0.0.1:1", "Origin: null",
        "Host: rebound.example", "Host: 127.0.0.1.evil.example", "Sec-Fetch-Site: cross-site"}) {
    EXPECT_EQ(server.call("/api/v1/status", "", "", {header}).status, 403) << header;
    EXPECT_EQ(server.call("/api/v1/probe", pair, "", {header}).status, 403) << header;
  }
  const auto send = [&](const std::string& start) {
    return test::raw_exchange(
        server.address, start + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/plain\r\n\r\n");
  };
  EXPECT_THAT(send("POST /api/v1/probe"), HasSubstr(" 415 "));
  EXPECT_THAT(send("OPTIONS /api/v1/probe"),
              testing::AllOf(HasSubstr(" 405 "), Not(HasSubstr("Access-Control"))));
  EXPECT_EQ(server.call("/api/v1/probe", pair, "", {"Origin: " + server.url()}).status, 200);
}

TEST(Safety, EachTokenDoesOnlyItsOwnJobAndNoSecretShows) {
  const std::string folder = test::scratch_path("credentials");
  ASSERT_EQ(run_sonde({"credentials", folder, "--agent", "a"}).status, 0);
  ASSERT_EQ(run_sonde({"credentials", folder, "--agent", "b"}).out, folder + "/agents/b.token\n");
  const std::string closed = test::free_address();
  LiveServer server(
      fmt::format("webhooks: 'http://{0}/hunter2'\nmeshes: {{name: m, round: 300ms, probe: {{kind: "
                  "http, headers: {{X-Key: hunter2}}}},"
                  " sources: [{{name: a, via: agent}}, {{name: b, via: push}}],"
                  " targets: [{{name: t0, address: 'http://bob:hunter2@{0}/?key=hunter2'}}, "
                  "{{http_sd: 'http://bob:hunter2@{0}'}}]}}",
                  closed),
      folder);
  const Daemon agent(server.command({"agent", "--name", "a"}, "agents/a"));
  const std::string pair = R"({"source":"a","target":"t0"})";
  const std::string call_as_a =
      R"({"source":"a","session":"x","oldest":1,"first":1,"wants_work":false})";
  const std::vector<std::tuple<std::string, std::string, std::string>> allowed = {
      {"/metrics", "", "read"},
      {"/api/v1/status", "", "read"},
      {"/api/v1/probe", pair, "admin"},
      {"/api/v1/results", posting("b", 1), "agents/b"},
      {"/api/v1/agent/exchange", call_as_a, "agents/a"}};
  for (const auto& [path, json, holder] : allowed) {
    EXPECT_EQ(server.call(path, json, "").status, 401) << path;
    EXPECT_EQ(
        server
            .call(path, json, "",
                  {"Authorization: Bearer " + test::read_file(folder + "/tokens").substr(0, 64)})
            .status,
        401);
    for (const std::string token : {"read", "agents/a", "agents/b", "admin"}) {
      EXPECT_EQ(server.call(path, json, token).status,
                token == holder || token == "admin" ? 200 : 403)
          << path << " " << token;
    }
  }
  EXPECT_EQ(net::fetch({server.url() + "/-/healthy"}).reason, net::Reason::kTls);

  ASSERT_TRUE(eventually([&] { return occurrences(server.process().output(), "alerts to") > 0; }));
  std::string shown =
      server.process().output() + agent.output() + test::read_file(folder + "/tokens");
  for (const char* const path : {"/metrics", "/api/v1/status", "/api/v1/incidents",
                                 "/api/v1/endpoints", "/api/v1/explain?source=a&target=t0"}) {
    shown += server.call(path).body;
  }
  EXPECT_THAT(shown, Not(HasSubstr("hunter2")));
  EXPECT_THAT(shown, Not(HasSubstr(test::read_file(server.token_file("agents/a")).substr(0, 64))));

  // Revoking is deleting a line.
  const std::string tokens = test::read_file(folder + "/tokens");
  test::write_file("credentials/tokens", tokens.substr(0, tokens.find(" agent b") - 64));
  server.process().signal(SIGHUP);
  EXPECT_TRUE(eventually(
      [&] { return server.call("/api/v1/results", posting("b", 1), "agents/b").status == 401; }));
}

TEST(Demo, FindsItsFaults) {
  const test::Outcome outcome = run_sonde({"demo", "--rounds", "10", "--round", "500ms", "--json"});
  const Json score = net::parse_json(outcome.out);
  EXPECT_EQ(score["injected"], 2);
  EXPECT_EQ(score["found"], 2) << outcome.err;
  EXPECT_EQ(score["false_incidents"], 0) << outcome.err;
  EXPECT_EQ(score["rounds"], 10);
  EXPECT_LE(score["probes"], 11 * 100);
}

}  // namespace
}  // namespace sonde::monitor
