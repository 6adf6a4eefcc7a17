#include "net/http_server.hpp"

#include <gmock/gmock.h>

#include "base/random.hpp"
#include "net/http_client.hpp"
#include "net/json.hpp"
#include "probe/protocol.hpp"
#include "probe/remote.hpp"
#include "sonde/error.hpp"
#include "support/files.hpp"
#include "support/network.hpp"

namespace sonde::net {
namespace {

using test::raw_exchange;
using test::WebServer;
using testing::HasSubstr;
using testing::StartsWith;

TEST(HttpServer, DecodesQueriesAndServesSeveralRequestsOnAConnection) {
  const WebServer web;
  const std::string replies =
      raw_exchange(web.address(),
                   "POST /a?x=1%202&y HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi"
                   "GET /b HTTP/1.1\r\nConnection: close\r\n\r\n");
  EXPECT_THAT(replies, testing::ContainsRegex("200 OK.*200 OK"));
  const std::vector<Request> requests = web.requests();
  ASSERT_EQ(requests.size(), 2);
  EXPECT_EQ(requests[0].parameter("x"), "1 2");
  EXPECT_EQ(requests[0].body, "hi");
  EXPECT_EQ(requests[1].path, "/b");
}

TEST(HttpServer, RefusesWhatIsTooLargeOrMalformed) {
  const WebServer web;
  const auto send = [&](const std::string& bytes) { return raw_exchange(web.address(), bytes); };
  EXPECT_THAT(send("POST / HTTP/1.1\r\nContent-Length: 5000000\r\n\r\n"),
              StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(send(std::string("GET / HTTP/1.1\r\nX: ").append(40000, 'x')),
              StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(send("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"),
              StartsWith("HTTP/1.1 411"));
  EXPECT_THAT(send("\x16\x03\x01 hello\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_TRUE(web.requests().empty());
}

TEST(HttpServer, DropsAClientThatDawdles) {
  const WebServer web(nullptr, {.header_seconds = 0.1});
  EXPECT_EQ(raw_exchange(web.address(), "GET / HTTP/1.1\r\n"), "");
}

TEST(HttpServer, LimitsConnections) {
  const WebServer web(nullptr, {.max_connections = 1});
  Loop loop;
  HttpClient keeps_its_connection(loop);
  const Pending first = keeps_its_connection.send({web.url()}, [&](const HttpReply& reply) {
    EXPECT_TRUE(reply.succeeded());
    loop.stop();
  });
  loop.run();
  EXPECT_EQ(raw_exchange(web.address(), "GET / HTTP/1.1\r\n\r\n"), "");
}

TEST(Remote, NeverSendsATokenInTheClear) {
  const std::string token = test::write_file("token", "secret\n");
  EXPECT_THAT(test::refusal([&] { probe::Remote({"http://sonde.invalid", token}); }),
              HasSubstr("only over https"));
}

TEST(Protocol, RefusesDeepJsonAndSurvivesDamage) {
  EXPECT_THAT(test::refusal([] { probe::read_call(std::string(100000, '[')); }), HasSubstr("nest"));
  const auto nested = [](std::size_t depth) {
    return net::parse_json(std::string(depth, '[') + std::string(depth, ']'));
  };
  EXPECT_TRUE(nested(32).is_array());
  EXPECT_THAT(test::refusal([&] { nested(33); }), HasSubstr("32 deep at most"));
  const std::string whole =
      probe::write_call({"a", "s", 1, 1, {{"m", "t", {Reason::kTls, "expired", 0.25}, 2}}});
  const probe::Report report = probe::read_call(whole).reports.at(0);
  EXPECT_EQ(report.outcome.reason, Reason::kTls);
  EXPECT_EQ(report.outcome.latency, 0.25);
  EXPECT_EQ(report.age, 2);

  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string damaged = whole;
    damaged[random.below(whole.size())] = "\"{}[]-0n,"[random.below(9)];
    try {
      probe::read_call(damaged);
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace sonde::net
