// The course of a round. mesh_sources.cpp has the dealings with sources.

#include "monitor/mesh.hpp"

#include <algorithm>
#include <cmath>

namespace sonde::monitor {
namespace {

/// A round that closes this much of its length after it should is late.
constexpr double kLateShare = 0.1;
constexpr float kSuspicion = 0.9;
constexpr std::size_t kRecentRounds = 50;
constexpr std::size_t kRecentSamples = 200'000;

/// Members that are about to leave or rest are not accused in what is left of the round.
void rest_early(std::vector<Member>& members, const std::vector<Member>& next) {
  std::unordered_map<std::string_view, const Member*> by_name;
  for (const Member& member : next) by_name.emplace(member.endpoint.name, &member);
  for (Member& member : members) {
    const auto later = by_name.find(member.endpoint.name);
    member.resting = member.resting || later == by_name.end() || later->second->resting;
  }
}

}  // namespace

Mesh::Mesh(MeshConfig config, Recorder& recorder, Moment now, std::uint64_t seed)
    : recorder_(recorder), random_(seed), incidents_(config.name) {
  Recorder::Memory memory =
      recorder.recall({.seed = seed, .batches = Plan(config, Roster()).most_batches});
  estimator_ = std::move(memory.estimator);
  round_.number = memory.last_round;
  for (const Incident& incident : memory.open_incidents) {
    if (incident.kind == Kind::kRegime) continue;
    incidents_.restore(incident);
    for (const Incident::Member& member : incident.members) findings_.restore(member);
  }
  apply(std::move(config), now);
  regimes_.restore(std::move(memory.open_incidents), std::move(memory.resolved_incidents));
  recorder.revisit(Regimes::rounds_to_relearn(config_, plan_), [&](const StoredRound& stored) {
    mark_maintenance(stored.round.start);
    regimes_.relearn(situation(now), stored);
  });
}

std::vector<Incident> Mesh::incidents() const {
  std::vector<Incident> all = incidents_.open();
  all.insert(all.end(), regimes_.open().begin(), regimes_.open().end());
  return all;
}

void Mesh::configure(MeshConfig config) {
  Roster::check_size(config);
  config_.maintenance = config.maintenance;
  rest_early(config_.sources, config.sources);
  rest_early(config_.targets, config.targets);
  next_config_ = std::move(config);
}

void Mesh::apply(MeshConfig config, Moment now) {
  Roster roster(config);
  const Endpoints& before = roster_.endpoints();
  const Endpoints& after = roster.endpoints();
  presence_ = carried_over(presence_, before.sources, after.sources, Presence(now.steady));
  cursors_ = carried_over(cursors_, before.sources, after.sources);
  targets_ = carried_over(targets_, before.targets, after.targets);
  summary_.sources = carried_over(summary_.sources, before.sources, after.sources);
  summary_.targets = carried_over(summary_.targets, before.targets, after.targets);
  for (const Side side : {kSources, kTargets}) {
    const std::vector<Member>& members = side == kSources ? config_.sources : config_.targets;
    for (std::uint32_t at = 0; at < members.size(); ++at) {
      if (members[at].resting) findings_.excuse(side, at);
    }
  }
  findings_.change_roster(roster_, roster);
  regimes_.change_endpoints(before, after, config.regimes);
  if (before != after) recent_.clear();
  estimator_->set_endpoints(after);
  roster_ = std::move(roster);
  config_ = std::move(config);
  plan_ = Plan(config_, roster_);

  specs_.assign(config_.sources.size(), std::make_shared<probe::Spec>(config_.probe));
  for (std::size_t at = 0; at < specs_.size(); ++at) {
    const Member& source = config_.sources[at];
    if (source.via != Via::kBlackbox) continue;
    specs_[at] = std::make_shared<probe::Spec>(probe::Spec{.kind = "blackbox",
                                                           .timeout = config_.probe.timeout,
                                                           .max_latency = config_.probe.max_latency,
                                                           .exporter = source.address,
                                                           .module = source.module});
  }
}

double Mesh::advance(Moment now) {
  if (!in_round_) {
    begin_round(now.steady, now);
  } else if (now.steady >= end() || (plan_.pairs == 0 && next_config_)) {
    const double due = std::min(end(), now.steady);
    summary_.lateness = now.steady - due;
    const bool is_late = summary_.lateness > kLateShare * round_.length;
    if (is_late) ++totals_.late_rounds;
    if (!is_late) closed_due_ = due;
    if (summary_.lateness > round_.length) {
      for (Presence& presence : presence_) presence.excuse(now.steady);
    }
    end_round(now);
    begin_round(is_late ? now.steady : due, now);
  }
  const auto next_slot = [&] { return start_ + plan_.slot * static_cast<double>(slot_); };
  // Wall times follow the clock if it steps.
  round_.start = now.wall - (now.steady - start_);
  if (slot_ < plan_.batches && now.steady >= next_slot()) run_slot(now);
  return slot_ < plan_.batches ? next_slot() : end();
}

void Mesh::note_caught_up(Moment now) {
  if (!closed_due_) return;
  summary_.lateness = now.steady - *std::exchange(closed_due_, std::nullopt);
  if (summary_.lateness > kLateShare * summary_.round.length) ++totals_.late_rounds;
}

void Mesh::begin_round(double start, Moment now) {
  if (next_config_) apply(*std::exchange(next_config_, std::nullopt), now);
  round_ = {round_.number + 1, now.wall - (now.steady - start), config_.round};
  in_round_ = true;
  start_ = start;
  slot_ = probes_ = told_ = 0;
  latest_.clear();
  schedule_.reset(roster_.source_count());
  mark_maintenance(now.wall);
  std::size_t kept = 0;
  for (const PastRound& past : recent_) kept += past.samples.size();
  for (; recent_.size() > kRecentRounds || (recent_.size() > 1 && kept > kRecentSamples);
       recent_.pop_front()) {
    kept -= recent_.front().samples.size();
  }
  recent_.push_back({round_, {}});
  recorder_.begin_round(round_, roster_.endpoints());

  std::size_t allowance = plan_.allowance - std::min(plan_.allowance, std::exchange(borrowed_, 0));
  allowance -= hold_back(allowance, now);
  PairSet offer;
  for (std::uint32_t source = 0; source < roster_.source_count(); ++source) {
    if (!planned_[source]) continue;
    for (const PairSet::Run& run : roster_.pairs().row(source))
      offer.add({source, run.first}, run.count);
  }
  estimator_->begin_round(std::move(offer), allowance);
  std::vector<Pair> always = roster_.always();
  std::erase_if(always, [&](Pair pair) { return !planned_[pair.source]; });
  backlog_ = estimator_->reserve(always);
  for_confirming_ = (allowance - backlog_.size()) / 2;
}

void Mesh::run_slot(Moment now) {
  if (slot_ > 0) judge(now, false);
  const std::size_t slots_left = plan_.batches - slot_;
  std::vector<Pair> wanted = findings_.wanted_probes(situation(now), slot_, plan_.batches, random_);
  wanted.resize(std::min(wanted.size(), (for_confirming_ + slots_left - 1) / slots_left));
  std::vector<Pair> batch = estimator().reserve(wanted);
  for_confirming_ -= batch.size();

  // The estimator may have more batches than there are slots, or fewer.
  for (bool more = true; more;) {
    const std::vector<Pair> asked = estimator_->ask();
    more = !asked.empty() && estimator_->batches_left() >= slots_left;
    backlog_.insert(backlog_.end(), asked.begin(), asked.end());
  }
  const std::size_t turns = slots_left - std::min(estimator_->batches_left(), slots_left - 1);
  random_.shuffle(backlog_);
  for (std::size_t count = (backlog_.size() + turns - 1) / turns; count > 0; --count) {
    batch.push_back(backlog_.back());
    backlog_.pop_back();
  }
  // A mesh that is probed whole keeps its order, so that each pair is probed at even intervals.
  const std::uint64_t shuffle = plan_.probes_everything() ? 0 : random_.bits();
  for (const Pair& pair : schedule_.spread(batch, plan_, now.steady, shuffle))
    backlog_.push_back(pair);
  ++slot_;
}

void Mesh::end_round(Moment now) {
  judge(now, true);
  for (const Incidents::Change& change :
       regimes_.update(situation(now), recent_.back().samples, incidents_.open())) {
    recorder_.note(change);
  }
  estimator().end_round();
  in_round_ = false;
  ++totals_.rounds;
  totals_.capped += backlog_.size();
  recorder_.end_round(summarise(now), *estimator_);
}

void Mesh::stop(Moment now) {
  if (!in_round_) return;
  estimator().end_round();
  in_round_ = false;
  recorder_.end_round(summarise(now), *estimator_);
}

void Mesh::remove(Moment now) {
  stop(now);
  for (const Incidents::Change& change : incidents_.remove_all(now.wall)) recorder_.note(change);
  for (const Incidents::Change& change : regimes_.remove_all(now.wall)) recorder_.note(change);
}

Estimator& Mesh::estimator() {
  const std::vector<Sample>& samples = recent_.back().samples;
  std::vector<Result> results;
  for (; told_ < samples.size(); ++told_) results.push_back(samples[told_].result());
  if (!results.empty()) estimator_->tell(results);
  return *estimator_;
}

Situation Mesh::situation(Moment now, std::span<const Fault> faults) const {
  return {config_, roster_, round_, now, presence_, planned_, resting_, faults};
}

void Mesh::judge(Moment now, bool ends_round) {
  mark_maintenance(now.wall);
  Diagnosis* const diagnosis = estimator().diagnosis();
  const std::vector<Fault> faults =
      diagnosis ? diagnosis->faults(kSuspicion) : std::vector<Fault>();
  std::vector<Sample>& samples = recent_.back().samples;
  std::ranges::stable_sort(samples, {}, &Sample::at);
  const std::vector<Finding> found = findings_.judge(situation(now, faults), samples, ends_round);
  for (const Incidents::Change& change : incidents_.update(found, roster_, round_, now.wall)) {
    recorder_.note(change);
  }
}

void Mesh::mark_maintenance(double wall) {
  const Endpoints& endpoints = roster_.endpoints();
  for (const Side side : {kSources, kTargets}) {
    const std::vector<Endpoint>& members = side == kSources ? endpoints.sources : endpoints.targets;
    resting_[side].clear();
    for (const Member& member : side == kSources ? config_.sources : config_.targets)
      resting_[side].push_back(member.resting);
    for (const Maintenance& window : config_.maintenance) {
      if (wall < window.from || wall >= window.until) continue;
      for (std::size_t at = 0; at < members.size(); ++at) {
        if (window.endpoints.picks(members[at])) resting_[side][at] = true;
      }
    }
  }
}

void Mesh::read_row(std::uint32_t source, Moment now, std::span<Cell> cells,
                    std::span<float> beliefs) {
  estimator().read_row({source, 0}, beliefs);
  std::ranges::fill(cells, Cell::kNoPair);
  // A belief is shown only while both ends are being observed, at the pace that the budget allows.
  const std::uint64_t patience =
      2 +
      3 * std::max(presence_.size(), targets_.size()) / std::max<std::size_t>(plan_.allowance, 1) +
      static_cast<std::uint64_t>(config_.sources[source].absence / round_.length);
  const auto is_fresh = [&](std::uint64_t observed) {
    return observed > 0 && round_.number - observed <= patience;
  };
  const bool row_is_known = !is_absent(source, now) && is_fresh(presence_[source].observed_round());
  for (const PairSet::Run& run : roster_.pairs().row(source)) {
    for (std::uint32_t target = run.first; target < run.end(); ++target) {
      if (resting_[kSources][source] || resting_[kTargets][target]) {
        cells[target] = Cell::kMaintenance;
      } else if (!row_is_known || !is_fresh(targets_[target].observed_round) ||
                 std::isnan(beliefs[target])) {
        cells[target] = Cell::kUnknown;
      } else {
        cells[target] = beliefs[target] > 0.5F ? Cell::kFailed : Cell::kOk;
      }
    }
  }
}

std::vector<Cell> Mesh::summarise(Moment now) {
  const std::size_t width = roster_.target_count();
  summary_ = {round_,
              probes_,
              summary_.lateness,
              {},
              std::vector<Counts>(roster_.source_count()),
              std::vector<Counts>(width),
              std::nullopt};
  std::vector<Cell> cells(roster_.source_count() * width);
  std::vector<float> beliefs(width);
  std::vector<std::uint16_t> ages(width, Diagnosis::kNever);
  Diagnosis* const diagnosis = estimator_->diagnosis();
  for (std::uint32_t source = 0; source < roster_.source_count() && width > 0; ++source) {
    const std::span<Cell> row = std::span(cells).subspan(source * width, width);
    read_row(source, now, row, beliefs);
    if (diagnosis != nullptr) diagnosis->read_ages({source, 0}, ages);
    for (std::size_t target = 0; target < width; ++target) {
      summary_.pairs.add(row[target]);
      summary_.sources[source].add(row[target]);
      summary_.targets[target].add(row[target]);
      if (row[target] == Cell::kNoPair) continue;
      if (ages[target] == Diagnosis::kNever) {
        ++summary_.never_probed;
      } else if (ages[target] > summary_.oldest_pair) {
        summary_.oldest_pair = ages[target];
      }
    }
  }
  return cells;
}

}  // namespace sonde::monitor
