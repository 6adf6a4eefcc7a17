#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "mesh/archive.hpp"
#include "mesh/layout.hpp"
#include "mesh/ledger.hpp"
#include "sonde/estimator.hpp"

namespace sonde::mesh {

/// The rules that hold for every method: the allowance, the round's ledger, the layout of per-pair
/// state, and that a measurement wins. A method fills in the protected steps.
class Method : public Estimator {
 public:
  explicit Method(EstimatorOptions options);

  void set_endpoints(Endpoints endpoints) final;
  const Endpoints& endpoints() const final { return endpoints_; }
  void begin_round(PairSet offer, std::size_t allowance) final;
  std::vector<Pair> reserve(std::span<const Pair> pairs) final;
  std::vector<Pair> ask() final;
  void tell(std::span<const Result> results) final;
  void end_round() final;
  void read_row(Pair first, std::span<float> beliefs) final;
  void read_tile(Pair corner, std::size_t width, std::span<float> beliefs) final;
  bool gives_probabilities() const override { return false; }
  bool has_evidence(Pair pair) override;
  void save(std::ostream& out) final;
  void restore(std::istream& in);

 protected:
  /// The endpoints or the layout changed: carry all state over. In mid-round only the layout
  /// grows, when a result comes for a pair that was never on offer.
  virtual void move_state(const Move& move) = 0;
  virtual void start_round() = 0;
  /// Up to allowance_left() pairs on offer that are not taken; none ends the round's probing.
  /// Called only while some allowance is left.
  virtual std::vector<Pair> choose() = 0;
  /// As read_row, from the results so far. Measured pairs are overwritten afterwards.
  virtual void estimate(Pair first, std::span<float> beliefs) = 0;
  /// As read_tile. Unless overridden, a row at a time.
  virtual void estimate_tile(Pair corner, std::size_t width, std::span<float> beliefs);
  virtual void finish_round() = 0;
  /// Lists all that outlasts a round.
  virtual void persist(Archive& archive) = 0;

  const EstimatorOptions& options() const { return options_; }
  std::uint32_t source_count() const { return endpoints_.sources.size(); }
  std::uint32_t target_count() const { return endpoints_.targets.size(); }
  /// Every pair that was ever offered or answered, and perhaps more.
  const PairSet& layout() const { return layout_; }
  /// The pairs on offer, and what was probed, in this round or the one that just ended.
  const PairSet& offer() const { return offer_; }
  const Ledger& ledger() const { return ledger_; }
  std::size_t allowance() const { return allowance_; }
  std::size_t allowance_left() const { return allowance_ - spent_; }
  /// How many rounds have begun.
  std::size_t round() const { return round_; }
  bool in_round() const { return in_round_; }
  Random& random() { return random_; }

 private:
  void check(Pair pair) const;
  void overlay_results(Pair first, std::span<float> beliefs) const;
  void cover(const PairSet& pairs);
  void persist_all(Archive& archive);

  EstimatorOptions options_;
  Endpoints endpoints_;
  PairSet layout_;
  PairSet offer_;
  Ledger ledger_;
  Random random_;
  std::size_t allowance_ = 0;
  std::size_t spent_ = 0;
  std::size_t round_ = 0;
  bool in_round_ = false;
};

}  // namespace sonde::mesh
