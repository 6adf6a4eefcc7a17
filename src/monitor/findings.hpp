#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "monitor/evidence.hpp"
#include "monitor/incident.hpp"
#include "monitor/outage.hpp"

namespace sonde::monitor {

/// Decides which parts of a mesh are suspected and which confirmed. The estimator can raise a
/// suspicion, but only evidence confirms one, and only successes clear what was confirmed.
class Findings {
 public:
  /// Takes up a confirmed finding from before a restart.
  void restore(const Incident::Member& member) { confirmed_[member.part] = member.since; }
  void change_roster(const Roster& before, const Roster& after);
  void excuse(Side side, std::uint32_t endpoint) { evidence_.excuse(side, endpoint); }

  /// Judges by the round's samples so far, in order of time. With `ends_round`, they are all of it.
  std::vector<Finding> judge(const Situation& mesh, std::span<const Sample> samples,
                             bool ends_round);

  /// Probes that would confirm or clear what the last `judge` found, most useful first. Each of a
  /// round's `slots` gets a part.
  std::vector<Pair> wanted_probes(const Situation& mesh, std::size_t slot, std::size_t slots,
                                  Random& random);

  const Evidence& evidence() const { return evidence_; }

 private:
  using Found = std::vector<Finding>;
  struct Suspect {
    Side side;
    std::uint32_t endpoint;
    bool confirmed;
  };

  std::optional<Finding> judge_mesh(const Situation& mesh, bool ends_round);
  void judge_endpoints(const Situation& mesh, Side side, bool may_accuse, Found& found);
  std::optional<Finding> judge_endpoint(const Situation& mesh, Side side, std::uint32_t endpoint,
                                        bool is_inferred, bool may_accuse);
  void judge_pairs(const Situation& mesh, Found& found);
  void judge_silence(const Situation& mesh, Found& found);
  void keep_strays(const Situation& mesh, Found& found);
  /// Gives the finding its lasting state, confirming it if `proven`.
  void settle(Finding& finding, bool proven);
  std::vector<std::uint32_t> witnesses(const Situation& mesh, Side side,
                                       std::uint32_t endpoint) const;

  Evidence evidence_;
  std::map<Part, double> confirmed_;  // with its first sign
  std::vector<Suspect> suspects_;
  Outage outage_;
};

}  // namespace sonde::monitor
