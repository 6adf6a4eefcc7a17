#include "monitor/monitor.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "net/log.hpp"

namespace sonde::monitor {
namespace {

constexpr std::size_t kResolvedKept = 200;
constexpr double kLongestSleep = 60;
constexpr double kNewsFlushSeconds = 0.5;
constexpr double kLastFlushSeconds = 10;

Receipts::Sender sender_of(const probe::Call& call) {
  return Receipts::sender(fmt::format("{}\n{}", call.source, call.session));
}

std::optional<std::uint32_t> agent_in(const Mesh& mesh, const std::string& name) {
  const auto source = mesh.roster().source(name);
  return source && mesh.config().sources[*source].via == Via::kAgent ? source : std::nullopt;
}

}  // namespace

Monitor::Monitor(const std::string& data_dir, Retention retention)
    : store_(data_dir, retention), history_(data_dir), receipts_(store_, history_) {
  std::ranges::move(history_.resolved_incidents(kResolvedKept), std::back_inserter(resolved_));
}

void Monitor::set_mesh(MeshConfig config, Moment now) {
  if (Mesh* const mesh = find(config.name)) {
    mesh->configure(std::move(config));
    return;
  }
  const std::string name = config.name;
  auto journal = std::make_unique<Journal>(
      name, store_, history_, [this](const Incidents::Change& change) { record(change); });
  auto mesh = std::make_unique<Mesh>(std::move(config), *journal, now,
                                     static_cast<std::uint64_t>(now.wall));
  mesh->advance(now);
  meshes_[name] = {std::move(journal), std::move(mesh)};
}

void Monitor::keep_only(const std::vector<MeshConfig>& meshes, Moment now) {
  const auto is_gone = [&](const std::string& name) {
    return std::ranges::count(meshes, name, &MeshConfig::name) == 0;
  };
  for (const Incident& incident : history_.open_incidents()) {
    if (!is_gone(incident.mesh) || find(incident.mesh) != nullptr) continue;
    record(Incidents::resolve(incident, "removed", now.wall));
  }
  for (const auto& [name, running] : meshes_) {
    if (is_gone(name)) running.mesh->remove(now);
  }
  std::erase_if(meshes_, [&](const auto& entry) { return is_gone(entry.first); });
  has_news_ = true;  // a mesh that comes back must find its rounds in the history
  commit();
}

void Monitor::record(const Incidents::Change& change) {
  const Incident& incident = change.incident;
  store_.stage("INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?)",
               {incident.id, incident.mesh, incident.resolved_at, incident_json(incident)});
  if (!change.is_news) return;
  has_news_ = true;
  const bool is_over = incident.state == State::kResolved;
  net::log("{}: {} {} is {}: {}", incident.mesh, name_of(incident.kind), incident.subject,
           name_of(incident.state), is_over ? incident.resolution : incident.summary);
  if (is_over) resolved_.push_front(incident);
  if (resolved_.size() > kResolvedKept) resolved_.pop_back();
  if (on_news && !incident.quiet) on_news(incident);
}

void Monitor::watch_clock(Moment now) {
  const double before = std::exchange(clock_offset_, now.wall - now.steady);
  if (before == 0 || std::abs(clock_offset_ - before) < 2) return;
  ++clock_steps_;
  net::log("the clock stepped by {:+.0f}s; rounds keep their pace", clock_offset_ - before);
}

double Monitor::advance(Moment now) {
  watch_clock(now);
  double due = now.steady + kLongestSleep;
  for (const auto& [name, running] : meshes_) due = std::min(due, running.mesh->advance(now));
  commit();
  return due;
}

void Monitor::commit() {
  for (const auto& [name, running] : meshes_) running.journal->stage_samples();
  // Nobody hears of an incident before it is on disk, so it keeps its id through a crash.
  store_.flush(std::exchange(has_news_, false) ? kNewsFlushSeconds : 0);
}

void Monitor::stop(Moment now) {
  for (const auto& [name, running] : meshes_) {
    running.journal->want_checkpoint();
    running.mesh->stop(now);
  }
  store_.flush(kLastFlushSeconds);
}

Mesh::Receipt Monitor::deliver(const std::string& source, const probe::Report& report, Moment now) {
  const auto running = meshes_.find(report.mesh);
  if (running == meshes_.end()) return Mesh::Receipt::kIgnored;
  Mesh* const mesh = running->second.mesh.get();
  const auto from = mesh->roster().source(source);
  if (!from) return Mesh::Receipt::kIgnored;
  const Mesh::Receipt receipt = mesh->report(*from, report, now);
  if (on_report &&
      (receipt == Mesh::Receipt::kPresent || receipt == Mesh::Receipt::kNoObservation)) {
    on_report(source, report);
  }
  return receipt;
}

bool Monitor::has_agent(const std::string& source) const {
  return std::ranges::any_of(
      meshes_, [&](const auto& entry) { return agent_in(*entry.second.mesh, source).has_value(); });
}

void Monitor::take(const probe::Call& call, Moment now) {
  for (const auto& [name, running] : meshes_) {
    if (const auto source = agent_in(*running.mesh, call.source))
      running.mesh->note_contact(*source, now);
  }
  const Receipts::Sender sender = sender_of(call);
  const std::uint64_t received = receipts_.received(sender);
  const std::uint64_t end = call.first + call.reports.size();
  // After a crash here, the agent is told to go back for what it still holds.
  const bool leaves_gap = call.first > received + 1 && call.first > call.oldest;
  if (leaves_gap || call.reports.empty() || end <= received + 1) return;
  for (std::uint64_t number = std::max(call.first, received + 1); number < end; ++number) {
    deliver(call.source, call.reports[number - call.first], now);
  }
  receipts_.advance(sender, end - 1);
}

probe::Answer Monitor::answer(const probe::Call& call, Moment now) {
  const Receipts::Sender sender = sender_of(call);
  probe::Answer answer{receipts_.received(sender), receipts_.stored(sender), 4};
  for (const auto& [name, running] : meshes_) {
    const auto source = agent_in(*running.mesh, call.source);
    if (!source) continue;
    answer.interval = std::min(answer.interval, running.mesh->config().round / 10);
    if (call.wants_work)
      std::ranges::move(running.mesh->take_work(*source, now), std::back_inserter(answer.tasks));
  }
  return answer;
}

Monitor::Intake Monitor::take(const probe::Posting& posting, Moment now) {
  for (const probe::Report& report : posting.reports) {
    const Mesh* const mesh = find(report.mesh);
    if (mesh == nullptr) refuse("there is no mesh {}", io::quoted(report.mesh));
    if (!mesh->roster().pair(posting.source, report.target)) {
      refuse("{} has no pair from {} to {}", io::quoted(report.mesh), io::quoted(posting.source),
             io::quoted(report.target));
    }
    if (report.age > Mesh::kOldestResult) refuse("a result may be a week old at most");
  }
  Intake intake;
  for (std::size_t at = 0; at < posting.reports.size(); ++at) {
    const probe::Report& report = posting.reports[at];
    Mesh& mesh = *find(report.mesh);
    const std::uint32_t source = *mesh.roster().source(posting.source);
    if (mesh.config().sources[source].via == Via::kPush) mesh.note_contact(source, now);
    const auto sender =
        Receipts::sender(fmt::format("{}\n{}\n{}", posting.source, report.mesh, posting.ids[at]));
    if (receipts_.received(sender) > 0) {
      ++intake.repeated;
      continue;
    }
    ++(deliver(posting.source, report, now) == Mesh::Receipt::kLate ? intake.late
                                                                    : intake.accepted);
    receipts_.advance(sender, 1);
  }
  return intake;
}

std::vector<Mesh*> Monitor::meshes() const {
  std::vector<Mesh*> all;
  all.reserve(meshes_.size());
  for (const auto& [name, running] : meshes_) all.push_back(running.mesh.get());
  return all;
}

Mesh* Monitor::find(const std::string& mesh) const {
  const auto found = meshes_.find(mesh);
  return found == meshes_.end() ? nullptr : found->second.mesh.get();
}

std::vector<Incident> Monitor::incidents() const {
  std::vector<Incident> all;
  for (const auto& [name, running] : meshes_)
    std::ranges::move(running.mesh->incidents(), std::back_inserter(all));
  std::ranges::stable_sort(all, std::greater(), &Incident::state);
  all.insert(all.end(), resolved_.begin(), resolved_.end());
  return all;
}

double Monitor::shortest_round() const {
  double shortest = kLongestSleep;
  for (const auto& [name, running] : meshes_)
    shortest = std::min(shortest, running.mesh->config().round);
  return shortest;
}

std::size_t Monitor::lost_results() const {
  std::size_t lost = 0;
  for (const auto& [name, running] : meshes_) lost += running.journal->lost();
  return lost;
}

}  // namespace sonde::monitor
