#include "monitor/export.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "monitor/config.hpp"
#include "monitor/history.hpp"

namespace sonde::monitor {
namespace {

/// The rounds of one mesh that were asked for.
class Selection {
 public:
  explicit Selection(const ExportOptions& options)
      : history_(std::filesystem::is_directory(options.place)
                     ? options.place
                     : read_config(options.place).data_dir),
        mesh_(options.mesh) {
    const std::vector<std::string> meshes = history_.meshes();
    if (mesh_.empty() && meshes.size() == 1) mesh_ = meshes[0];
    if (meshes.empty()) refuse("the history has no round yet");
    if (std::ranges::count(meshes, mesh_) == 0) {
      refuse("choose a mesh with --mesh; the history has {}",
             io::printable(fmt::format("{}", fmt::join(meshes, ", "))));
    }
    rounds_ = history_.rounds(mesh_, options.from, options.until);
  }

  const History& history() const { return history_; }
  const std::string& mesh() const { return mesh_; }

  void visit(bool with_cells, const std::function<void(const StoredRound&)>& visitor) const {
    if (rounds_.empty()) return;
    history_.read_rounds(
        mesh_, rounds_.front().number, rounds_.back().number, with_cells,
        [&](const StoredRound& stored) {
          if (std::ranges::binary_search(rounds_, stored.round.number, {}, &Round::number))
            visitor(stored);
        });
  }

  /// The start of the round that was running at a time, or that time if none was.
  double round_start_at(double time) const {
    const auto after = std::ranges::partition_point(
        rounds_, [&](const Round& round) { return round.start <= time; });
    if (after == rounds_.begin()) return time;
    const Round& round = *std::prev(after);
    return time < round.start + round.length ? round.start : time;
  }

 private:
  History history_;
  std::string mesh_;
  std::vector<Round> rounds_;
};

std::string time_cell(double time) { return io::format_time(std::round(time * 1e3) / 1e3); }

std::vector<std::string> name_cells(const std::vector<Endpoint>& endpoints) {
  std::vector<std::string> cells;
  cells.reserve(endpoints.size());
  for (const Endpoint& endpoint : endpoints) cells.push_back(io::csv_cell(endpoint.name));
  return cells;
}

/// Knows, with hindsight, whose failures were not their targets' fault.
class Excuses {
 public:
  explicit Excuses(const Selection& selection) {
    std::vector<Incident> incidents = selection.history().resolved_incidents(-1);
    std::ranges::move(selection.history().open_incidents(), std::back_inserter(incidents));
    for (const Incident& incident : incidents) {
      if (incident.mesh != selection.mesh() || incident.kind == Kind::kRegime) continue;
      for (const auto& [part, since] : incident.members) {
        if (part.kind != Kind::kSource && part.kind != Kind::kMesh) continue;
        spells_.push_back(
            {part.source, since, incident.state == State::kResolved ? incident.resolved_at : 1e18});
      }
    }
  }

  /// By source.
  std::vector<bool> during(const StoredRound& stored) const {
    std::set<std::string_view> names;
    for (const Spell& spell : spells_) {
      // A fault began some time before its first sign.
      if (spell.since < stored.round.start + 1.5 * stored.round.length &&
          stored.round.start < spell.until)
        names.insert(spell.source);
    }
    std::vector<bool> excused;
    excused.reserve(stored.endpoints.sources.size());
    for (const Endpoint& source : stored.endpoints.sources)
      excused.push_back(names.contains("") || names.contains(source.name));
    return excused;
  }

