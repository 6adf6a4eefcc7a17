#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "mesh/causes/blame.hpp"
#include "mesh/causes/blend.hpp"
#include "mesh/causes/grouping.hpp"
#include "mesh/causes/kind_priors.hpp"
#include "mesh/causes/levels.hpp"
#include "mesh/causes/rows.hpp"
#include "mesh/causes/signal.hpp"
#include "mesh/causes/vigil.hpp"
#include "mesh/ledger.hpp"

namespace sonde::mesh::causes {

/// Ties the parts together. Every result is first forecast, which trains the blend and scores the
/// audit, and only then shown to the parts. docs/causes.md describes them.
class Model {
 public:
  /// All four belong to the caller, and are read as they change.
  Model(const Endpoints& endpoints, const PairSet& layout, const Ledger& ledger, Random& random);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  void move(const Move& move);
  void begin_round(std::size_t round, const PairSet& offer, std::size_t allowance);
  /// Says which of this round's probes were drawn uniformly, in order.
  void set_audited(std::vector<Pair> pairs) { audited_ = std::move(pairs); }
  /// Digests the ledger's new results, if any, and returns all that forecasts are made from.
  const Scene& scene();
  void end_round();

  const Blame& blame() const { return blame_; }
  const PairMemory& memory() const { return memory_; }
  const Audit& audit() const { return audit_; }
  bool has_heard_of(Pair pair) const {
    return heard_sources_[pair.source] != 0 && heard_targets_[pair.target] != 0;
  }
  /// The pair in the other direction, if the two hosts have one.
  std::optional<Pair> reverse(Pair pair) const;
  /// Whether one direction of a pair tells nearly all about the other.
  bool is_symmetric() const { return asymmetry() < levels_.noise() / 2; }

  void persist(Archive& archive);

 private:
  /// A digested result, and what was believed of its pair just before.
  struct Probe {
    std::uint32_t result;  // its position in the ledger
    std::uint32_t reading;
    Brokenness broken;
  };

  /// A pair to forecast, for the result at this position in the ledger.
  struct Item {
    Pair pair;
    std::uint32_t result;
    std::uint32_t origin = 0;  // for an echo, the reading that it repeats
  };

  void forget_results();
  void digest(std::vector<Item>& items, bool is_new);
  void add_results(std::span<const Item> items, bool is_new);
  void add_echoes(std::span<const Item> items);
  void score_audit(const Result& result, const Features& features);
  void find_threshold();
  void infer();
  void regroup();
  void remember_probes();
  void refresh_scene();
  void match_twins();
  float asymmetry() const { return signal_.asymmetry(levels_.noise()); }
  template <typename Visit>
  void describe(std::span<const Item> items, Visit visit);

  const Endpoints& endpoints_;
  const PairSet& layout_;
  const Ledger& ledger_;
  Random& random_;

  PairMemory memory_;
  KindPriors kinds_;
  Blame blame_;
  Grouping grouping_;
  Signal signal_;
  Levels levels_;
  Blend blend_;
  Vigil vigil_;
  Audit audit_;
  std::size_t round_ = 0;
  std::vector<std::uint8_t> heard_sources_;
  std::vector<std::uint8_t> heard_targets_;
  std::vector<std::uint32_t> source_twins_;  // the target of the same name, or kNone
  std::vector<std::uint32_t> target_twins_;
  Scene scene_;
  RowLoader loader_{scene_};

  // Of the round.
  bool in_round_ = false;
  std::size_t allowance_ = 0;
  float sweep_rounds_ = 0;
  std::size_t revisions_ = 0;
  std::vector<Pair> audited_;
  std::vector<Probe> probes_;
  std::vector<std::uint32_t> failures_;  // positions in probes_, in the order blame_ has them
  std::vector<Reading> readings_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>>
      failed_echoes_;  // readings, and their origins
};

}  // namespace sonde::mesh::causes
