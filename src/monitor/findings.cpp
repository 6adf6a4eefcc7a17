#include "monitor/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/text.hpp"
#include "io/times.hpp"

namespace sonde::monitor {
namespace {

constexpr std::size_t kGoodRounds = 2;
constexpr std::size_t kGoodRoundsIfFlapping = 6;
constexpr std::uint32_t kGoodRoundsForPair = 3;
constexpr double kPairSuspicion = 0.6;  // of the proof needed
constexpr double kProofIfInDoubt = 2;   // a pair waits that long for a wider fault to be proved
constexpr std::size_t kProbesPerSuspect = 3;

Part part_of(Side side, const std::string& name) {
  return side == kSources ? Part{Kind::kSource, name, ""} : Part{Kind::kTarget, "", name};
}

Pair pair_between(Side side, std::uint32_t endpoint, std::uint32_t peer) {
  return side == kSources ? Pair{endpoint, peer} : Pair{peer, endpoint};
}

std::string describe(const Record& record, Side side, const std::string& name) {
  // From its first bad round that is remembered.
  Tally lately = record.now;
  Tally sum = record.now;
  for (const Tally& tally : record.past) {
    sum = {sum.successes + tally.successes, sum.failures + tally.failures};
    if (tally.bad()) lately = sum;
  }
  const char* const verb = side == kTargets ? "failed" : "could not complete";
  const std::string_view reason = name_of(record.reason).phrase;
  if (record.run.failures > 0 && record.run.failures >= lately.failures) {
    return fmt::format(
        "{} {} its last {}; {}", name, verb,
        record.run.failures > 1 ? io::counted(record.run.failures, "probe") : "probe", reason);
  }
  if (lately.failures == 0) {
    return fmt::format("{} {}", name, sum.successes > 0 ? "is working again" : "awaits probes");
  }
  return fmt::format("{} {} {} of its last {}; {}", name, verb, lately.failures,
                     io::counted(lately.failures + lately.successes, "probe"), reason);
}

/// The failing pairs of each endpoint on one side, but for those of targets that have gathered
/// theirs.
std::map<std::string, std::vector<Finding>> pairs_by_endpoint(
    const std::vector<Finding>& found, Side side, const std::set<std::string>& gathered) {
  std::map<std::string, std::vector<Finding>> by_endpoint;
  for (const Finding& finding : found) {
    const Part& part = finding.part;
    if (part.kind != Kind::kPair || finding.in_maintenance || gathered.contains(part.target))
      continue;
    by_endpoint[side == kSources ? part.source : part.target].push_back(finding);
  }
  std::erase_if(by_endpoint,
                [](const auto& entry) { return entry.second.size() < kPairsThatMakeAnEndpoint; });
  return by_endpoint;
}

/// Adds a finding for each endpoint that many failing pairs share, so that they are one incident.
void gather_pairs(std::vector<Finding>& found) {
  std::set<std::string> gathered;
  for (const Side side : {kTargets, kSources}) {
    for (const auto& [name, pairs] : pairs_by_endpoint(found, side, gathered)) {
      gathered.insert(name);
      const Part part = part_of(side, name);
      const auto own = std::ranges::find(found, part, &Finding::part);
      if (own != found.end() && own->confirmed) continue;
      const std::size_t proven = std::ranges::count_if(pairs, &Finding::confirmed);
      if (own != found.end()) found.erase(own);
      found.emplace_back() = {
          .part = part,
          .confirmed = proven >= kPairsThatMakeAnEndpoint,
          .since = std::ranges::min(pairs, {}, &Finding::since).since,
          .stale = std::ranges::all_of(pairs, &Finding::stale),
          .by_pairs = true,
          .summary = fmt::format("{} keeps failing with {} of its {}", name, pairs.size(),
                                 side == kTargets ? "sources" : "targets")};
    }
  }
}

}  // namespace

void Findings::change_roster(const Roster& before, const Roster& after) {
  evidence_.change_roster(before, after);
  suspects_.clear();
  for (const auto& [part, since] : confirmed_) {
    if (const auto pair = after.pair(part.source, part.target); pair && part.kind == Kind::kPair) {
      evidence_.pairs().try_emplace(key_of(*pair), PairRecord{.since = since, .confirmed = true});
    }
  }
}

void Findings::settle(Finding& finding, bool proven) {
  if (proven && !finding.in_maintenance) confirmed_.try_emplace(finding.part, finding.since);
  if (const auto known = confirmed_.find(finding.part); known != confirmed_.end()) {
    finding.confirmed = true;
    finding.since = known->second;
  }
}

std::vector<Finding> Findings::judge(const Situation& mesh, std::span<const Sample> samples,
                                     bool ends_round) {
  evidence_.weigh(mesh.round, samples);
  Found found;
  const std::optional<Finding> whole = judge_mesh(mesh, ends_round);
  if (whole) found.push_back(*whole);
  if (ends_round) evidence_.end_round(whole.has_value());
  suspects_.clear();
  for (const Side side : {kTargets, kSources}) judge_endpoints(mesh, side, !whole, found);
  judge_pairs(mesh, found);
  gather_pairs(found);
  judge_silence(mesh, found);
  keep_strays(mesh, found);
  return found;
}

std::optional<Finding> Findings::judge_mesh(const Situation& mesh, bool ends_round) {
  Finding finding = outage_.judge(mesh, evidence_, ends_round);
  if (outage_.has_ended()) confirmed_.erase(finding.part);
  if (!outage_.is_suspected() && !confirmed_.contains(finding.part)) return std::nullopt;
  settle(finding, outage_.is_proven());
  return finding;
}

/// The peers whose probes could show whether an endpoint works.
std::vector<std::uint32_t> Findings::witnesses(const Situation& mesh, Side side,
                                               std::uint32_t endpoint) const {
  const std::span<const Record> peers = evidence_.records(side == kSources ? kTargets : kSources);
  std::vector<std::uint32_t> usable;
  for (std::uint32_t peer = 0; peer < peers.size(); ++peer) {
    const bool is_out = side == kSources ? peers[peer].suspected : !mesh.planned[peer];
    if (!is_out && !peers[peer].confirmed &&
        mesh.roster.pairs().contains(pair_between(side, endpoint, peer))) {
      usable.push_back(peer);
    }
  }
  return usable;
}

void Findings::judge_endpoints(const Situation& mesh, Side side, bool may_accuse, Found& found) {
  std::vector<bool> inferred(evidence_.records(side).size());
  for (const Fault& fault : mesh.faults) {
    const bool is_between = !fault.sources.empty() && !fault.targets.empty();
    if (fault.severity < 0.5 || is_between) continue;
    for (const std::uint32_t endpoint : side == kSources ? fault.sources : fault.targets) {
      inferred[endpoint] = side == kTargets || mesh.planned[endpoint];
    }
  }
  // A lone source cannot be told from the mesh.
  may_accuse = may_accuse && (side == kTargets || mesh.roster.source_count() > 1);
  for (std::uint32_t endpoint = 0; endpoint < inferred.size(); ++endpoint) {
    if (auto finding = judge_endpoint(mesh, side, endpoint, inferred[endpoint], may_accuse)) {
      found.push_back(std::move(*finding));
    }
  }
}

std::optional<Finding> Findings::judge_endpoint(const Situation& mesh, Side side,
                                                std::uint32_t endpoint, bool is_inferred,
                                                bool may_accuse) {
  const Record& record = evidence_.records(side)[endpoint];
  const std::string& name =
      side == kSources ? mesh.roster.source_name(endpoint) : mesh.roster.target_name(endpoint);
  Finding finding{.part = part_of(side, name),
                  .since = record.failing_since > 0 ? record.failing_since : mesh.now.wall,
                  .in_maintenance = mesh.resting[side][endpoint],
                  .stale = mesh.is_stale(record.last_round),
                  .flapping = record.relapses() >= 2};
  const std::size_t good_rounds = finding.flapping ? kGoodRoundsIfFlapping : kGoodRounds;
  if (record.failing_since == 0 && !record.now.bad() &&
      std::ranges::all_of(std::span(record.past).first(good_rounds), &Tally::good) &&
      confirmed_.erase(finding.part) > 0) {
    evidence_.acquit(side, endpoint);
  }

  bool is_seen = false;
  bool is_proven = false;
  // A neighbour that still gets through ends a run, but hides no bad round.
  const bool is_lately_bad =
      std::ranges::any_of(std::span(record.past).first(kGoodRounds), &Tally::plainly_bad);
  if (may_accuse && (record.run.failures > 0 || record.past[0].bad() || is_lately_bad)) {
    const std::size_t peers = witnesses(mesh, side, endpoint).size();
    const auto has_witnesses = [&](std::size_t count) {
      return record.run.witness_count >= std::clamp<std::size_t>(peers, 1, count);
    };
    if (peers > 0 || side == kTargets) {
      is_seen = has_witnesses(2) || is_lately_bad;
      is_proven = (has_witnesses(FailingRun::kMaxWitnesses) && evidence_.run_proof(record) >= 1) ||
                  evidence_.rounds_proof(record) >= 1;
    }
  }
  settle(finding, is_proven);
  evidence_.judge(side, endpoint, is_seen || finding.confirmed, finding.confirmed);

  const bool is_found = finding.confirmed || is_seen || (may_accuse && is_inferred);
  if (may_accuse && !finding.in_maintenance && (is_found || record.run.failures >= 2)) {
    suspects_.push_back({side, endpoint, finding.confirmed});
  }
  if (!is_found) return std::nullopt;
  finding.summary = describe(record, side, name);
  if (!finding.confirmed && !is_seen) finding.summary = name + " is inferred to be at fault";
  return finding;
}

void Findings::judge_pairs(const Situation& mesh, Found& found) {
  for (auto next = evidence_.pairs().begin(); next != evidence_.pairs().end();) {
    const auto entry = next++;
    PairRecord& record = entry->second;
    const double proof = evidence_.pair_proof(record);
    if (!record.confirmed && proof < kPairSuspicion) continue;
    const Pair pair = pair_of(entry->first);
    Finding finding{.part = {Kind::kPair, mesh.roster.source_name(pair.source),
                             mesh.roster.target_name(pair.target)},
                    .since = record.since,
                    .in_maintenance =
                        mesh.resting[kSources][pair.source] || mesh.resting[kTargets][pair.target],
                    .stale = mesh.is_stale(record.last_round + 1),
                    .flapping = record.relapses >= 2};
    if (record.successes >= kGoodRoundsForPair) {
      confirmed_.erase(finding.part);
      evidence_.pairs().erase(entry);
      continue;
    }
    settle(finding, proof >= (evidence_.has_doubtful_end(pair) ? kProofIfInDoubt : 1));
    record.confirmed = finding.confirmed;
    finding.summary = fmt::format("{} {}cannot reach {}, although both work with others; {}",
                                  finding.part.source, finding.flapping ? "often " : "",
                                  finding.part.target, name_of(record.reason).phrase);
    found.push_back(std::move(finding));
  }
}

void Findings::judge_silence(const Situation& mesh, Found& found) {
  for (std::uint32_t source = 0; source < mesh.presence.size(); ++source) {
    const Member& member = mesh.config.sources[source];
    const Presence& presence = mesh.presence[source];
    const double quiet = presence.quiet_for(member, mesh.now.steady);
    const bool is_absent = quiet > patience_for(member, mesh.round.length);
    Finding finding{.part = {Kind::kSilent, member.endpoint.name, ""},
                    .since = mesh.now.wall - quiet,
                    .in_maintenance = mesh.resting[kSources][source]};
    if (!is_absent && presence.observed_round() > 0) confirmed_.erase(finding.part);
    settle(finding, is_absent && quiet > mesh.config.silent_after);
    if (!is_absent && !finding.confirmed) continue;
    finding.summary =
        fmt::format("{} is silent, so nothing is known of its pairs{}{}", member.endpoint.name,
                    presence.error().empty() ? "" : "; ", presence.error());
    found.push_back(std::move(finding));
  }
}

/// Confirmed parts that are not in the roster were removed, unless a feed has yet to list them.
void Findings::keep_strays(const Situation& mesh, Found& found) {
  std::set<Part> present;
  for (const Finding& finding : found) present.insert(finding.part);
  for (const auto& [part, since] : std::map(confirmed_)) {
    if (present.contains(part)) continue;
    if (mesh.config.members_known) {
      confirmed_.erase(part);
    } else {
      found.push_back({.part = part,
                       .confirmed = true,
                       .since = since,
                       .stale = true,
                       .summary = "awaiting discovery"});
    }
  }
}

std::vector<Pair> Findings::wanted_probes(const Situation& mesh, std::size_t slot,
                                          std::size_t slots, Random& random) {
  std::vector<Pair> wanted;
  // The slot differs from round to round, so that loss at a fixed point of the round proves
  // nothing.
  const auto has_turn = [&](std::uint64_t key) {
    return Random(key, mesh.round.number).below(slots) == slot;
  };
  random.shuffle(suspects_);
  std::ranges::stable_sort(suspects_, {}, &Suspect::confirmed);
  for (const auto& [side, endpoint, confirmed] : suspects_) {
    if ((confirmed && !has_turn(endpoint)) || (side == kSources && !mesh.planned[endpoint]))
      continue;
    const std::vector<std::uint32_t> peers = witnesses(mesh, side, endpoint);
    for (std::size_t count = std::min(kProbesPerSuspect, peers.size()); count > 0; --count) {
      wanted.push_back(pair_between(side, endpoint, peers[random.below(peers.size())]));
    }
  }
  std::vector<std::pair<std::uint32_t, std::uint64_t>> pairs;
  for (const auto& [key, record] : evidence_.pairs()) {
    const Pair pair = pair_of(key);
    const bool is_explained = evidence_.records(kSources)[pair.source].confirmed ||
                              evidence_.records(kTargets)[pair.target].confirmed;
    const bool was_lone_loss = record.rounds == 1 && record.successes > 0 && !record.confirmed;
    if (has_turn(key) && mesh.planned[pair.source] && !is_explained && !was_lone_loss) {
      pairs.emplace_back(record.confirmed ? 1 : record.rounds, key);
    }
  }
  random.shuffle(pairs);
  std::ranges::stable_sort(pairs, std::greater(), [](const auto& entry) { return entry.first; });
  for (const auto& [rounds, key] : pairs) wanted.push_back(pair_of(key));
  return wanted;
}

}  // namespace sonde::monitor
