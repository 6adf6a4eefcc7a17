#include "monitor/server.hpp"

#include <malloc.h>

#include <algorithm>

#include "base/errors.hpp"
#include "monitor/clock.hpp"
#include "net/log.hpp"

namespace sonde::monitor {
namespace {

constexpr double kTick = 0.05;
constexpr std::size_t kTicksPerCommit = 5;  // each commit waits for the disk, and wears it
constexpr std::size_t kTicksPerTrim = 600;

}  // namespace

Server::Server(net::Loop& loop, Config config)
    : config_(std::move(config)),
      monitor_(config_.data_dir, config_.retention),
      alerter_(loop, monitor_, config_),
      discovery_(loop, [this](const std::string& mesh) { update_mesh(mesh); }),
      own_sources_(loop, monitor_, config_.commands),
      reviews_(loop),
      api_(loop, {monitor_, alerter_, discovery_, reviews_}, Access(config_.tokens_file, reviews_),
           [this] { hand_out_work(); }),
      http_(
          loop, {config_.listen, config_.tls},
          [this](const net::Request& request, const net::Reply& reply) {
            api_.serve(request, reply);
          },
          [this](const net::Request& request, const net::HttpServer::Decide& decide) {
            api_.admit(request, decide);
          }),
      round_timer_(loop),
      tick_timer_(loop) {
  monitor_.on_news = [this](const Incident& incident) { alerter_.announce(incident); };
  monitor_.on_report = [this](const std::string& source, const probe::Report& report) {
    api_.note_report(source, report);
  };
  reviews_.use(config_.cluster);
  follow_meshes();
  tick();
}

void Server::reload(Config config) {
  if (config.listen != config_.listen || config.data_dir != config_.data_dir ||
      config.tls.has_value() != config_.tls.has_value()) {
    refuse("listen, data_dir, and whether there is tls change only with a restart");
  }
  Access access(config.tokens_file, reviews_);
  if (config.tls) http_.use_certificate(*config.tls);
  config_ = std::move(config);
  api_.use(std::move(access));
  reviews_.use(config_.cluster);
  monitor_.store().set_retention(config_.retention);
  alerter_.configure(config_);
  own_sources_.use(config_.commands);
  follow_meshes();
}

void Server::stop() { monitor_.stop(now()); }

void Server::follow_meshes() {
  discovery_.follow(config_.meshes);
  monitor_.keep_only(config_.meshes, now());
  for (const MeshConfig& mesh : config_.meshes) update_mesh(mesh.name);
}

void Server::update_mesh(const std::string& name) {
  if (!discovery_.has_tried(name)) return;
  try {
    const MeshConfig mesh =
        discovery_.with_members(*std::ranges::find(config_.meshes, name, &MeshConfig::name));
    monitor_.set_mesh(mesh, now());
    if (!mesh.feeds.empty()) workable_plan(mesh);  // it runs all the same, but not in silence
  } catch (const InputError& error) {
    net::log("{}", error.what());
  }
  const auto has_tried = [&](const MeshConfig& mesh) { return discovery_.has_tried(mesh.name); };
  if (std::ranges::all_of(config_.meshes, has_tried)) api_.set_ready();
  round_timer_.after(0, [this] { advance(); });
}

void Server::advance() {
  const double due = monitor_.advance(now());
  hand_out_work();
  for (Mesh* const mesh : monitor_.meshes()) mesh->note_caught_up(now());
  round_timer_.after(due - net::steady_now(), [this] { advance(); });
}

void Server::hand_out_work() {
  api_.offer_work();
  own_sources_.take_work();
}

void Server::tick() {
  if (++ticks_ % kTicksPerCommit == 0) monitor_.commit();
  // Or the heap would stay as large as its worst moment, such as a whole fleet reconnecting.
  if (ticks_ % kTicksPerTrim == 0) malloc_trim(0);
  api_.release();
  tick_timer_.after(kTick, [this] { tick(); });
}

}  // namespace sonde::monitor
