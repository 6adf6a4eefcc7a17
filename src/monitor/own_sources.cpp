#include "monitor/own_sources.hpp"

#include "monitor/clock.hpp"

namespace sonde::monitor {
namespace {

constexpr std::size_t kConcurrency = 2048;  // it stands for many sources

}  // namespace

OwnSources::OwnSources(net::Loop& server_loop, Monitor& monitor, const probe::Commands& commands)
    : server_loop_(server_loop),
      monitor_(std::make_shared<Monitor*>(&monitor)),
      runner_(loop_, probe::make_prober(loop_, commands), kConcurrency),
      thread_([this] { loop_.run(); }) {}

OwnSources::~OwnSources() {
  loop_.stop();
  thread_.join();
  *monitor_ = nullptr;
}

void OwnSources::use(const probe::Commands& commands) {
  loop_.post([this, commands] { runner_.use(probe::make_prober(loop_, commands)); });
}

void OwnSources::take_work() {
  const auto run = [this](const std::string& source, const probe::Task& task) {
    runner_.add(source, task,
                [this, source, mesh = task.mesh, target = task.target](probe::Outcome outcome) {
                  server_loop_.post([monitor = monitor_, source,
                                     report = probe::Report{mesh, target, std::move(outcome)},
                                     measured = net::steady_now()]() mutable {
                    const Moment time = now();
                    report.age = time.steady - measured;
                    if (*monitor != nullptr) (*monitor)->deliver(source, report, time);
                  });
                });
  };
  for (Mesh* const mesh : (*monitor_)->meshes()) {
    for (std::uint32_t source = 0; source < mesh->roster().source_count(); ++source) {
      const Via via = mesh->config().sources[source].via;
      if (via != Via::kLocal && via != Via::kBlackbox) continue;
      loop_.post(
          [run, name = mesh->roster().source_name(source), tasks = mesh->take_work(source, now())] {
            for (const probe::Task& task : tasks) run(name, task);
          });
    }
  }
}

}  // namespace sonde::monitor
