#include "monitor/evidence.hpp"

#include <algorithm>
#include <cmath>

namespace sonde::monitor {
namespace {

/// The chance per round, for each kind of proof, of confirming something in a healthy mesh.
constexpr double kFalseAlarms = 1e-4;
/// What is measured of loss and bursts halves in about 140 rounds.
constexpr double kMemory = 0.995;

// Before anything is measured: as if 100 probes had lost 0.5%, and 100 endpoints had had few
// bursts.
constexpr double kPriorCount = 100;
constexpr double kPriorLoss = 0.005;
constexpr double kPriorBurstRate = 2e-4;
constexpr double kLeastLoss = 0.002;
constexpr double kMostLoss = 0.5;

/// However common bursts are, this many bad rounds in a row are proof.
constexpr double kMostRounds = 6;
/// The log of the ways in which a few bad rounds can lie among those remembered.
constexpr double kScatterCost = 4;
/// What a lone success takes from the proof against a pair. It pays for the many more ways in which
/// chance can line up failures that have gaps.
constexpr double kGapCost = 3;

constexpr std::uint32_t end_of(Pair pair, Side side) {
  return side == kSources ? pair.source : pair.target;
}
constexpr Side other(Side side) { return side == kSources ? kTargets : kSources; }

/// Whether the pair has worked since it failed, and is kept only to see if it alternates.
bool is_in_gap(const PairRecord& record) { return record.successes > 0 && !record.confirmed; }

}  // namespace

int Record::relapses() const {
  int count = 0;
  for (std::size_t age = 0; age + 1 < past.size(); ++age) {
    if (past[age].bad() && past[age + 1].good()) ++count;
  }
  return count;
}

void Evidence::change_roster(const Roster& before, const Roster& after) {
  const Endpoints& from = before.endpoints();
  const Endpoints& to = after.endpoints();
  settled_ = {carried_over(settled_[kSources], from.sources, to.sources),
              carried_over(settled_[kTargets], from.targets, to.targets)};
  records_ = settled_;
  for (const auto& [key, record] : std::exchange(pairs_, {})) {
    const Pair old = pair_of(key);
    if (const auto pair =
            after.pair(before.source_name(old.source), before.target_name(old.target))) {
      pairs_[key_of(*pair)] = record;
    }
  }
}

void Evidence::note_conduct(std::span<const Sample> samples) {
  for (const Side side : {kSources, kTargets}) {
    conduct_[side].assign(settled_[side].size(), {});
    for (const Sample& sample : samples) {
      Conduct& conduct = conduct_[side][end_of(sample.pair, side)];
      const std::uint32_t peer = end_of(sample.pair, other(side));
      if (!sample.failed()) {
        conduct.succeeded = true;
      } else if (conduct.failing_peers == 0) {
        conduct = {conduct.succeeded, 1, peer};
      } else if (peer != conduct.failing_peer) {
        conduct.failing_peers = 2;
      }
    }
    for (const auto& [key, record] : pairs_) {
      if (!record.confirmed && !is_in_gap(record))
        ++conduct_[side][end_of(pair_of(key), side)].watched_pairs;
    }
  }
}

bool Evidence::fails_with_most(Side side, std::uint32_t endpoint) const {
  const std::size_t count = conduct_[side][endpoint].watched_pairs;
  return count >= kPairsThatMakeAnEndpoint && 2 * count > settled_[other(side)].size();
}

bool Evidence::has_doubtful_end(Pair pair) const {
  return std::ranges::any_of(std::array{kSources, kTargets}, [&](Side side) {
    const Record& record = records_[side][end_of(pair, side)];
    const auto is_poor = [](const Tally& tally) { return tally.failures >= 2 && !tally.good(); };
    const std::size_t watched = conduct_[side][end_of(pair, side)].watched_pairs;
    return is_poor(record.now) || is_poor(record.past[0]) ||
           (watched > 2 && 4 * watched > settled_[other(side)].size());
  });
}

bool Evidence::ends_work(Pair pair) const {
  return std::ranges::all_of(std::array{kSources, kTargets}, [&](Side side) {
    const Conduct& conduct = conduct_[side][end_of(pair, side)];
    const Record& record = settled_[side][end_of(pair, side)];
    if (record.confirmed || fails_with_most(side, end_of(pair, side))) return false;
    return conduct.succeeded || (conduct.credible() && record.failing_since == 0);
  });
}

void Evidence::weigh(const Round& round, std::span<const Sample> samples) {
  round_ = round;
  records_ = settled_;
  round_tally_ = {};
  new_bursts_ = 0;
  pair_news_.clear();
  note_conduct(samples);
  for (const Sample& sample : samples) {
    const double when =
        static_cast<double>(round.number) + std::clamp(sample.at / round.length, 0.0, 0.999);
    const auto known = pairs_.find(key_of(sample.pair));
    const bool is_watched = known != pairs_.end();
    const bool is_pairs_own = sample.failed() && ends_work(sample.pair);
    if (is_pairs_own || (is_watched && !sample.failed())) pair_news_[key_of(sample.pair)] = sample;
    ++(sample.failed() ? round_tally_.failures : round_tally_.successes);
    for (const Side side : {kSources, kTargets}) {
      Record& record = records_[side][end_of(sample.pair, side)];
      record.last_round = round.number;
      if (sample.failed()) {
        note_failure(side, sample, when, is_watched && is_pairs_own && !is_in_gap(known->second));
      } else {
        note_success(record, when);
      }
    }
  }
}

void Evidence::note_success(Record& record, double when) {
  ++record.now.successes;
  record.failing_since = 0;
  if (record.run.failures >= 2 && when - record.run.start >= 0.5 && !record.confirmed) {
    ++record.bursts;
    ++new_bursts_;
  }
  if (record.run.failures > 0) record.run = {};
}

void Evidence::note_failure(Side side, const Sample& sample, double when, bool is_pairs_own) {
  Record& record = records_[side][end_of(sample.pair, side)];
  if (record.failing_since == 0) record.failing_since = round_.start + sample.at;
  const std::uint32_t peer = end_of(sample.pair, other(side));
  const Record& witness = settled_[other(side)][peer];
  // Where a source and a target each have only the other, the target is the likelier.
  const bool explained = witness.confirmed || (side == kSources && witness.suspected);
  if (explained || !conduct_[other(side)][peer].credible()) return;

  record.reason = sample.reason;
  // A pair that is known to fail is probed more than others, and would tilt the tally.
  if (!is_pairs_own) ++record.now.failures;
  FailingRun& run = record.run;
  if (run.failures++ == 0) run.start = when;
  // Where bursts happen, one may straddle two rounds.
  const double gap = bursts_ - settled_[side][end_of(sample.pair, side)].bursts > 1 ? 1 : 0.5;
  const bool is_new_spell = std::floor(when) > run.spell_start && when - run.spell_start >= gap;
  if (run.spell_count == 0 || (is_new_spell && run.spell_count < FailingRun::kMaxSpells)) {
    ++run.spell_count;
    run.spell_start = when;
  }
  ++run.spells.at(run.spell_count - 1);
  if (run.witness_count < FailingRun::kMaxWitnesses &&
      std::ranges::count(std::span(run.witnesses).first(run.witness_count), peer) == 0) {
    run.witnesses.at(run.witness_count++) = peer;
  }
}

void Evidence::end_round(bool mesh_is_down) {
  for (double* const sum : {&probes_, &losses_, &endpoint_rounds_, &bursts_}) *sum *= kMemory;
  bursts_ += new_bursts_;
  if (!mesh_is_down) end_round_for_pairs();
  for (std::vector<Record>& side : records_) {
    for (Record& record : side) {
      if (mesh_is_down) {
        record.now = {};
        record.run = {};
      }
      end_round_for(record);
    }
  }
  settled_ = records_;
}

void Evidence::end_round_for(Record& record) {
  record.bursts *= kMemory;
  const Tally tally = std::exchange(record.now, {});
  if (tally.successes + tally.failures == 0) return;
  ++endpoint_rounds_;
  if (record.past[0].plainly_bad() && !tally.bad() && !record.confirmed) {
    ++record.bursts;
    ++bursts_;
  }
  std::ranges::rotate(record.past, record.past.end() - 1);
  record.past[0] = tally;
}

void Evidence::end_round_for_pairs() {
  const auto losses = static_cast<double>(std::ranges::count_if(pair_news_, [&](const auto& news) {
    return news.second.failed() && !pairs_.contains(news.first);
  }));
  const double probes = round_tally_.successes + losses;
  probes_ += probes;
  losses_ += losses;
  probes_per_round_ = std::max(probes, kMemory * probes_per_round_);
  // A failure in a round that lost many probes says less.
  const double round_loss = (losses + kPriorCount * loss()) / (probes + kPriorCount);
  const double proof = -std::log(std::clamp(round_loss, loss(), kMostLoss));

  for (const auto& [key, sample] : pair_news_) {
    PairRecord& record = pairs_[key];
    // An end that alternates makes its pairs do so too.
    const bool ends_got_through = conduct_[kSources][sample.pair.source].succeeded &&
                                  conduct_[kTargets][sample.pair.target].succeeded;
    if (sample.failed() && is_in_gap(record) && !ends_got_through) record = {};
    record.last_round = round_.number;
    if (sample.failed()) {
      if (record.rounds++ == 0 && !record.confirmed) record.since = round_.start + sample.at;
      record.proof += proof;
      record.reason = sample.reason;
      if (std::exchange(record.successes, 0) > 0) ++record.relapses;
    } else {
      record.proof -= kGapCost;
      const bool is_cleared = ++record.successes > 1 || record.proof <= 0;
      if (is_cleared && !record.confirmed) pairs_.erase(key);
    }
  }
}

void Evidence::judge(Side side, std::uint32_t endpoint, bool suspected, bool confirmed) {
  for (Record* const record : {&settled_[side][endpoint], &records_[side][endpoint]}) {
    record->suspected = suspected;
    record->confirmed = confirmed;
  }
}

void Evidence::acquit(Side side, std::uint32_t endpoint) {
  settled_[side][endpoint].past = records_[side][endpoint].past = {};
}

void Evidence::excuse(Side side, std::uint32_t endpoint) {
  if (!settled_[side][endpoint].confirmed) settled_[side][endpoint] = records_[side][endpoint] = {};
}

double Evidence::loss() const {
  return std::clamp((losses_ + kPriorCount * kPriorLoss) / (probes_ + kPriorCount), kLeastLoss,
                    kMostLoss);
}

double Evidence::burst_rate(double own_bursts) const {
  return (std::max(bursts_ - own_bursts, 0.0) + kPriorCount * kPriorBurstRate) /
         (endpoint_rounds_ + kPriorCount);
}

double Evidence::needed() const {
  const std::size_t endpoints = settled_[kSources].size() + settled_[kTargets].size();
  return std::log(static_cast<double>(endpoints) / kFalseAlarms);
}

double Evidence::spell_proof(std::uint32_t failures, const Record& record) const {
  // An endpoint's own bursts are left out, or flapping would be its own excuse.
  const double most = std::max(-std::log(burst_rate(record.bursts)), needed() / kMostRounds);
  return std::min(-std::log(loss()) * failures, most);
}

double Evidence::run_proof(const Record& record) const {
  if (record.run.spell_count < 2) return 0;
  double proof = 0;
  for (const std::uint32_t failures : record.run.spells) proof += spell_proof(failures, record);
  return proof / needed();
}

double Evidence::rounds_proof(const Record& record) const {
  if (!record.past[0].bad() || std::ranges::count_if(record.past, &Tally::bad) < 3) return 0;
  double proof = 0;
  for (const Tally& tally : record.past) {
    if (tally.bad()) proof += spell_proof(tally.failures - tally.successes, record);
  }
  return proof / (needed() + kScatterCost);
}

double Evidence::pair_proof(const PairRecord& record) const {
  return record.rounds < 2 ? 0 : record.proof / std::log(probes_per_round_ / kFalseAlarms);
}

}  // namespace sonde::monitor
