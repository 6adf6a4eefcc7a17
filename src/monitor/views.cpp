#include "monitor/views.hpp"

#include <algorithm>

#include "monitor/json_parts.hpp"

namespace sonde::monitor {
namespace {

constexpr std::array<std::string_view, 5> kCellNames = {"none", "unknown", "ok", "fail",
                                                        "maintenance"};
constexpr std::array<std::string_view, 4> kViaNames = {"local", "agent", "blackbox", "push"};
constexpr std::array<std::string_view, 5> kFaultNames = {"source", "target", "group", "mesh",
                                                         "pair"};
constexpr std::size_t kProbesShown = 10;
constexpr std::size_t kRoundsShown = 10'000;
constexpr std::size_t kCellsShown = 1'000'000;

std::string line(const Json& json) { return net::dump_json(json) + '\n'; }

Json incident_list(const std::vector<Incident>& incidents) {
  Json list = Json::array();
  for (const Incident& incident : incidents)
    list.push_back(net::parse_json(incident_json(incident)));
  return list;
}

Json audit_json(Mesh& mesh) {
  const Diagnosis* const diagnosis = mesh.estimator().diagnosis();
  const Audit audit = diagnosis ? diagnosis->audit() : Audit();
  return {{"probes", audit.probes},
          {"failures", audit.failures},
          {"wrong", audit.wrong},
          {"wrong_if_repeated", audit.wrong_if_repeated}};
}

Json mesh_json(Mesh& mesh, const Discovery& discovery, Moment now) {
  const Summary& summary = mesh.summary();
  Json silent = Json::array();
  for (std::uint32_t source = 0; source < mesh.roster().source_count(); ++source) {
    if (mesh.is_absent(source, now)) silent.push_back(mesh.roster().source_name(source));
  }
  Json last;
  if (summary.round.number > 0) {
    last = {{"number", summary.round.number},
            {"start", json_time(summary.round.start)},
            {"probes", summary.probes},
            {"verdicts", counts_json(summary.pairs)},
            {"oldest_pair_rounds", summary.oldest_pair ? Json(*summary.oldest_pair) : Json()},
            {"never_probed", summary.never_probed}};
  }
  return {{"name", mesh.config().name},
          {"round_seconds", mesh.config().round},
          {"sources", mesh.roster().source_count()},
          {"targets", mesh.roster().target_count()},
          {"pairs", mesh.plan().pairs},
          {"allowance", mesh.plan().allowance},
          {"revisit_rounds", mesh.plan().revisit_rounds},
          {"rounds", mesh.totals().rounds},
          {"late_rounds", mesh.totals().late_rounds},
          {"last_round", last},
          {"loss", rounded(mesh.evidence().loss())},
          {"audit", audit_json(mesh)},
          {"silent", silent},
          {"discovery_problems", discovery.problems(mesh.config().name)}};
}

std::vector<Incident> incidents_of(const Mesh& mesh, Pair pair) {
  const auto takes_in_pair = [&](const Part& part) {
    return (part.source.empty() || part.source == mesh.roster().source_name(pair.source)) &&
           (part.target.empty() || part.target == mesh.roster().target_name(pair.target));
  };
  std::vector<Incident> incidents = mesh.incidents();
  std::erase_if(incidents, [&](const Incident& incident) {
    return std::ranges::none_of(incident.members, takes_in_pair, &Incident::Member::part);
  });
  return incidents;
}

}  // namespace

std::string status_json(const Parts& parts, Moment now) {
  Json meshes = Json::array();
  for (Mesh* const mesh : parts.monitor.meshes())
    meshes.push_back(mesh_json(*mesh, parts.discovery, now));
  Json receivers = Json::array();
  for (const Alerter::Health& health : parts.alerter.health()) {
    receivers.push_back({{"receiver", health.receiver},
                         {"waiting", health.waiting},
                         {"dropped", health.dropped},
                         {"problem", text_or_null(health.problem)}});
  }
  std::vector<Incident> open = parts.monitor.incidents();
  std::erase_if(open, [](const Incident& incident) { return incident.state == State::kResolved; });
  const Store::Health store = parts.monitor.store().health();
  return line({{"time", json_time(now.wall)},
               {"meshes", meshes},
               {"incidents", incident_list(open)},
               {"receivers", receivers},
               {"history",
                {{"bytes", static_cast<std::uint64_t>(store.disk_bytes)},
                 {"lost_results", parts.monitor.lost_results()},
                 {"problem", text_or_null(store.error)}}}});
}

std::string incidents_json(const Monitor& monitor, const std::string& mesh,
                           const std::string& state) {
  std::vector<Incident> incidents = monitor.incidents();
  std::erase_if(incidents, [&](const Incident& incident) {
    return (!mesh.empty() && incident.mesh != mesh) ||
           (!state.empty() && name_of(incident.state) != state);
  });
  return line(Json::object({{"incidents", incident_list(incidents)}}));
}

std::string endpoints_json(const Mesh& mesh, Moment now) {
  const Endpoints& endpoints = mesh.roster().endpoints();
  Json sources = Json::array();
  for (std::uint32_t at = 0; at < endpoints.sources.size(); ++at) {
    sources.push_back(
        {{"name", endpoints.sources[at].name},
         {"labels", endpoints.sources[at].labels},
         {"via", kViaNames.at(static_cast<std::size_t>(mesh.config().sources[at].via))},
         {"silent", mesh.is_absent(at, now)},
         {"error", text_or_null(mesh.presence(at).error())},
         {"verdicts", counts_json(mesh.summary().sources[at])}});
  }
  Json targets = Json::array();
  for (std::uint32_t at = 0; at < endpoints.targets.size(); ++at) {
    targets.push_back({{"name", endpoints.targets[at].name},
                       {"labels", endpoints.targets[at].labels},
                       {"address", net::without_secrets(mesh.config().targets[at].address)},
                       {"last_failure", text_or_null(mesh.last_failure(at))},
                       {"verdicts", counts_json(mesh.summary().targets[at])}});
  }
  return line({{"mesh", mesh.config().name}, {"sources", sources}, {"targets", targets}});
}

std::string explanation_json(Mesh& mesh, Pair pair, Moment now) {
  std::vector<Cell> cells(mesh.roster().target_count());
  std::vector<float> beliefs(cells.size());
  mesh.read_row(pair.source, now, cells, beliefs);
  const Cell cell = cells[pair.target];
  Diagnosis* const diagnosis = mesh.estimator().diagnosis();
  const Explanation explanation = diagnosis ? diagnosis->explain(pair) : Explanation();
  Json causes = Json::array();
  for (const Fault& fault : explanation.causes) {
    if (cell == Cell::kUnknown) break;
    causes.push_back({{"kind", kFaultNames.at(static_cast<std::size_t>(fault.kind))},
                      {"subject", fault.subject},
                      {"probability", rounded(fault.probability)}});
  }
  return line(
      {{"mesh", mesh.config().name},
       {"source", mesh.roster().source_name(pair.source)},
       {"target", mesh.roster().target_name(pair.target)},
       {"verdict", kCellNames.at(static_cast<std::size_t>(cell))},
       {"measured", std::ranges::count(mesh.recent().back().samples, pair, &Sample::pair) > 0},
       {"probability", cell == Cell::kUnknown ? Json() : rounded(beliefs[pair.target])},
       {"age_rounds", explanation.age ? Json(*explanation.age) : Json()},
       {"source_silent", mesh.is_absent(pair.source, now)},
       {"source_error", text_or_null(mesh.presence(pair.source).error())},
       {"target_last_failure", text_or_null(mesh.last_failure(pair.target))},
       {"incidents", incident_list(incidents_of(mesh, pair))},
       {"causes", causes},
       {"probes", probes_json(mesh, kProbesShown, [&](Pair other) { return other == pair; })},
       {"source_probes",
        probes_json(mesh, kProbesShown,
                    [&](Pair other) { return other.source == pair.source && other != pair; })},
       {"target_probes", probes_json(mesh, kProbesShown, [&](Pair other) {
          return other.target == pair.target && other != pair;
        })}});
}

std::string outcome_json(const std::string& source, const probe::Report& report) {
  const probe::Outcome& outcome = report.outcome;
  return line({{"mesh", report.mesh},
               {"source", source},
               {"target", report.target},
               {"status", probe::status_word(outcome.reason)},
               {"reason", text_or_null(std::string(name_of(outcome.reason).word))},
               {"detail", text_or_null(outcome.detail)},
               {"latency", outcome.latency < 0 ? Json() : rounded(outcome.latency)}});
}

std::string rounds_json(const History& history, const std::string& mesh, double from,
                        double until) {
  const std::vector<Round> rounds = history.rounds(mesh, from, until);
  Json list = Json::array();
  for (const Round& round : std::span(rounds).last(std::min(rounds.size(), kRoundsShown))) {
    list.push_back(
        {{"number", round.number}, {"start", json_time(round.start)}, {"seconds", round.length}});
  }
  return line({{"mesh", mesh}, {"rounds", list}});
}

std::optional<std::string> verdicts_json(const History& history, const std::string& mesh,
                                         std::uint64_t round, std::size_t first_row) {
  std::optional<std::string> found;
  history.read_rounds(mesh, round, round, true, [&](const StoredRound& stored) {
    if (!stored.closed) return;
    const std::size_t width = stored.endpoints.targets.size();
    std::string letters(stored.cells.size(), ' ');
    std::ranges::transform(stored.cells, letters.begin(), [](Cell cell) {
      return std::string_view(" ?ofm").at(static_cast<std::size_t>(cell));
    });
    for (const Sample& sample : stored.samples) {
      char& letter = letters[sample.pair.source * width + sample.pair.target];
      if (!sample.late && letter != 'm') letter = sample.failed() ? 'F' : 'O';
    }
    Json targets = Json::array();
    for (const Endpoint& target : stored.endpoints.targets) targets.push_back(target.name);
    Json rows = Json::array();
    for (std::size_t row = first_row;
         row < stored.endpoints.sources.size() && rows.size() * width < kCellsShown; ++row) {
      rows.push_back({{"source", stored.endpoints.sources[row].name},
                      {"verdicts", letters.substr(row * width, width)}});
    }
    found = line({{"mesh", mesh},
                  {"round", round},
                  {"start", json_time(stored.round.start)},
                  {"sources", stored.endpoints.sources.size()},
                  {"targets", targets},
                  {"rows", rows}});
  });
  return found;
}

}  // namespace sonde::monitor
