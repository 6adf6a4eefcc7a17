#include "probe/agent.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <csignal>

#include "support/network.hpp"
#include "support/program.hpp"

namespace sonde::probe {
namespace {

/// Fails at once, with the detail that is longest in JSON.
struct Garbled : net::OperationOf<Outcome> {
  Garbled(net::Loop& loop, Done done) : OperationOf(loop, std::move(done)) {
    finish({Reason::kCritical, std::string(kMaxDetailBytes, '\x01')});
  }
};

TEST(Agent, DeliversABacklogThatIsTooLargeForOneBody) {
  std::atomic<std::uint64_t> stored = 0;
  const test::WebServer server([&](const net::Request& request) {
    const Call call = read_call(request.body);
    stored += call.reports.size();
    Answer answer{stored, stored, 10};
    if (call.wants_work) {
      answer.tasks.assign(kMaxReports, {"m", std::make_shared<Spec>(), "t", "unused", 0, 100});
    }
    return net::Response{200, write_answer(answer)};
  });
  net::Loop loop;
  const Agent agent(
      loop, {.server = {.url = server.url()}, .name = "a", .once = true},
      [&](const Job& /*job*/, Done done) {
        return std::make_unique<Garbled>(loop, std::move(done));
      },
      [&](const std::string& problem) {
        EXPECT_EQ(problem, "");
        loop.stop();
      });
  loop.run();
  EXPECT_EQ(stored, kMaxReports);
}

TEST(Agent, ASignalIsAFailureOnlyForOneThatHadALotToFinish) {
  for (const bool once : {false, true}) {
    const test::WebServer server(
        [](const net::Request& /*request*/) { return net::Response{503}; });
    std::vector<std::string> command = {test::sonde_binary(), "agent", "--name=a", "--server",
                                        server.url()};
    if (once) command.emplace_back("--once");
    test::Daemon agent(command);
    ASSERT_TRUE(test::eventually([&] { return !server.requests().empty(); }));
    EXPECT_EQ(agent.stop(SIGTERM), once ? 1 : 0);
  }
}

}  // namespace
}  // namespace sonde::probe
