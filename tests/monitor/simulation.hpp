#pragma once

// A mesh with a hand-driven clock and simulated agents, for tests and benchmarks.

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "monitor/monitor.hpp"

namespace sonde::test {

using monitor::Incident;
using monitor::MeshConfig;

constexpr double kRound = 10;
constexpr double kEpoch = 1.8e9;  // the wall time at which a simulation starts

/// Agents s0, s1... and targets t0, t1..., in rounds of ten seconds.
inline MeshConfig grid(std::size_t sources, std::size_t targets, double share = 0) {
  MeshConfig config{
      .name = "m", .round = kRound, .silent_after = 5 * kRound, .probe = {.timeout = 1}};
  if (share > 0) config.budget = Budget{.share = share};
  for (std::size_t at = 0; at < sources; ++at) {
    config.sources.push_back({.endpoint = {fmt::format("s{}", at)}, .via = monitor::Via::kAgent});
  }
  for (std::size_t at = 0; at < targets; ++at)
    config.targets.push_back({{fmt::format("t{}", at)}, "x:1"});
  return config;
}

struct SimulatedProbe {
  std::string source;
  std::string target;
  double time;  ///< when it starts, in rounds from the start of the simulation
};

class Simulation : monitor::Recorder {
 public:
  std::function<bool(const SimulatedProbe&)> fails = [](const SimulatedProbe&) { return false; };
  std::function<double(const SimulatedProbe&)> latency = [](const SimulatedProbe&) {
    return kLatency;
  };
  std::set<std::string> dead;          ///< agents that do not call
  std::set<std::string> hung;          ///< agents that take work and report nothing
  std::vector<SimulatedProbe> probes;  ///< those of the last round
  std::vector<Incident> confirmed;
  std::vector<Incident> resolved;
  std::vector<Incident> quiet;  ///< news that no receiver is told, if there is no data directory
  monitor::Moment now{0, kEpoch};

  /// With a data directory it has a whole monitor, with history.
  explicit Simulation(const MeshConfig& config, std::uint64_t seed = 0, std::string data_dir = "",
                      monitor::Retention retention = {})
      : data_dir_(std::move(data_dir)), retention_(retention) {
    if (data_dir_.empty()) {
      bare_mesh_.emplace(config, static_cast<Recorder&>(*this), now, seed);
    } else {
      restart(config);
    }
  }

  /// As after a crash: only what was committed is kept.
  void restart(const MeshConfig& config) {
    monitor_.reset();
    monitor_.emplace(data_dir_, retention_);
    monitor_->on_news = [this](const Incident& incident) { note({incident, true}); };
    monitor_->set_mesh(config, now);
    flying_.clear();
  }

  monitor::Mesh& mesh() { return monitor_ ? *monitor_->meshes().at(0) : *bare_mesh_; }
  monitor::Monitor& whole() { return *monitor_; }

  void pass(double seconds) { now = {now.steady + seconds, now.wall + seconds}; }

  /// Runs until that many rounds have closed.
  void run(std::size_t rounds) {
    for (; rounds > 0; --rounds) {
      probes.clear();
      double due = advance();
      for (const std::uint64_t round = mesh().round().number; mesh().round().number == round;) {
        hand_out();
        pass(due - now.steady);
        now.steady = due;
        bring_in();
        due = advance();
      }
    }
  }

  /// The open incidents, as "confirmed target t3".
  std::vector<std::string> open() {
    std::vector<std::string> all;
    for (const Incident& incident : mesh().incidents()) {
      all.push_back(fmt::format("{} {} {}", name_of(incident.state), name_of(incident.kind),
                                incident.subject));
    }
    return all;
  }

  /// Every incident that was ever confirmed, as "target t3".
  std::vector<std::string> pages() const {
    std::vector<std::string> all;
    all.reserve(confirmed.size());
    for (const Incident& incident : confirmed)
      all.push_back(fmt::format("{} {}", name_of(incident.kind), incident.subject));
    return all;
  }

 private:
  static constexpr double kLatency = 0.01;

  double advance() { return monitor_ ? monitor_->advance(now) : bare_mesh_->advance(now); }

  void hand_out() {
    for (std::uint32_t source = 0; source < mesh().roster().source_count(); ++source) {
      const std::string& name = mesh().roster().source_name(source);
      if (dead.contains(name)) continue;
      mesh().note_contact(source, now);
      for (const probe::Task& task : mesh().take_work(source, now)) {
        probes.push_back({name, task.target, (now.steady + task.delay) / kRound});
        if (!hung.contains(name)) flying_.push_back(probes.back());
      }
    }
  }

  void bring_in() {
    for (std::uint32_t source = 0; source < mesh().roster().source_count(); ++source) {
      if (!dead.contains(mesh().roster().source_name(source))) mesh().note_contact(source, now);
    }
    std::erase_if(flying_, [&](const SimulatedProbe& probe) {
      const double age = now.steady - probe.time * kRound - kLatency;
      const auto source = mesh().roster().source(probe.source);
      if (age < 0 || !source) return !source;
      const net::Reason reason = fails(probe) ? net::Reason::kRefused : net::Reason::kNone;
      mesh().report(*source, {"m", probe.target, {reason, "", latency(probe)}, age}, now);
      return true;
    });
  }

  Memory recall(const EstimatorOptions& options) override { return {make_estimator(options)}; }
  void revisit(std::size_t /*rounds*/,
               const std::function<void(const monitor::StoredRound&)>& /*visit*/) override {}
  void begin_round(const monitor::Round& /*round*/, const Endpoints& /*endpoints*/) override {}
  void add(const monitor::Sample& /*sample*/) override {}
  void end_round(std::vector<monitor::Cell> /*cells*/, Estimator& /*estimator*/) override {}
  void note(const monitor::Incidents::Change& change) override {
    if (!change.is_news) return;
    const bool is_over = change.incident.state == monitor::State::kResolved;
    std::vector<Incident>& told = is_over ? resolved : confirmed;
    (change.incident.quiet ? quiet : told).push_back(change.incident);
  }

  std::string data_dir_;
  monitor::Retention retention_;
  std::optional<monitor::Mesh> bare_mesh_;
  std::optional<monitor::Monitor> monitor_;
  std::vector<SimulatedProbe> flying_;
};

}  // namespace sonde::test
