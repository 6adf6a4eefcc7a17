#include "monitor/demo.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "monitor/server.hpp"
#include "net/log.hpp"
#include "probe/agent.hpp"

namespace sonde::monitor {
namespace {

constexpr std::array<std::string_view, 5> kSites = {"paris", "lyon", "geneva", "madrid", "oslo"};
constexpr std::size_t kAgents = 16;
constexpr std::size_t kTargetsPerSite = 5;
constexpr std::size_t kTargets = kSites.size() * kTargetsPerSite;

std::string agent_name(std::size_t at) { return fmt::format("worker{:02}", at + 1); }
std::string target_name(std::size_t at) { return fmt::format("se{:02}", at + 1); }
std::string site_of(std::size_t target) { return std::string(kSites.at(target / kTargetsPerSite)); }

struct Injection {
  Kind kind;
  std::string subject;
  std::string story;
  std::size_t from;  // rounds
  std::size_t until;
  bool is_found = false;
};

/// One pass of the script, after `start` rounds. No two faults share an endpoint.
std::vector<Injection> script(std::size_t start, Random& random) {
  const std::size_t agent = random.below(kAgents);
  const std::size_t target = random.below(kTargets);
  const auto nth_agent = [&](std::size_t step) { return agent_name((agent + step) % kAgents); };
  const auto nth_site = [&](std::size_t step) {
    return (target + step * kTargetsPerSite) % kTargets;
  };
  return {{Kind::kPair, fmt::format("{} -> {}", nth_agent(0), target_name(nth_site(0))),
           "one pair fails", start + 1, start + 27},
          {Kind::kTarget, target_name(nth_site(1)), "a target fails for everyone", start + 2,
           start + 7},
          {Kind::kSource, nth_agent(1), "a source reaches nothing", start + 5, start + 10},
          {Kind::kGroup, "site=" + site_of(nth_site(2)), "a whole site goes down", start + 12,
           start + 18},
          {Kind::kSilent, nth_agent(2), "an agent dies", start + 19, start + 26}};
}

/// The agents and the targets, on a thread of their own.
class World {
 public:
  World() {
    for (std::size_t at = 0; at < kTargets; ++at) {
      const auto serve = [this, at](const net::Request& request, const net::Reply& reply) {
        ++probes_;
        reply({fails(request.header("sonde-source"), at) ? 503 : 200});
      };
      urls_.push_back(targets_.emplace_back(loop_, net::ServerOptions(), serve).url());
    }
    thread_ = std::thread([this] { loop_.run(); });
  }
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() {
    loop_.stop();
    thread_.join();
  }

  const std::string& url_of(std::size_t target) const { return urls_[target]; }
  std::size_t probes() const { return probes_; }

  void set(const std::string& server, const std::vector<Injection>& faults) {
    loop_.post([this, server, faults] {
      faults_ = faults;
      for (std::size_t at = 0; at < kAgents; ++at) {
        std::optional<probe::Agent>& agent = agents_.at(at);
        if (has(Kind::kSilent, agent_name(at))) {
          agent.reset();
        } else if (!agent) {
          agent.emplace(loop_, probe::AgentOptions{{server}, agent_name(at)},
                        probe::make_prober(loop_));
        }
      }
    });
  }

 private:
  bool has(Kind kind, const std::string& subject) const {
    return std::ranges::any_of(faults_, [&](const Injection& fault) {
      return fault.kind == kind && fault.subject == subject;
    });
  }

  bool fails(const std::string& source, std::size_t target) const {
    return has(Kind::kSource, source) || has(Kind::kTarget, target_name(target)) ||
           has(Kind::kGroup, "site=" + site_of(target)) ||
           has(Kind::kPair, fmt::format("{} -> {}", source, target_name(target)));
  }

