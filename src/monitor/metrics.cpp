#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "monitor/views.hpp"
#include "net/json.hpp"

namespace sonde::monitor {
namespace {

/// A label in Prometheus's text format. One byte that is not UTF-8 would fail the whole scrape.
std::string label(std::string_view name, std::string_view value) {
  const bool is_ascii = std::ranges::all_of(value, [](unsigned char byte) { return byte < 0x80; });
  const std::string text =
      is_ascii ? std::string(value) : net::parse_json(net::dump_json(value)).get<std::string>();
  return fmt::format("{}=\"{}\"", name,
                     absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}));
}

/// Gathers samples by metric. A name that ends in _total is a counter, and any other a gauge.
class Page {
 public:
  void add(std::string_view name, std::string_view help, const std::string& labels, double value) {
    std::string& text = metrics_[name];
    if (text.empty()) {
      text = fmt::format("# HELP sonde_{0} {1}\n# TYPE sonde_{0} {2}\n", name, help,
                         name.ends_with("_total") ? "counter" : "gauge");
    }
    text += labels.empty() ? fmt::format("sonde_{} {}\n", name, value)
                           : fmt::format("sonde_{}{{{}}} {}\n", name, labels, value);
  }

  std::string text() const {
    std::string all;
    for (const auto& [name, text] : metrics_) all += text;
    return all;
  }

 private:
  std::map<std::string_view, std::string> metrics_;
};

/// Adds a mesh's samples, each with the mesh's label and perhaps one more.
class MeshPage {
 public:
  MeshPage(Page& page, const Mesh& mesh) : page_(page), mesh_(label("mesh", mesh.config().name)) {}

  void add(std::string_view name, std::string_view help, double value,
           const std::string& more = "") {
    page_.add(name, help, more.empty() ? mesh_ : fmt::format("{},{}", mesh_, more), value);
  }

  /// With nothing known there is no sample, so that unknown never reads as well.
  void add_failing(std::string_view name, const Counts& counts, const std::string& more) {
    const std::size_t known = counts[Cell::kOk] + counts[Cell::kFailed];
    if (known == 0) return;
    add(name, "Share of the endpoint's known pairs that are believed to fail.",
        static_cast<double>(counts[Cell::kFailed]) / static_cast<double>(known), more);
  }

 private:
  Page& page_;
  std::string mesh_;
};

void add_rounds(MeshPage& page, const Mesh& mesh) {
  const Totals& totals = mesh.totals();
  const Summary& summary = mesh.summary();
  page.add("rounds_total", "Rounds closed.", totals.rounds);
  page.add("late_rounds_total", "Rounds closed over a tenth of their length late.",
           totals.late_rounds);
  page.add("round_lateness_seconds", "How late the last round closed.", summary.lateness);
  page.add("allowance", "Probes allowed in a round.", mesh.plan().allowance);
  page.add("revisit_seconds", "Longest time between two probes of a pair.",
           static_cast<double>(mesh.plan().revisit_rounds) * mesh.config().round);
  page.add("probes_total", "Probes handed to sources.", totals.probes);
  page.add("capped_probes_total", "Probes left out to spare their target.", totals.capped);
  for (const auto& [status, count] : {std::pair("ok", totals.ok),
                                      {"fail", totals.failed},
                                      {"none", totals.unobserved},
                                      {"late", totals.late_results}}) {
    page.add("results_total", "Results received.", count, label("status", status));
  }
  for (const auto& [verdict, cell] : {std::pair("ok", Cell::kOk),
                                      {"fail", Cell::kFailed},
                                      {"unknown", Cell::kUnknown},
                                      {"maintenance", Cell::kMaintenance}}) {
    page.add("pairs", "Pairs by their verdict in the last round.", summary.pairs[cell],
             label("verdict", verdict));
  }
  page.add("loss_ratio", "Share of probes that fail for no lasting cause.", mesh.evidence().loss());
}

void add_audit(MeshPage& page, Mesh& mesh) {
  const Diagnosis* const diagnosis = mesh.estimator().diagnosis();
  const Audit audit = diagnosis ? diagnosis->audit() : Audit();
  page.add("audit_probes_total", "Random probes whose result was forecast.", audit.probes);
  page.add("audit_failures_total", "Audit probes that failed.", audit.failures);
  page.add("audit_wrong_total", "Audit probes whose forecast was wrong.", audit.wrong);
  if (audit.probes == 0) return;
  page.add("audit_accuracy_ratio", "Share of the audit's forecasts that were right.",
           1 - static_cast<double>(audit.wrong) / static_cast<double>(audit.probes));
}

void add_endpoints(MeshPage& page, const Mesh& mesh, Moment now) {
  for (std::uint32_t at = 0; at < mesh.roster().source_count(); ++at) {
    const std::string source = label("source", mesh.roster().source_name(at));
    page.add("source_silent", "Whether the source is silent.", mesh.is_absent(at, now), source);
    page.add_failing("source_failing_ratio", mesh.summary().sources[at], source);
  }
  for (std::uint32_t at = 0; at < mesh.roster().target_count(); ++at) {
    page.add_failing("target_failing_ratio", mesh.summary().targets[at],
                     label("target", mesh.roster().target_name(at)));
  }
}

void add_incidents(MeshPage& page, const Mesh& mesh) {
  const std::vector<Incident> incidents = mesh.incidents();
  for (const std::string_view kind : kKindNames) {
    for (const State state : {State::kSuspected, State::kConfirmed}) {
      const auto count = std::ranges::count_if(incidents, [&](const Incident& incident) {
        return name_of(incident.kind) == kind && incident.state == state;
      });
      page.add("incidents", "Open incidents.", count,
               fmt::format("{},{}", label("kind", kind), label("state", name_of(state))));
    }
  }
}

}  // namespace

std::string metrics_text(const Parts& parts, Moment now) {
  Page page;
  for (Mesh* const mesh : parts.monitor.meshes()) {
    MeshPage mesh_page(page, *mesh);
    add_rounds(mesh_page, *mesh);
    add_audit(mesh_page, *mesh);
    add_endpoints(mesh_page, *mesh, now);
    add_incidents(mesh_page, *mesh);
    mesh_page.add("discovery_problems", "Feeds of members that are failing.",
                  parts.discovery.problems(mesh->config().name).size());
  }
  Alerter::Health alerts;
  for (const Alerter::Health& health : parts.alerter.health()) {
    alerts.waiting += health.waiting;
    alerts.failures += health.failures;
    alerts.dropped += health.dropped;
  }
  page.add("alerts_waiting", "News of incidents that a receiver has yet to take.", "",
           alerts.waiting);
  page.add("alert_failures_total", "Failed attempts to reach a receiver.", "", alerts.failures);
  page.add("alerts_dropped_total", "News that a receiver refused, or that did not fit.", "",
           alerts.dropped);
  const TokenReviews::Counts& reviews = parts.reviews.counts();
  for (const auto& [result, count] : {std::pair("accepted", reviews.accepted),
                                      {"refused", reviews.refused},
                                      {"failed", reviews.failed}}) {
    page.add("token_reviews_total", "Agents' tokens put to Kubernetes.", label("result", result),
             count);
  }
  const Store::Health store = parts.monitor.store().health();
  page.add("history_bytes", "Size of the data directory.", "", store.disk_bytes);
  page.add("history_failing", "Whether history cannot be written.", "", !store.error.empty());
  page.add("history_lost_results_total", "Results that were not kept.", "",
           parts.monitor.lost_results());
  page.add("clock_steps_total", "Jumps of the wall clock.", "", parts.monitor.clock_steps());
  return page.text();
}

}  // namespace sonde::monitor
