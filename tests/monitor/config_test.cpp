#include "monitor/config.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <atomic>
#include <filesystem>

#include "monitor/discovery.hpp"
#include "monitor/serve.hpp"
#include "support/files.hpp"
#include "support/network.hpp"

namespace sonde::monitor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kMesh =
    "meshes:\n"
    "  - name: m\n"
    "    probe: {kind: tcp}\n"
    "    sources: [{name: a, via: local}, {name: b, via: agent}]\n"
    "    targets: [{name: t, address: '127.0.0.1:1'}]\n";

std::string changed(const std::string& from, const std::string& to) {
  std::string text(kMesh);
  return from.empty() ? text + to : text.replace(text.find(from), from.size(), to);
}

TEST(Config, RefusesEachMistakeWithItsFileAndLine) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"", "    rond: 5s", "c.yml:6: rond: unknown key; expected one of name, round,"},
      {"", "    name: n", "c.yml:6: 'name' is given twice"},
      {"", "    round: soon", "c.yml:6: round: 'soon' is not a length of time"},
      {"", "    round: [", "c.yml:6: the [ here lacks its ]"},
      {"", "\tround: 5s", "c.yml:6: a tab is in the indentation"},
      {"  - name", "\t- name", "c.yml:2: a tab is in the indentation"},
      {"    probe", "\u00a0\u00a0  probe", "c.yml:3: a no-break space is in the indentation"},
      {"    probe", "   probe", "c.yml:3: the indentation does not line up"},
      {"    probe", "     probe", "c.yml:3: the indentation does not line up"},
      {"    probe", "    round:5s\n\n    probe", "c.yml:3: expected key: value, with a space"},
      {std::string(kMesh), "{meshes: []},", "c.yml:1: this is not valid YAML: a comma"},
      {"tcp}", "tcp", "c.yml:3: the { here lacks its }"},
      {"tcp}", "tcp}}", "c.yml:3: a closing bracket matches no opening one"},
      {"tcp}", "\"tcp}", "c.yml:3: a quote opens here and never closes"},
      {"", "listen: [::1]:9470", "c.yml:6: a value with a colon like this needs quotes"},
      {"", "    never: {source: *}", "c.yml:6: * names no anchor"},
      {"", R"(data_dir: "C:\data")", "c.yml:6: a backslash in double quotes"},
      {"", "    budget: 200%", "c.yml:6: budget: expected a share"},
      {"", "    budget: 1%", "c.yml:6: the mesh 'm' has 2 pairs, of which its budget allows none"},
      {"", "    budget: 1\n    always: {target: t}", "c.yml:6: the mesh 'm' always probes 2 pairs"},
      {"", "    never: {source: '*'}", "c.yml:2: the mesh 'm' has no pair"},
      {"", "    maintenance: {until: 01/02/2030}", "c.yml:6: until: expected a time"},
      {"", "listen: 0.0.0.0:9470",
       "c.yml:6: listen: an address other than loopback needs tls and tokens"},
      {"", "retention: {size: 5}", "c.yml:6: size: expected a size"},
      {"", "webhooks: [ftp://x]", "c.yml:6: webhooks: expected an http or https URL"},
      {"", "commands: {copy: cp a b}", "c.yml:6: copy: expected a list"},
      {"", "tokens: absent", "c.yml:6: tokens: "},
      {"tcp}", "tcp, timeout: 61s}", "c.yml:3: timeout: 61s is longer than the round, 1m"},
      {"tcp}", "tcp, timeout: 0}", "c.yml:3: timeout: '0' is not a length of time"},
      {"tcp}", "tcp, timeout: 50s}\n    max_per_target: 1",
       "c.yml:2: the mesh 'm' cannot fit 2 probes"},
      {"tcp}", "tcp, query: x}", "c.yml:3: query: unknown key"},
      {"tcp}", "udp}", "c.yml:3: kind: 'udp' is not one of tcp, http"},
      {"tcp}", "exec, command: copy}", "c.yml:4: sources: a local source needs 'copy'"},
      {"name: b", "name: a", "c.yml:4: sources: 'a' is listed twice"},
      {"via: agent", "via: blackbox", "c.yml:4: sources: 'module' is missing"},
      {"127.0.0.1:1", "127.0.0.1", "c.yml:5: address: '127.0.0.1' cannot be probed by tcp"},
      {std::string(kMesh), "", "c.yml:1: 'meshes' is missing"},
  };
  for (const auto& [from, to, message] : cases) {
    const std::string path = test::write_file("c.yml", changed(from, to));
    std::string said = test::refusal([&] { check(path); });
    std::ranges::replace(said, '"', '\'');
    EXPECT_THAT(said, testing::StartsWith(message));
  }
}

