// Plays many agents in one process. Each is the real agent, with its own TLS connection and token,
// but its probes are made up: 1% fail, and none touches the network.
//
//   monitor_fleet URL CREDENTIALS COUNT

#include <fmt/core.h>

#include <list>
#include <string>
#include <vector>

#include "net/log.hpp"
#include "probe/agent.hpp"

namespace {

using sonde::probe::Outcome;

class MadeUpProbe : public sonde::net::OperationOf<Outcome> {
 public:
  MadeUpProbe(sonde::net::Loop& loop, sonde::Random& random, Done done)
      : OperationOf(loop, std::move(done)) {
    const auto reason =
        random.chance(0.01) ? sonde::net::Reason::kTimeout : sonde::net::Reason::kNone;
    finish({reason, "", 0.02 * std::exp(random.normal())});
  }
};

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  sonde::net::prepare_process();
  sonde::net::silence_log();
  sonde::net::Loop loop;
  sonde::Random random;
  const auto prober = [&](const sonde::probe::Job& /*job*/, sonde::probe::Done done) {
    return std::make_unique<MadeUpProbe>(loop, random, std::move(done));
  };
  std::list<sonde::probe::Agent> agents;
  // One after another: real agents do not share a core for their handshakes.
  sonde::net::Timer timer(loop);
  const std::function<void()> start_next = [&] {
    const std::string name = fmt::format("s{}", agents.size());
    const sonde::probe::RemoteOptions server{words.at(0),
                                             fmt::format("{}/agents/{}.token", words.at(1), name),
                                             words.at(1) + "/server.crt"};
    agents.emplace_back(loop, sonde::probe::AgentOptions{server, name}, prober);
    if (agents.size() < std::stoul(words.at(2))) timer.after(0.002, start_next);
  };
  start_next();
  loop.run();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
