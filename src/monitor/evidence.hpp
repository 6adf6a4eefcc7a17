#pragma once

// The proof that real probes give, with no inference in it. docs/incidents.md has the reasoning.
//
// A failure counts against one end of a pair only if the other end is a credible witness: it got
// through somewhere in that round, or failed nowhere else. So a dead source accuses no target.
//
// Proof is measured in nats: minus the log of the chance that a healthy mesh, with the loss and the
// bursts measured on this one, would have shown as much. A single round can give only as much as a
// burst is unlikely, so no burst is proof by itself, however many probes it spoils.

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "monitor/roster.hpp"
#include "monitor/round.hpp"

namespace sonde::monitor {

enum Side : std::uint8_t { kSources, kTargets };

/// Fewer failing pairs of one endpoint are each an incident.
constexpr std::size_t kPairsThatMakeAnEndpoint = 5;

/// One endpoint's results in one round.
struct Tally {
  std::uint32_t successes = 0;
  std::uint32_t failures = 0;  ///< that count against it

  bool bad() const { return failures > successes; }
  bool plainly_bad() const { return bad() && failures >= 2; }
  bool good() const { return successes > 3 * failures; }
};

/// Failures that count against an endpoint, with no success among them.
struct FailingRun {
  static constexpr std::size_t kMaxSpells = 8;
  static constexpr std::size_t kMaxWitnesses = 4;

  std::uint32_t failures = 0;
  /// The failures in each spell. Spells are in different rounds, and well apart.
  std::array<std::uint32_t, kMaxSpells> spells{};
  std::uint8_t spell_count = 0;
  std::array<std::uint32_t, kMaxWitnesses> witnesses{};  ///< distinct
  std::uint8_t witness_count = 0;
  double start = 0;  ///< these two are in rounds
  double spell_start = 0;
};

/// What real probes have shown of one endpoint.
struct Record {
  static constexpr std::size_t kRounds = 12;

  FailingRun run;
  Tally now;
  std::array<Tally, kRounds> past{};  ///< the last rounds that had results, latest first
  std::uint64_t last_round = 0;       ///< that had a result
  double failing_since = 0;           ///< wall time; 0 if its last result was a success
  Reason reason = Reason::kNone;      ///< of its last failure
  double bursts = 0;
  bool confirmed = false;  ///< as being at fault, which bars it as a witness
  bool suspected = false;

  /// How often it has gone from well to bad, lately.
  int relapses() const;
};

/// A pair that fails although both its ends work.
struct PairRecord {
  std::uint32_t rounds = 0;     ///< of failure; until it is confirmed, never two successes apart
  std::uint32_t successes = 0;  ///< rounds since
  std::uint32_t relapses = 0;   ///< failures that followed a success
  double proof = 0;
  double since = 0;
  std::uint64_t last_round = 0;
  Reason reason = Reason::kFailed;
  bool confirmed = false;
};

class Evidence {
 public:
  /// Carries records over by name.
  void change_roster(const Roster& before, const Roster& after);

  /// Takes the round's samples so far, in order of time, in place of those given before.
  void weigh(const Round& round, std::span<const Sample> samples);
  /// Makes the last weighing final. Failures in a round that the whole mesh failed count for
  /// nothing.
  void end_round(bool mesh_is_down);

  std::span<const Record> records(Side side) const { return records_[side]; }
  void judge(Side side, std::uint32_t endpoint, bool suspected, bool confirmed);
  /// Forgets the failures of an endpoint that has recovered.
  void acquit(Side side, std::uint32_t endpoint);
  /// Between rounds, forgets what failed while an endpoint was down on purpose, unless it had been
  /// confirmed before.
  void excuse(Side side, std::uint32_t endpoint);
  std::unordered_map<std::uint64_t, PairRecord>& pairs() { return pairs_; }

  /// The proof against an endpoint, as a share of what is needed: from its unbroken run of
  /// failures, and from its bad rounds, which shows partial failure and flapping.
  double run_proof(const Record& record) const;
  double rounds_proof(const Record& record) const;
  double pair_proof(const PairRecord& record) const;
  /// Whether either end is failing with enough others that the pair may be part of a wider fault.
  bool has_doubtful_end(Pair pair) const;

  /// The share of probes that fail for no cause that lasts.
  double loss() const;
  /// The share of endpoints that fail for about a round, and then recover.
  double burst_rate(double own_bursts = 0) const;
  /// All of this round's results.
  Tally round_tally() const { return round_tally_; }

 private:
  /// What an endpoint's results in this round say of it as a witness.
  struct Conduct {
    bool succeeded = false;
    std::uint8_t failing_peers = 0;  // 0, 1 or more
    std::uint32_t failing_peer = 0;
    std::uint32_t watched_pairs = 0;  // that failed their last probe, and are not yet confirmed

    bool credible() const { return succeeded || failing_peers < 2; }
  };

  void note_conduct(std::span<const Sample> samples);
  /// Then the fault is the endpoint's own, though a few neighbours may still get through.
  bool fails_with_most(Side side, std::uint32_t endpoint) const;
  bool ends_work(Pair pair) const;
  void note_success(Record& record, double when);
  void note_failure(Side side, const Sample& sample, double when, bool is_pairs_own);
  void end_round_for_pairs();
  void end_round_for(Record& record);
  double spell_proof(std::uint32_t failures, const Record& record) const;
  double needed() const;

  Round round_;
  std::array<std::vector<Record>, 2> settled_;  // as the last round left them
  std::array<std::vector<Record>, 2> records_;
  std::array<std::vector<Conduct>, 2> conduct_;
  std::unordered_map<std::uint64_t, PairRecord> pairs_;
  std::unordered_map<std::uint64_t, Sample> pair_news_;  // this round's, for `pairs_`
  Tally round_tally_;
  double new_bursts_ = 0;

  // Sums that fade.
  double probes_ = 0;
  double losses_ = 0;
  double endpoint_rounds_ = 0;
  double bursts_ = 0;
  double probes_per_round_ = 1;
};

}  // namespace sonde::monitor
