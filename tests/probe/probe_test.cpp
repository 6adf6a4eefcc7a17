#include "probe/probe.hpp"

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <unistd.h>

#include <filesystem>

#include "net/http_client.hpp"
#include "probe/runner.hpp"
#include "support/files.hpp"
#include "support/network.hpp"

namespace sonde::probe {
namespace {

using test::WebServer;
using testing::HasSubstr;

/// Runs one probe, and then the loop for a moment, so that killed children are collected.
Outcome run(const Spec& spec, const std::string& address, const Commands& commands = {},
            const std::string& target = "se01") {
  net::Loop loop;
  net::Timer linger(loop);
  const Prober prober = make_prober(loop, commands);
  Outcome outcome;
  net::Pending pending;
  pending = prober({spec, "here", target, address}, [&](Outcome found) {
    outcome = std::move(found);
    pending.reset();
    linger.after(outcome.reason == Reason::kTimeout ? 0.2 : 0, [&] { loop.stop(); });
  });
  loop.run();
  return outcome;
}

Outcome run_script(const std::string& script, double timeout = 5) {
  return run({.kind = "exec", .timeout = timeout, .command = "script"}, "x",
             {{"script", {"sh", "-c", script}}});
}

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

std::string port_of(const std::string& address) { return address.substr(address.rfind(':')); }

TEST(Address, ReadsEverySpellingOfHostAndPort) {
  for (const char* text : {"[::1]:80", "se01:80", "se01", "10.0.0.1:65535", "[::1]"}) {
    EXPECT_EQ(net::parse_host_port(text)->text(), text);
  }
  EXPECT_EQ(net::parse_host_port("::1")->host, "::1");
  for (const char* text : {"", ":80", "se01:", "se01:70000", "a b:1", "-x:1", "a:b:c", "a/b"}) {
    EXPECT_FALSE(net::parse_host_port(text)) << text;
  }
}

TEST(Address, HidesSecretsInUrls) {
  EXPECT_EQ(net::without_secrets("got https://bob:pw@se01/a?sig=x and http://b/"),
            "got https://***@se01/a?*** and http://b/");
}

TEST(Tcp, TellsOpenFromRefused) {
  const test::Tarpit open;
  EXPECT_TRUE(run({}, open.address()).ok());
  EXPECT_EQ(run({}, test::free_address()).reason, Reason::kRefused);
}

TEST(Tcp, ANameWorksIfOneFamilyListensAndTheFamilyCanBeFixed) {
  const test::Tarpit open;
  const std::string name = "localhost" + port_of(open.address());
  EXPECT_TRUE(run({}, name).ok());
  EXPECT_TRUE(run({.family = net::Family::kIpv4}, name).ok());
  EXPECT_FALSE(run({.family = net::Family::kIpv6}, open.address()).observed());
}

TEST(Tcp, AnAddressWithNoPortIsNoObservation) {
  const Outcome outcome = run({}, "127.0.0.1");
  EXPECT_FALSE(outcome.observed());
  EXPECT_THAT(outcome.detail, HasSubstr("a host and a port"));
}

TEST(Http, GivesEachFailureItsOwnReason) {
  const WebServer web([](const net::Request& request) {
    return net::Response{request.path == "/down" ? 503 : 200, "all well"};
  });
  const test::Tarpit hung;
  const Spec http{.kind = "http"};
  EXPECT_TRUE(run(http, web.url()).ok());
  EXPECT_TRUE(run(http, "localhost" + port_of(web.address())).ok());
  EXPECT_EQ(run(http, "http://" + test::free_address()).reason, Reason::kRefused);
  EXPECT_EQ(run({.kind = "http", .timeout = 0.1}, hung.address()).reason, Reason::kTimeout);
  EXPECT_EQ(run(http, "https://" + web.address()).reason, Reason::kTls);
  EXPECT_EQ(run(http, web.url() + "/down").reason, Reason::kStatus);
  EXPECT_EQ(run({.kind = "http", .ca_file = "/absent"}, "https://" + hung.address()).reason,
            Reason::kLocal);
  // A label of 64 bytes cannot be put in a query, so this fails with no packet sent.
  EXPECT_EQ(run(http, "http://" + std::string(64, 'x') + ".invalid./").reason, Reason::kDns);
  EXPECT_EQ(run(http, "file:///etc/passwd").reason, Reason::kLocal);
}

TEST(Http, ChecksStatusBodyAndLatencyAndSendsHeaders) {
  const WebServer web([](const net::Request&) { return net::Response{401, "who are you"}; });
  Spec spec{.kind = "http", .expect = "who", .statuses = {401}, .headers = {"X-Key: 7"}};
  EXPECT_TRUE(run(spec, web.url()).ok());
  EXPECT_EQ(web.requests()[0].header("x-key"), "7");
  spec.max_latency = 1e-9;
  EXPECT_EQ(run(spec, web.url()).reason, Reason::kSlow);
  spec.expect = "welcome";
  EXPECT_EQ(run(spec, web.url()).reason, Reason::kContent);
}

TEST(Http, AHungProbeWaitsItsTimeoutAndLeavesNoDescriptor) {
  const test::Tarpit hung;
  const auto before = open_descriptors();
  const Outcome outcome = run({.kind = "http", .timeout = 0.4}, hung.address());
  EXPECT_EQ(outcome.reason, Reason::kTimeout);
  EXPECT_GE(outcome.latency, 0.4);
  EXPECT_EQ(open_descriptors(), before);
}

TEST(Dns, AsksTheTargetAndChecksItsAnswer) {
  const test::NameServer server({{std::string("se01.test"), "127.0.0.9"}});
  Spec spec{.kind = "dns", .expect = "127.0.0.9", .query = "se01.test"};
  EXPECT_TRUE(run(spec, server.address()).ok());
  spec.expect = "127.0.0.8";
  EXPECT_EQ(run(spec, server.address()).reason, Reason::kContent);
  spec.query = "other.test";
  EXPECT_EQ(run(spec, server.address()).reason, Reason::kDns);
  EXPECT_EQ(run(spec, test::free_address()).reason, Reason::kRefused);
}

TEST(Dns, TheExpectedHostMayBeSpeltAsInAZoneFile) {
  const test::NameServer server({{std::string("se01.test"), "127.0.0.9"}});
  Spec spec{.kind = "dns",
            .expect = "Node1.Test.",
            .query = "se01.test",
            .record = net::RecordType::kSrv};
  EXPECT_TRUE(run(spec, server.address()).ok());
  spec.expect = "node2.test.";
  EXPECT_EQ(run(spec, server.address()).reason, Reason::kContent);
}

TEST(Icmp, EchoesOrNamesTheRemedy) {
  const auto check = [] {
    const bool is_allowed = net::Descriptor(::socket(AF_INET, SOCK_DGRAM, IPPROTO_ICMP)) ||
                            net::Descriptor(::socket(AF_INET, SOCK_RAW, IPPROTO_ICMP));
    const Outcome outcome = run({.kind = "icmp"}, "127.0.0.1");
    EXPECT_EQ(outcome.reason, is_allowed ? Reason::kNone : Reason::kLocal);
    EXPECT_THAT(outcome.detail, HasSubstr(is_allowed ? "" : "ping_group_range"));
  };
  check();
  if (::geteuid() != 0) return;
  ASSERT_EQ(::seteuid(65534), 0);
  check();
  ASSERT_EQ(::seteuid(0), 0);
}

TEST(Exec, FollowsNagiosExitCodes) {
  const Commands dummy = {{"dummy", {"/usr/lib/nagios/plugins/check_dummy", "{address}", "so"}}};
  Spec spec{.kind = "exec", .command = "dummy"};
  EXPECT_TRUE(run(spec, "0", dummy).ok());
  EXPECT_EQ(run(spec, "1", dummy).reason, Reason::kWarning);
  EXPECT_EQ(run(spec, "2", dummy).detail, "CRITICAL: so");
  EXPECT_FALSE(run(spec, "3", dummy).observed());
  EXPECT_FALSE(run_script("exit 9").observed());
  EXPECT_FALSE(run_script("kill -9 $$").observed());
  EXPECT_FALSE(run(spec, "0", {{"dummy", {"/absent"}}}).observed());
  spec.warning_is_ok = true;
  EXPECT_TRUE(run(spec, "1", dummy).ok());
}

TEST(Exec, RunsOnlyNamedCommandsWithNoShellAndNoOptionsFromTargets) {
  const Commands commands = {{"touch", {"touch", "{address}"}}, {"name", {"echo", "{target}"}}};
  EXPECT_THAT(run({.kind = "exec", .command = "true"}, "x", commands).detail,
              HasSubstr("not in this source's configuration"));
  const std::string odd = test::scratch_path("a b;$(true)");
  EXPECT_TRUE(run({.kind = "exec", .command = "touch"}, odd, commands).ok());
  EXPECT_TRUE(std::filesystem::exists(odd));
  EXPECT_FALSE(run({.kind = "exec", .command = "touch"}, "--help", commands).observed());
  EXPECT_FALSE(run({.kind = "exec", .command = "name"}, "x", commands, "-n").observed());
}

TEST(Exec, AHungCommandLeavesNoProcessOrDescriptor) {
  const std::string pids = test::scratch_path("pids");
  const auto before = open_descriptors();
  EXPECT_EQ(run_script("sleep 60 & echo $$ $! > " + pids + "; yes", 0.5).reason, Reason::kTimeout);
  EXPECT_EQ(open_descriptors(), before);
  std::string child;
  std::string grandchild;
  std::istringstream(test::read_file(pids)) >> child >> grandchild;
  EXPECT_FALSE(std::filesystem::exists("/proc/" + child));
  // An orphan that is dead but not yet collected by init has no program.
  EXPECT_TRUE(
      test::eventually([&] { return !std::filesystem::exists("/proc/" + grandchild + "/exe"); }));
}

TEST(Blackbox, ReadsTheRealExporter) {
  const std::string exporter = test::free_address();
  const test::Daemon daemon(
      {"prometheus-blackbox-exporter", "--web.listen-address=" + exporter,
       "--config.file=" + test::write_file("modules.yml", "modules: {web: {prober: http}}")});
  ASSERT_TRUE(test::eventually([&] { return net::fetch({"http://" + exporter}).succeeded(); }));
  const WebServer web(
      [](const net::Request& request) { return net::Response{request.path == "/" ? 200 : 500}; });
  const test::Tarpit hung;
  Spec spec{.kind = "blackbox", .exporter = "http://" + exporter, .module = "web"};
  EXPECT_TRUE(run(spec, web.url()).ok());
  EXPECT_EQ(run(spec, web.url() + "/broken").reason, Reason::kStatus);
  EXPECT_EQ(run(spec, test::free_address()).reason, Reason::kFailed);
  spec.timeout = 0.4;
  EXPECT_EQ(run(spec, hung.address()).reason, Reason::kTimeout);
  spec.module = "absent";
  EXPECT_FALSE(run(spec, web.url()).observed());
  spec.exporter = web.url();
  EXPECT_FALSE(run(spec, web.url()).observed());
}

TEST(Runner, QueueingIsNotLatencyAndAMissedTurnIsNoObservation) {
  const test::Tarpit hung;
  const test::Tarpit open;
  net::Loop loop;
  Runner runner(loop, make_prober(loop), 1);
  const auto slow = std::make_shared<Spec>(Spec{.kind = "http", .timeout = 0.5});
  const auto quick = std::make_shared<Spec>();
  std::vector<Outcome> outcomes;
  const auto keep = [&](const Outcome& outcome) {
    outcomes.push_back(outcome);
    if (outcomes.size() == 3) loop.stop();
  };
  const double start = net::steady_now();
  runner.add("here", {"m", slow, "a", hung.address(), 0, 30}, keep);
  // Only once the first is running, since tasks that are due together start in no set order.
  net::Timer later(loop);
  later.after(0.01, [&] {
    runner.add("here", {"m", quick, "b", open.address(), 0, 0.1}, keep);
    runner.add("here", {"m", quick, "c", open.address(), 0, 30}, keep);
  });
  loop.run();
  EXPECT_FALSE(outcomes[1].observed());
  EXPECT_TRUE(outcomes[2].ok());
  EXPECT_LE(outcomes[0].latency + outcomes[2].latency, net::steady_now() - start);
}

}  // namespace
}  // namespace sonde::probe
