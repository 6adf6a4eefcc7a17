#include "monitor/alerts.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "monitor/credentials.hpp"
#include "monitor/json_time.hpp"
#include "net/log.hpp"

namespace sonde::monitor {
namespace {

using net::Json;

/// Alertmanager announces an alert that lapses as resolved. The heartbeat lapses long before an
/// incident does, so a dead server is noticed before it could pass for a recovery.
constexpr double kHeartbeatLife = 4 * 60;
constexpr double kIncidentLife = 6 * 3600;
constexpr double kHeartbeatPause = 60;
constexpr double kLongestPause = 30;
constexpr std::size_t kMaxLetters = 10'000;
constexpr std::size_t kAlertsAtOnce = 64;

Json alert_of(const Incident& incident, double wall) {
  const double end = incident.state == State::kResolved ? std::min(incident.resolved_at, wall)
                                                        : wall + kIncidentLife;
  // An alert is its labels, so whatever can change is an annotation.
  return {{"labels",
           {{"alertname", "SondeIncident"},
            {"mesh", incident.mesh},
            {"kind", name_of(incident.kind)},
            {"subject", incident.subject}}},
          {"annotations",
           {{"summary", incident.summary},
            {"id", incident.id},
            {"resolution", incident.resolution},
            {"stale", incident.stale ? "true" : "false"}}},
          {"startsAt", json_time(std::min({incident.confirmed_at, wall, end}))},
          {"endsAt", json_time(end)}};
}

Json own_alert(const char* name, const std::string& summary, double wall, double life) {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  return {{"labels", {{"alertname", name}, {"instance", host.data()}}},
          {"annotations", Json::object({{"summary", summary}})},
          {"startsAt", json_time(wall)},
          {"endsAt", json_time(wall + life)}};
}

}  // namespace

Alerter::Alerter(net::Loop& loop, Monitor& monitor, const Config& config)
    : loop_(loop), monitor_(monitor), http_(loop) {
  configure(config);
  for (History::Letter& letter : monitor.history().outbox()) {
    last_letter_ = letter.id;
    if (const auto found = receivers_.find(letter.receiver); found != receivers_.end()) {
      found->second.letters.push_back({letter.id, std::move(letter.body)});
    } else {
      forget(letter.id);
    }
  }
}

void Alerter::configure(const Config& config) {
  std::set<std::string> listed;
  const auto add = [&](const std::string& url, Wants wants) {
    const auto [entry, is_new] = receivers_.try_emplace(*listed.insert(sha256(url)).first, loop_);
    if (!is_new) return;
    Receiver& receiver = entry->second;
    receiver.url = url;
    receiver.wants = wants;
    receiver.health.receiver = net::parse_url(url)->server.text();
    receiver.timer.after(0, [this, &receiver] { send(receiver); });
  };
  for (const std::string& url : config.alertmanagers)
    add(net::join_url(url, "/api/v2/alerts"), Wants::kAlerts);
  for (const std::string& url : config.webhooks) add(url, Wants::kNews);
  for (const std::string& url : config.heartbeats) add(url, Wants::kHeartbeat);
  for (const auto& [key, receiver] : receivers_) {
    if (listed.contains(key)) continue;
    for (const Letter& letter : receiver.letters) forget(letter.id);
  }
  std::erase_if(receivers_, [&](const auto& entry) { return !listed.contains(entry.first); });
}

void Alerter::forget(std::int64_t letter) {
  monitor_.store().stage("DELETE FROM outbox WHERE id = ?", {letter});
}

void Alerter::announce(const Incident& incident) {
  const std::string body = incident_json(incident);
  for (auto& [key, receiver] : receivers_) {
    if (receiver.wants == Wants::kHeartbeat) continue;
    if (receiver.letters.size() >= kMaxLetters) {
      if (receiver.health.dropped++ == 0)
        net::log("news for {} is being dropped", receiver.health.receiver);
      continue;
    }
    receiver.letters.push_back({++last_letter_, body});
    monitor_.store().stage("INSERT OR REPLACE INTO outbox VALUES (?, ?, ?)",
                           {last_letter_, key, body});
    if (!receiver.request && receiver.backoff == 0) {
      receiver.timer.after(0, [this, &to = receiver] { send(to); });
    }
  }
}

std::string Alerter::reminder() const {
  const double wall = net::wall_now();
  Json alerts = Json::array();
  alerts.push_back(own_alert("SondeHeartbeat", "Always firing, for as long as Sonde runs", wall,
                             kHeartbeatLife));
  if (const std::string error = monitor_.store().health().error; !error.empty()) {
    alerts.push_back(own_alert("SondeHistoryFailing", "Cannot write history: " + error, wall,
                               3 * kLongestPause));
  }
  for (const Incident& incident : monitor_.incidents()) {
    if (incident.state == State::kConfirmed && !incident.quiet)
      alerts.push_back(alert_of(incident, wall));
  }
  return net::dump_json(alerts);
}

void Alerter::send(Receiver& receiver) {
  const std::size_t count =
      std::min(receiver.letters.size(), receiver.wants == Wants::kAlerts ? kAlertsAtOnce : 1);
  net::HttpRequest request{.url = receiver.url, .max_body = 1U << 16U};
  if (receiver.wants == Wants::kHeartbeat) {
    request.json = net::dump_json(Json::object({{"heartbeat", json_time(net::wall_now())}}));
  } else if (receiver.wants == Wants::kNews) {
    if (count == 0) return;
    request.json = receiver.letters.front().body;
  } else if (count == 0) {
    request.json = reminder();
  } else {
    Json alerts = Json::array();
    for (std::size_t at = 0; at < count; ++at) {
      alerts.push_back(alert_of(read_incident(receiver.letters[at].body), net::wall_now()));
    }
    request.json = net::dump_json(alerts);
  }
  receiver.request = http_.send(
      std::move(request),
      [this, &receiver, count](const net::HttpReply& reply) { conclude(receiver, count, reply); });
}

void Alerter::conclude(Receiver& receiver, std::size_t letters, const net::HttpReply& reply) {
  receiver.request.reset();
  Health& health = receiver.health;
  const bool is_taken = reply.status / 100 == 2;
  // These say that the news itself is at fault. Sending it for ever would block all that follows.
  const bool is_refused = reply.status == 400 || reply.status == 413 || reply.status == 422;
  const std::string problem = is_taken ? "" : reply.problem();
  if (std::exchange(health.problem, problem) != problem) {
    net::log("alerts to {}: {}", health.receiver, is_taken ? "delivered again" : problem);
  }
  if (!is_taken) ++health.failures;
  if (is_refused) health.dropped += letters;

  const double pace = std::clamp(monitor_.shortest_round(), 1.0, kLongestPause);
  double pause = 0;
  if (is_taken || is_refused) {
    for (; letters > 0; --letters, receiver.letters.pop_front())
      forget(receiver.letters.front().id);
    receiver.backoff = 0;
    if (receiver.letters.empty())
      pause = receiver.wants == Wants::kHeartbeat ? kHeartbeatPause : pace;
  } else {
    pause = receiver.backoff = std::clamp(2 * receiver.backoff, 0.25, pace);
  }
  receiver.timer.after(pause, [this, &receiver] { send(receiver); });
}

std::vector<Alerter::Health> Alerter::health() const {
  std::vector<Health> all;
  for (const auto& [key, receiver] : receivers_)
    all.emplace_back(receiver.health).waiting = receiver.letters.size();
  return all;
}

}  // namespace sonde::monitor
