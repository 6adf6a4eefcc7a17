#include "monitor/page.hpp"

#include <algorithm>

#include "io/text.hpp"
#include "monitor/json_parts.hpp"
#include "net/log.hpp"
#include "sonde/error.hpp"
#include "web/assets.hpp"

namespace sonde::monitor {
namespace {

constexpr std::size_t kMostWaiting = 64;
constexpr std::size_t kOpenShown = 200;
constexpr std::size_t kResolvedShown = 20;
constexpr std::size_t kNamesShown = 20;
constexpr std::size_t kProbesShown = 100;

/// Cuts a list short, and notes how long it was.
void shorten(Json& object, const std::string& key, std::size_t most) {
  object[key + "_count"] = object[key].size();
  if (object[key].size() > most) object[key].get_ref<Json::array_t&>().resize(most);
}

/// The confirmed before the suspected, and then the widest first.
auto urgency(const Incident& incident) {
  return std::tuple(incident.suppressed, incident.quiet, incident.state != State::kConfirmed,
                    incident.kind != Kind::kMesh, incident.kind != Kind::kGroup,
                    incident.kind == Kind::kPair, -incident.since);
}

/// The last round's verdicts on the source or the target at fault; null for other incidents.
Json verdicts_of(const Monitor& monitor, const Incident& incident) {
  const Mesh* const mesh = monitor.find(incident.mesh);
  if (mesh == nullptr || incident.state == State::kResolved) return {};
  if (const auto at = mesh->roster().source(incident.subject);
      at && incident.kind == Kind::kSource) {
    return counts_json(mesh->summary().sources.at(*at));
  }
  if (const auto at = mesh->roster().target(incident.subject);
      at && incident.kind == Kind::kTarget) {
    return counts_json(mesh->summary().targets.at(*at));
  }
  return {};
}

Json incident_list(const Monitor& monitor, std::span<const Incident> incidents, std::size_t most) {
  Json list = Json::array();
  for (const Incident& incident : incidents.first(std::min(most, incidents.size()))) {
    Json& json = list.emplace_back(net::parse_json(incident_json(incident)));
    shorten(json, "members", kNamesShown);
    json["verdicts"] = verdicts_of(monitor, incident);
  }
  return list;
}

}  // namespace

Page::Page(net::Loop& loop, Parts parts)
    : loop_(loop), parts_(parts), views_(parts.monitor.store().data_dir()) {}

net::Response Page::document(bool needs_token) {
  return {200, web::document(web::kPageScript, net::dump_json({{"needs_token", needs_token}})),
          "text/html; charset=utf-8"};
}

net::Response Page::overview(Moment now) const {
  Json json = Json::parse(status_json(parts_, now));
  for (Json& mesh : json["meshes"]) shorten(mesh, "silent", kNamesShown);
  std::vector<Incident> all = parts_.monitor.incidents();
  const auto resolved = std::ranges::stable_partition(
      all, [](const Incident& incident) { return incident.state != State::kResolved; });
  const std::span open(all.begin(), resolved.begin());
  std::ranges::stable_sort(open, {}, urgency);
  std::ranges::stable_sort(resolved, std::greater(), &Incident::resolved_at);
  json["incidents"] = incident_list(parts_.monitor, open, kOpenShown);
  json["incidents_count"] = open.size();
  json["confirmed_count"] = std::ranges::count(open, State::kConfirmed, &Incident::state);
  json["quiet_count"] = std::ranges::count(open, true, &Incident::quiet);
  json["resolved"] = incident_list(parts_.monitor, resolved, kResolvedShown);
  return {200, net::dump_json(json)};
}

net::Response Page::endpoint(const Mesh& mesh, const net::Request& request, Moment now) {
  const bool is_source = !request.parameter("source").empty();
  const std::string name = request.parameter(is_source ? "source" : "target");
  const Endpoints& endpoints = mesh.roster().endpoints();
  const std::vector<Endpoint>& side = is_source ? endpoints.sources : endpoints.targets;
  const auto found = std::ranges::find(side, name, &Endpoint::name);
  if (found == side.end()) return net::error_response(404, "the mesh has no " + io::quoted(name));

  const auto at = static_cast<std::uint32_t>(found - side.begin());
  const Counts& counts = (is_source ? mesh.summary().sources : mesh.summary().targets).at(at);
  const auto is_its = [&](Pair pair) { return (is_source ? pair.source : pair.target) == at; };
  return {200, net::dump_json(
                   {{"labels", found->labels},
                    {"silent", is_source && mesh.is_absent(at, now)},
                    {"problem", is_source ? mesh.presence(at).error() : mesh.last_failure(at)},
                    {"verdicts", counts_json(counts)},
                    {"probes", probes_json(mesh, kProbesShown, is_its)}})};
}

void Page::map(const Mesh& mesh, const net::Request& request, const net::Reply& reply) {
  const std::scoped_lock lock(mutex_);
  if (jobs_.size() >= kMostWaiting) {
    reply(net::error_response(503, "too many maps are being drawn"));
    return;
  }
  const std::string& name = mesh.config().name;
  jobs_.push_back({request, name, parts_.monitor.last_closed(name), reply});
  if (!worker_.joinable())
    worker_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
  has_job_.notify_one();
}

void Page::work(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    if (!has_job_.wait(lock, stop, [this] { return !jobs_.empty(); })) return;
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    loop_.post([reply = job.reply, response = answer(job)] { reply(response); });
  }
}

net::Response Page::answer(const Job& job) {
  try {
    return views_.window(job.request, job.mesh, job.latest);
  } catch (const InputError& error) {
    return net::error_response(400, error.what());
  } catch (const std::exception& error) {
    net::log("cannot draw the map of {}: {}", job.mesh, error.what());
    return net::error_response(500, "internal error; see the server's log");
  }
}

}  // namespace sonde::monitor
