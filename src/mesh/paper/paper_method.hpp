#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "mesh/method.hpp"
#include "mesh/paper/sampling.hpp"
#include "mesh/paper/window.hpp"

namespace sonde::mesh {

/// For each pair of the layout, as in the paper: +1 failed, -1 ok, 0 not measured.
using Signs = std::vector<std::int8_t>;
/// For each pair of the layout, the paper's real-valued Y: above 0 leans to failed.
using Margins = std::vector<float>;

constexpr float kNoMargin = std::numeric_limits<float>::quiet_NaN();

/// What the paper's methods share: a round's results become margins, which are smoothed if asked
/// and then thresholded. Margins are inferred only when something needs them, and a round is
/// committed to memory only as the next begins, so rounds that nobody reads cost little.
class PaperMethod : public Method {
 public:
  explicit PaperMethod(const EstimatorOptions& options);

  std::size_t batches_left() const override { return batches_ == 0 ? 1 : 0; }

 protected:
  /// The margins that signs() and the method's memory give.
  virtual Margins infer() = 0;
  /// A round begins: take in the last one, which signs() and margins() still describe.
  virtual void remember() = 0;
  virtual void move_memory(const Move& move) = 0;
  virtual void persist_memory(Archive& archive) = 0;
  /// By default the whole allowance at once, at random.
  virtual std::vector<Pair> next_batch();

  void finish_round() override;

  const PaperOptions& paper() const { return options().paper; }
  const Signs& signs();
  const Margins& margins();
  /// Whether every pair on offer is measured.
  bool is_whole_round();
  /// The pairs on offer that are neither asked for nor answered.
  std::vector<Candidate> free_pairs() const;
  /// How many batches this round has had.
  std::size_t batches() const { return batches_; }

  /// Margins from a model of the whole matrix. One that is all but 0 rests on no evidence.
  template <typename Model>
  Margins tabulate(Model model) const {
    Margins margins(layout().size());
    layout().for_each([&](Pair pair, std::size_t slot) {
      const float margin = model(pair);
      margins[slot] = std::abs(margin) < 1e-6F ? kNoMargin : margin;
    });
    return margins;
  }

 private:
  void move_state(const Move& move) final;
  void start_round() final;
  std::vector<Pair> choose() final;
  void estimate(Pair first, std::span<float> beliefs) final;
  void persist(Archive& archive) final;

  Signs signs_;
  std::size_t results_read_ = 0;  ///< from the ledger into signs_, revisions included
  Margins margins_;
  bool has_margins_ = true;  ///< that are up to date
  std::size_t batches_ = 0;
  Margins last_output_;    ///< of the round that just ended, when smoothing
  Window<float> outputs_;  ///< of the rounds before this one, when smoothing
};

}  // namespace sonde::mesh