TEST(Config, ReadsAFileAsPeopleSaveItAndHonoursLongAndShortTimeouts) {
  for (const auto& [text, seconds] : {std::pair("400ms", 0.4), {"60s", 60.0}}) {
    std::string saved = "\xef\xbb\xbf";
    for (const char letter : changed("tcp}", fmt::format("TCP, timeout: {}}}", text))) {
      saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    }
    const Config config = read_config(test::write_file("c.yml", saved));
    EXPECT_DOUBLE_EQ(config.meshes.at(0).probe.timeout, seconds);
    EXPECT_EQ(config.listen.text(), "127.0.0.1:9470");
  }
}

TEST(Config, TheExamplesAreValid) {
  const auto examples = std::filesystem::path(test::source_dir()) / "examples";
  for (const char* const name : {"loopback.yml", "storage.yml", "file-copy.yml"}) {
    EXPECT_GT(check(examples / name).meshes.at(0).probes, 0) << name;
  }
  EXPECT_TRUE(read_agent_config(examples / "file-copy-agent.yml").contains("copy"));
}

/// Follows a mesh's feeds.
class Feeds {
 public:
  explicit Feeds(const std::string& targets)
      : mesh_(read_config(
                  test::write_file("c.yml", changed("{name: t, address: '127.0.0.1:1'}", targets)))
                  .meshes[0]) {
    discovery_.follow({mesh_});
  }

  /// The targets, once the feeds are in the state awaited.
  std::vector<std::string> targets(bool failing, std::size_t count) {
    net::Timer timer(loop_);
    EXPECT_TRUE(test::eventually([&] {
      timer.after(0.02, [&] { loop_.stop(); });
      loop_.run();
      return discovery_.has_tried("m") && discovery_.problems("m").empty() != failing &&
             discovery_.with_members(mesh_).targets.size() == count;
    }));
    std::vector<std::string> found;
    for (const Member& member : discovery_.with_members(mesh_).targets) {
      found.push_back(fmt::format("{} at {}, {} labels", member.endpoint.name, member.address,
                                  member.endpoint.labels.size()));
    }
    return found;
  }

 private:
  MeshConfig mesh_;
  net::Loop loop_;
  Discovery discovery_{loop_, [](const std::string& /*mesh*/) {}};
};

constexpr const char* kGroups =
    R"([{"targets": ["a.test:80"], "labels": {"site": "x", "__meta": "y"}}])";

TEST(Discovery, AFileThatIsCutShortOrEmptyKeepsTheListAndAnEmptyArrayEmptiesIt) {
  for (const char* const damaged : {"[{\"targets\": [", "", R"([{"targets": ["no port"]}])"}) {
    test::write_file("sd.json", kGroups);
    Feeds feeds("{file_sd: sd.json, refresh: 50ms, name_from: host}");
    EXPECT_THAT(feeds.targets(false, 1), ElementsAre("a.test at a.test:80, 1 labels"));
    test::write_file("sd.json", damaged);
    EXPECT_EQ(feeds.targets(true, 1).size(), 1);
    test::write_file("sd.json", "[]");
    EXPECT_THAT(feeds.targets(false, 0), testing::IsEmpty());
  }
}

TEST(Discovery, AnErrorOrAWrongContentTypeKeepsTheList) {
  std::atomic<std::size_t> step = 0;
  const std::vector<net::Response> answers = {
      {200, kGroups}, {500, "[]"}, {200, kGroups}, {200, "[]", "text/html"}};
  const test::WebServer web([&](const net::Request&) { return answers[step]; });
  Feeds feeds(fmt::format("{{http_sd: '{}', refresh: 50ms}}", web.url()));
  for (std::size_t at = 0; at < answers.size(); ++at) {
    step = at;
    EXPECT_THAT(feeds.targets(at % 2 == 1, 1), ElementsAre("a.test:80 at a.test:80, 1 labels"));
  }
}

TEST(Discovery, ReadsAddressAndServiceRecords) {
  const test::NameServer dns({{std::string("pool.test"), "127.0.0.7"}});
  Feeds feeds(
      fmt::format("{{dns_sd: pool.test, port: 81, server: '{0}'}}, {{dns_sd: pool.test, record: "
                  "srv, server: '{0}'}}",
                  dns.address()));
  EXPECT_THAT(feeds.targets(false, 2),
              ElementsAre(HasSubstr("at 127.0.0.7:81"), HasSubstr("at node1.test:8080")));
}

}  // namespace
}  // namespace sonde::monitor
