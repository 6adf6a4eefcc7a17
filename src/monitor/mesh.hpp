#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "monitor/findings.hpp"
#include "monitor/incidents.hpp"
#include "monitor/regimes.hpp"
#include "monitor/schedule.hpp"
#include "probe/protocol.hpp"
#include "sonde/estimator.hpp"

namespace sonde::monitor {

/// Where a mesh keeps what should outlast it.
class Recorder {
 public:
  struct Memory {
    std::unique_ptr<Estimator> estimator;
    std::uint64_t last_round = 0;
    std::vector<Incident> open_incidents{};
    std::vector<Incident> resolved_incidents{};  ///< the latest
  };

  virtual ~Recorder() = default;

  virtual Memory recall(const EstimatorOptions& options) = 0;
  /// Visits the last `rounds` that are kept, in order.
  virtual void revisit(std::size_t rounds,
                       const std::function<void(const StoredRound&)>& visit) = 0;
  virtual void begin_round(const Round& round, const Endpoints& endpoints) = 0;
  virtual void add(const Sample& sample) = 0;
  /// `cells` is by source and then by target. The estimator is between rounds.
  virtual void end_round(std::vector<Cell> cells, Estimator& estimator) = 0;
  virtual void note(const Incidents::Change& change) = 0;
};

/// Counts since the server started.
struct Totals {
  std::size_t rounds = 0;
  std::size_t late_rounds = 0;
  std::size_t probes = 0;  ///< handed to sources
  std::size_t capped = 0;  ///< not run, to spare their target
  std::size_t ok = 0;
  std::size_t failed = 0;
  std::size_t unobserved = 0;
  std::size_t late_results = 0;
};

/// How many pairs are believed to be in each state.
struct Counts {
  std::array<std::size_t, 5> by_cell{};

  std::size_t operator[](Cell cell) const { return by_cell.at(static_cast<std::size_t>(cell)); }
  void add(Cell cell) { ++by_cell[static_cast<std::size_t>(cell)]; }
};

/// The mesh as its last complete round left it.
struct Summary {
  Round round;
  std::size_t probes = 0;
  double lateness = 0;  ///< seconds from when it should have closed until it had
  Counts pairs;
  std::vector<Counts> sources;
  std::vector<Counts> targets;
  std::optional<std::size_t> oldest_pair;  ///< in rounds, of those ever probed
  std::size_t never_probed = 0;
};

/// Runs one mesh's rounds. It has no clock and no socket: the caller says what time it is, fetches
/// the sources' work, and brings their results.
///
/// Sources that can be counted on are offered to the estimator, which plans for them. The others
/// (intermittent, just started, or back from silence) each have a share of the allowance held back,
/// which they get when they call.
class Mesh {
 public:
  static constexpr double kOldestResult = 7 * 86400;

  enum class Receipt { kPresent, kLate, kNoObservation, kIgnored };
  struct PastRound {
    Round round;
    std::vector<Sample> samples;
  };

  /// The first round starts at the first `advance`.
  Mesh(MeshConfig config, Recorder& recorder, Moment now, std::uint64_t seed = 0);

  /// Takes effect when the next round starts. Maintenance windows and rests begin at once, and
  /// members that will leave rest until they do.
  void configure(MeshConfig config);

  /// Does what is due, and returns the steady time at which more will be.
  double advance(Moment now);
  /// Says when the work of `advance` was over, which counts towards a round being late.
  void note_caught_up(Moment now);
  /// Ends the current round early, for good.
  void stop(Moment now);
  /// Stops, and closes the incidents as removed.
  void remove(Moment now);

  void note_contact(std::uint32_t source, Moment now) {
    presence_[source].note_contact(now.steady);
  }
  std::vector<probe::Task> take_work(std::uint32_t source, Moment now);
  Receipt report(std::uint32_t source, const probe::Report& report, Moment now);
  /// Adds a probe that a person asked for, at the cost of the next round. False if too many were.
  bool probe_now(Pair pair, Moment now);

  const MeshConfig& config() const { return config_; }
  const Roster& roster() const { return roster_; }
  const Plan& plan() const { return plan_; }
  const Round& round() const { return round_; }
  const Totals& totals() const { return totals_; }
  const Summary& summary() const { return summary_; }
  const Evidence& evidence() const { return findings_.evidence(); }
  std::vector<Incident> incidents() const;
  const Presence& presence(std::uint32_t source) const { return presence_[source]; }
  bool is_absent(std::uint32_t source, Moment now) const;
  /// What the last failed probe of a target said.
  const std::string& last_failure(std::uint32_t target) const {
    return targets_[target].last_failure;
  }
  /// The latest rounds' results, the current one last.
  const std::deque<PastRound>& recent() const { return recent_; }

  /// The estimator, told all that has been reported.
  Estimator& estimator();
  /// What is believed now of a source's pairs. Both spans are as long as there are targets.
  void read_row(std::uint32_t source, Moment now, std::span<Cell> cells, std::span<float> beliefs);

 private:
  struct Target {
    std::uint64_t observed_round = 0;
    std::string last_failure;
  };

  void apply(MeshConfig config, Moment now);
  void begin_round(double start, Moment now);
  std::size_t hold_back(std::size_t allowance, Moment now);
  void run_slot(Moment now);
  void end_round(Moment now);
  std::vector<Cell> summarise(Moment now);
  void judge(Moment now, bool ends_round);
  Situation situation(Moment now, std::span<const Fault> faults = {}) const;
  void schedule_share(std::uint32_t source, Moment now);
  std::vector<Pair> share_of(std::uint32_t source, std::size_t count);
  void mark_maintenance(double wall);
  double end() const { return start_ + round_.length; }

  Recorder& recorder_;
  Random random_;
  MeshConfig config_;
  std::optional<MeshConfig> next_config_;
  Roster roster_;
  Plan plan_;
  std::vector<std::shared_ptr<const probe::Spec>> specs_;  // by source
  std::unique_ptr<Estimator> estimator_;
  Findings findings_;
  Incidents incidents_;
  Regimes regimes_;

  std::vector<Presence> presence_;
  std::vector<std::uint32_t> cursors_;  // where each source's next share starts
  std::vector<Target> targets_;
  std::array<std::vector<bool>, 2> resting_;
  std::deque<PastRound> recent_;
  Totals totals_;
  Summary summary_;

  // The current round.
  Round round_;
  bool in_round_ = false;
  double start_ = 0;                  // steady
  std::optional<double> closed_due_;  // if the round before has just closed on time
  std::size_t slot_ = 0;
  std::vector<bool> planned_;
  std::vector<std::size_t> shares_;  // of the sources that are not planned for, until they call
  std::size_t held_back_ = 0;
  std::size_t for_confirming_ = 0;
  std::size_t borrowed_ = 0;  // from the next round
  std::size_t probes_ = 0;
  std::vector<Pair> backlog_;
  Schedule schedule_;
  std::size_t told_ = 0;                             // samples
  std::unordered_map<std::uint64_t, float> latest_;  // when each pair was last measured
};

}  // namespace sonde::monitor
