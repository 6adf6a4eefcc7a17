#include "monitor/serve.hpp"

#include <malloc.h>

#include <algorithm>
#include <csignal>

#include "monitor/server.hpp"
#include "net/log.hpp"
#include "sonde/error.hpp"

namespace sonde::monitor {
namespace {

/// A mesh with feeds is judged by `check` alone: a server must take whatever they bring.
Config read_workable_config(const std::string& path) {
  Config config = read_config(path);
  for (const MeshConfig& mesh : config.meshes) {
    if (mesh.feeds.empty()) workable_plan(mesh);
  }
  return config;
}

}  // namespace

void serve(const std::string& config_path) {
  net::prepare_process();
  // Large buffers go back to the system when freed, so memory stays flat from round to round.
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);
  net::Loop loop;
  std::optional<Server> server;
  for (const int signal : {SIGINT, SIGTERM}) loop.on_signal(signal, [&] { loop.stop(); });
  loop.on_signal(SIGHUP, [&] {
    try {
      server->reload(read_workable_config(config_path));
      net::log("reloaded {}", config_path);
    } catch (const InputError& error) {
      net::log("keeping the old configuration: {}", error.what());
    }
  });
  server.emplace(loop, read_workable_config(config_path));
  net::log("listening on {}", server->url());
  loop.run();
  server->stop();
}

Outlook check(const std::string& config_path) {
  net::silence_log();
  const Config config = read_config(config_path);
  net::Loop loop;
  Discovery discovery(loop, [&](const std::string& /*mesh*/) { loop.stop(); });
  discovery.follow(config.meshes);
  Outlook outlook;
  double bytes = 0;
  for (const MeshConfig& listed : config.meshes) {
    while (!discovery.has_tried(listed.name)) loop.run();
    for (const std::string& problem : discovery.problems(listed.name)) {
      outlook.warnings.push_back(
          fmt::format("{}: cannot discover members from {}", listed.name, problem));
    }
    const MeshConfig mesh = discovery.with_members(listed);
    const Plan plan = workable_plan(mesh);
    outlook.meshes.push_back({mesh.name, mesh.round, mesh.sources.size(), mesh.targets.size(),
                              plan.pairs, plan.allowance, plan.batches,
                              static_cast<double>(plan.revisit_rounds) * mesh.round,
                              bytes_per_day(plan, mesh.round)});
    bytes += outlook.meshes.back().bytes_per_day;
  }
  outlook.days_kept = std::min(config.retention.age / 86400, config.retention.bytes / bytes);
  return outlook;
}

}  // namespace sonde::monitor