 private:
  struct Spell {
    std::string source;  // "" for all
    double since;
    double until;
  };
  std::vector<Spell> spells_;
};

/// The column that each of a round's pairs falls in; null where there is no pair.
using Column = double Availability::*;

std::vector<Column> columns_of(const StoredRound& stored, const std::vector<bool>& excused) {
  constexpr std::array<Column, 5> kByCell = {nullptr, &Availability::unknown,
                                             &Availability::inferred_up,
                                             &Availability::inferred_down, &Availability::excused};
  const std::size_t width = stored.endpoints.targets.size();
  std::vector<Column> columns(stored.cells.size());
  std::ranges::transform(stored.cells, columns.begin(),
                         [&](Cell cell) { return kByCell.at(static_cast<std::size_t>(cell)); });
  for (const Sample& sample : stored.samples) {
    Column& column = columns.at(sample.pair.source * width + sample.pair.target);
    if (sample.late || column == &Availability::excused) continue;
    column = sample.failed() ? &Availability::measured_down : &Availability::measured_up;
  }
  for (std::size_t source = 0; source < excused.size(); ++source) {
    if (!excused[source]) continue;
    for (Column& column : std::span(columns).subspan(source * width, width)) {
      if (column == &Availability::measured_down || column == &Availability::inferred_down)
        column = &Availability::excused;
    }
  }
  return columns;
}

/// Adds up rounds. Each stands for the time until the next began, and no longer than its length.
class Ledger {
 public:
  void add(const StoredRound& stored, const std::vector<bool>& excused) {
    settle(stored.round.start - last_.start);
    last_ = stored.round;
    const std::vector<Endpoint>& targets = stored.endpoints.targets;
    shares_.assign(targets.size(), {});
    const std::vector<Column> columns =
        stored.closed ? columns_of(stored, excused)
                      : std::vector<Column>(targets.size(), &Availability::unknown);
    for (std::size_t at = 0; at < columns.size(); ++at) {
      if (columns[at] != nullptr) ++(shares_[at % targets.size()].*columns[at]);
    }
    for (std::size_t at = 0; at < targets.size(); ++at) shares_[at].target = targets[at].name;
    is_closed_ = stored.closed;
  }

  std::vector<Availability> finish() {
    settle(is_closed_ ? last_.length : 0);
    std::vector<Availability> rows;
    rows.reserve(totals_.size());
    for (const auto& [name, row] : totals_) rows.push_back(row);
    return rows;
  }

 private:
  static constexpr std::array<Column, 6> kColumns = {
      &Availability::measured_up,   &Availability::measured_down, &Availability::inferred_up,
      &Availability::inferred_down, &Availability::unknown,       &Availability::excused};

  void settle(double elapsed) {
    if (elapsed < 0) elapsed = last_.length;  // the clock stepped back
    const double seconds = std::min(elapsed, last_.length);
    for (const Availability& share : shares_) {
      double pairs = 0;
      for (const Column column : kColumns) pairs += share.*column;
      if (pairs == 0) continue;
      Availability& total =
          totals_.try_emplace(share.target, Availability{share.target}).first->second;
      for (const Column column : kColumns) total.*column += seconds * (share.*column) / pairs;
      total.unknown += elapsed - seconds;
    }
  }

  Round last_;
  bool is_closed_ = false;
  std::vector<Availability> shares_;  // the last round's, as counts of pairs
  std::map<std::string, Availability> totals_;
};

}  // namespace

void export_trace(const ExportOptions& options, io::Output& out) {
  const Selection selection(options);
  out.write("time,source,target,status,value,reason\n");
  selection.visit(false, [&](const StoredRound& stored) {
    const std::vector<std::string> sources = name_cells(stored.endpoints.sources);
    const std::vector<std::string> targets = name_cells(stored.endpoints.targets);
    const std::string start = time_cell(stored.round.start);
    for (const Sample& sample : stored.samples) {
      out.write(sample.late ? time_cell(selection.round_start_at(stored.round.start + sample.at))
                            : start);
      out.print(",{},{},{},", sources[sample.pair.source], targets[sample.pair.target],
                sample.failed() ? "fail" : "ok");
      if (const float value = sample.result().value; !std::isnan(value)) out.print("{:.3g}", value);
      out.print(",{}\n", name_of(sample.reason).word);
    }
  });
}

std::vector<Availability> availability(const ExportOptions& options) {
  const Selection selection(options);
  const Excuses excuses(selection);
  Ledger ledger;
  selection.visit(true,
                  [&](const StoredRound& stored) { ledger.add(stored, excuses.during(stored)); });
  return ledger.finish();
}

void export_availability(const ExportOptions& options, io::Output& out) {
  const std::vector<Availability> rows = availability(options);
  out.write(
      "target,availability,measured_up,measured_down,inferred_up,inferred_down,unknown,excused\n");
  for (const Availability& row : rows) {
    const double up = row.measured_up + row.inferred_up;
    const double known = up + row.measured_down + row.inferred_down;
    out.print("{},{},{:.3f},{:.3f},{:.3f},{:.3f},{:.3f},{:.3f}\n", io::csv_cell(row.target),
              known > 0 ? fmt::format("{:.6f}", up / known) : "", row.measured_up,
              row.measured_down, row.inferred_up, row.inferred_down, row.unknown, row.excused);
  }
}

}  // namespace sonde::monitor