  net::Loop loop_;
  std::list<net::HttpServer> targets_;
  std::vector<std::string> urls_;
  std::array<std::optional<probe::Agent>, kAgents> agents_;
  std::vector<Injection> faults_;
  std::atomic<std::size_t> probes_ = 0;
  std::thread thread_;
};

class ScratchFolder {
 public:
  ScratchFolder() {
    if (::mkdtemp(path_.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "sonde-demo-XXXXXX";
};

Config demo_config(const DemoOptions& options, const World& world, const std::string& data_dir) {
  MeshConfig mesh{.name = "demo",
                  .round = options.round,
                  .budget = Budget{.share = 0.25},
                  .silent_after = 3 * options.round,
                  .probe = {.kind = "http", .timeout = options.round / 4}};
  for (std::size_t at = 0; at < kAgents; ++at)
    mesh.sources.push_back({.endpoint = {agent_name(at)}, .via = Via::kAgent});
  for (std::size_t at = 0; at < kTargets; ++at) {
    mesh.targets.push_back(
        {{target_name(at), Labels{std::pair("site", site_of(at))}}, world.url_of(at)});
  }
  return {.listen = {"127.0.0.1", options.port}, .data_dir = data_dir, .meshes = {mesh}};
}

class Demo {
 public:
  Demo(const DemoOptions& options, std::function<void(const std::string&)> say)
      : options_(options),
        say_(std::move(say)),
        random_(options.seed),
        server_(loop_, demo_config(options, world_, folder_.path())),
        timer_(loop_) {}

  DemoScore run() {
    for (const int signal : {SIGINT, SIGTERM}) loop_.on_signal(signal, [this] { loop_.stop(); });
    server_.monitor().on_news = [this](const Incident& incident) { hear(incident); };
    say_(fmt::format("{} agents watch {} web servers, probing {} of the {} pairs in each round.",
                     kAgents, kTargets, mesh().plan().allowance, mesh().plan().pairs));
    say_(
        fmt::format("While it runs, open {0}/ or try: sonde status --server {0}\n", server_.url()));
    follow_rounds();
    loop_.run();

    score_.found = std::ranges::count_if(faults_, &Injection::is_found);
    // A fault that an interruption cut short was not missed.
    score_.injected = std::ranges::count_if(
        faults_, [&](const Injection& fault) { return fault.is_found || fault.until <= round_; });
    score_.probes = world_.probes();
    score_.pairs = mesh().plan().pairs;
    score_.rounds = mesh().totals().rounds;
    return score_;
  }

 private:
  const Mesh& mesh() { return *server_.monitor().meshes().at(0); }

  void tell(std::string_view who, std::string_view what) {
    say_(fmt::format("round {:<3} {:<9} {}", mesh().round().number, who, what));
  }

  void follow_rounds() {
    while (round_ < mesh().round().number) begin_round();
    timer_.after(options_.round / 100, [this] { follow_rounds(); });
  }

  void begin_round() {
    if (round_++ % DemoOptions::kScriptRounds == 0) {
      for (const Injection& fault : script(round_ - 1, random_)) {
        if (options_.rounds == 0 || fault.until <= options_.rounds + 1) faults_.push_back(fault);
      }
    }
    if (options_.rounds > 0 && round_ > options_.rounds) {
      loop_.stop();
      return;
    }
    std::vector<Injection> active;
    for (const Injection& fault : faults_) {
      if (fault.from == round_) tell("injected", fmt::format("{}: {}", fault.story, fault.subject));
      if (fault.until == round_) tell("repaired", fault.subject);
      if (fault.from <= round_ && round_ < fault.until) active.push_back(fault);
    }
    world_.set(server_.url(), active);
  }

  void hear(const Incident& incident) {
    const bool is_over = incident.state == State::kResolved;
    tell(name_of(incident.state), is_over ? incident.subject : incident.summary);
    if (is_over) return;
    const auto cause = std::ranges::find_if(faults_, [&](const Injection& fault) {
      return !fault.is_found && fault.kind == incident.kind && fault.subject == incident.subject &&
             fault.from <= round_ && round_ <= fault.until;
    });
    if (cause == faults_.end()) {
      ++score_.false_incidents;
    } else {
      cause->is_found = true;
    }
  }

  DemoOptions options_;
  std::function<void(const std::string&)> say_;
  Random random_;
  ScratchFolder folder_;
  World world_;
  net::Loop loop_;
  Server server_;
  net::Timer timer_;
  std::vector<Injection> faults_;
  std::size_t round_ = 0;
  DemoScore score_;
};

}  // namespace

DemoScore run_demo(const DemoOptions& options, const std::function<void(const std::string&)>& say) {
  net::prepare_process();
  net::silence_log();
  return Demo(options, say).run();
}

}  // namespace sonde::monitor
