// The examples in deploy/prometheus.

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

// Under AddressSanitizer, GCC 12 wrongly finds an uninitialised value inside <regex> itself.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <regex>
#pragma GCC diagnostic pop

#include "monitor/live.hpp"

namespace sonde::monitor {
namespace {

using net::Json;

std::string example(const std::string& name) {
  return fmt::format("{}/deploy/prometheus/{}", test::source_dir(), name);
}

/// What the pattern's first group matches, each time.
std::vector<std::string> matches(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

TEST(Dashboard, TheRulesPassTheirTestsAndEachHasOne) {
  const test::Outcome outcome =
      test::run_program({"promtool", "test", "rules", example("rules_test.yml")});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(
      matches(test::read_file(example("rules_test.yml")), R"(alertname: (\w+))"),
      testing::IsSupersetOf(matches(test::read_file(example("rules.yml")), R"(alert: (\w+))")));
  EXPECT_EQ(test::run_program({"promtool", "check", "config", example("prometheus.yml")}).status,
            0);
}

TEST(Dashboard, EveryQueryAndEverySelectorOfARuleFindsSeriesOnARealPrometheus) {
  const test::WebServer web(
      [](const net::Request& request) { return net::Response{request.path == "/t0" ? 503 : 200}; });
  const test::LiveServer server(test::web_mesh("{name: a, via: local}, {name: b, via: local}",
                                               test::web_targets(web, 20), "    budget: 30"));
  const std::string address = test::free_address();
  const std::string config = absl::StrReplaceAll(
      test::read_file(example("prometheus.yml")),
      {{"127.0.0.1:9470", server.address}, {"15s", "1s"}, {"rules.yml", example("rules.yml")}});
  const test::Daemon prometheus({"prometheus", "--web.listen-address=" + address,
                                 "--storage.tsdb.path=" + test::scratch_path("dashboard-tsdb"),
                                 "--config.file=" + test::write_file("dashboard.yml", config)});
  const auto first_series = [&](const std::string& query) {
    const std::string url = fmt::format(
        "http://{}/api/v1/query?query={}", address,
        net::url_encoded(absl::StrReplaceAll(query, {{"$mesh", "m"}, {"$__rate_interval", "1m"}})));
    Json series;
    const auto finds = [&] {
      const net::HttpReply reply = net::fetch({url});
      if (reply.succeeded()) series = net::parse_json(reply.body)["data"]["result"][0];
      return !series.is_null();
    };
    if (!test::eventually(finds, 90)) throw std::runtime_error("nothing comes of " + query);
    return series;
  };

  std::string expressions = test::read_file(example("rules.yml"));
  const Json dashboard = net::parse_json(test::read_file(example("dashboard.json")));
  for (const Json& panel : dashboard.at("panels")) {
    for (const Json& target : panel.at("targets")) {
      const std::string query = target.at("expr");
      const Json series = first_series(query);
      for (const std::string& label : matches(target.value("legendFormat", ""), R"(\{(\w+)\})"))
        EXPECT_TRUE(series.at("metric").contains(label)) << query << " lacks " << label;
      expressions += query + '\n';
    }
  }
  expressions += dashboard.at("templating").dump();
  const std::vector<std::string> selectors = matches(expressions, R"((sonde_\w+(\{[^}]*\})?))");
  EXPECT_GE(selectors.size(), 30);
  for (const std::string& selector : selectors) first_series(selector);
}

}  // namespace
}  // namespace sonde::monitor
