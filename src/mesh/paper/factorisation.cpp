// The methods that complete each round's matrix by convex optimisation: MMMF, MMMFA, SMF and SMFA.

#include <algorithm>
#include <optional>

#include "lowrank/completion.hpp"
#include "mesh/paper/methods.hpp"
#include "mesh/paper/paper_method.hpp"

namespace sonde::mesh {
namespace {

struct Variant {
  bool sequential;  ///< SMF: the last estimate aims probes, and lends its confident verdicts
  bool active;      ///< the allowance goes in batches, each aimed by a fit to those before
};

class Factorisation final : public PaperMethod {
 public:
  Factorisation(const EstimatorOptions& options, Variant variant)
      : PaperMethod(options), variant_(variant) {}

  std::size_t batches_left() const override {
    if (!variant_.active) return PaperMethod::batches_left();
    const std::size_t first = batches() == 0 ? batch_size() : 0;
    const std::size_t later = of_allowance(paper().later_batch);
    return (first > 0 ? 1 : 0) + (allowance_left() - first + later - 1) / later;
  }

 private:
  /// Rounded up, so that no stub of a batch is left over to cost a solve.
  std::size_t of_allowance(double share) const {
    return std::max<std::size_t>(1, std::ceil(share * allowance() - 1e-6));
  }

  std::size_t batch_size() const {
    if (!variant_.active) return allowance_left();
    const double share = batches() == 0 ? paper().first_batch : paper().later_batch;
    return std::min(allowance_left(), of_allowance(share));
  }

  std::vector<Pair> next_batch() override {
    if (!variant_.sequential && !variant_.active) return PaperMethod::next_batch();
    std::vector<Candidate> pool = free_pairs();
    if (pool.empty()) return {};
    if (!ledger().results().empty()) {
      guide_ = margins();
      start_ = latest_;
    }
    const std::size_t size = batch_size();
    std::vector<Candidate> batch =
        take_uncertain(pool, std::lround(paper().uncertain_share * size), guide_, random());
    const std::vector<Candidate> drawn = take_random(pool, size - batch.size(), random());
    batch.insert(batch.end(), drawn.begin(), drawn.end());
    return pairs_of(batch);
  }

  Margins infer() override {
    const Signs& measured = signs();
    if (is_whole_round()) {
      Margins margins = guide_;
      for (std::size_t slot = 0; slot < measured.size(); ++slot) {
        if (measured[slot] != 0) margins[slot] = measured[slot];
      }
      return margins;
    }
    lowrank::Problem problem{source_count(), target_count(), {}};
    const auto penalty = static_cast<float>(paper().penalty);
    layout().for_each([&](Pair pair, std::size_t slot) {
      if (measured[slot] == 0) return;
      problem.entries.push_back(
          {pair.source, pair.target, static_cast<float>(measured[slot]), penalty});
    });
    if (variant_.sequential) {
      borrow(problem.entries);
    } else {
      problem.loss = lowrank::Loss::kHinge;
      if (paper().norm == PaperOptions::Norm::kMax) problem.norm = lowrank::Norm::kMax;
    }
    // A fit that only aims the next batch need not be as exact.
    const bool is_interim = variant_.active && ledger().results().size() < allowance();
    const double tolerance = std::min(0.5, paper().tolerance * (is_interim ? 50 : 1));
    latest_ = lowrank::complete(
        problem, {.tolerance = tolerance, .max_rank = paper().max_rank, .seed = options().seed},
        start_ ? &*start_ : nullptr);
    return tabulate([&](Pair pair) { return latest_->at(pair.source, pair.target); });
  }

  /// Adds the last term of eq. 6: the guide's most confident verdicts on unmeasured pairs.
  void borrow(std::vector<lowrank::Entry>& entries) {
    const auto weight = static_cast<float>(paper().penalty * trust());
    if (weight == 0) return;
    const Signs& measured = signs();
    std::vector<Candidate> pool;
    for_each_slot(layout(), offer(), [&](Pair pair, std::size_t slot) {
      if (measured[slot] != 0 || std::isnan(guide_[slot])) return;
      pool.push_back({pair, static_cast<std::uint32_t>(slot)});
    });
    // A stream of its own, since merely reading an estimate must not change later probes.
    Random ties(options().seed, round());
    const std::size_t count = std::lround(paper().borrowed * std::max(allowance(), entries.size()));
    for (const auto [pair, slot] : take_confident(pool, count, guide_, ties)) {
      entries.push_back({pair.source, pair.target, guide_[slot] > 0 ? 1.0F : -1.0F, weight});
    }
  }

  /// γ of eq. 5: how well the guide's verdicts match this round's results.
  double trust() {
    const Signs& measured = signs();
    double results = 0;
    double right = 0;
    double positives = 0;
    double right_positives = 0;
    for (std::size_t slot = 0; slot < measured.size(); ++slot) {
      if (measured[slot] == 0) continue;
      const bool failed = measured[slot] > 0;
      const bool predicted = guide_[slot] > 0;
      ++results;
      right += failed == predicted;
      positives += paper().trust == PaperOptions::Trust::kPrecision ? predicted : failed;
      right_positives += failed && predicted;
    }
    if (positives > 0) return right_positives / positives;
    return results > 0 ? right / results : 1;
  }

  void finish_round() override {
    PaperMethod::finish_round();
    if (variant_.sequential || variant_.active) margins();  // while its offer and start are known
    start_.reset();
  }

  void remember() override {
    guide_ = variant_.sequential ? margins() : Margins(guide_.size(), kNoMargin);
    latest_.reset();
  }

  void move_memory(const Move& move) override { move.pairs(guide_, kNoMargin); }
  void persist_memory(Archive& archive) override { archive(guide_); }

  Variant variant_;
  Margins guide_;  ///< the estimate before the current one: last round's, or the last batch's
  std::optional<lowrank::Solution> latest_;
  std::optional<lowrank::Solution> start_;  ///< the guide's, if it is of this round
};

}  // namespace

std::unique_ptr<Method> make_mmmf(const EstimatorOptions& options) {
  return std::make_unique<Factorisation>(options, Variant{.sequential = false, .active = false});
}

std::unique_ptr<Method> make_mmmfa(const EstimatorOptions& options) {
  return std::make_unique<Factorisation>(options, Variant{.sequential = false, .active = true});
}

std::unique_ptr<Method> make_smf(const EstimatorOptions& options) {
  return std::make_unique<Factorisation>(options, Variant{.sequential = true, .active = false});
}

std::unique_ptr<Method> make_smfa(const EstimatorOptions& options) {
  return std::make_unique<Factorisation>(options, Variant{.sequential = true, .active = true});
}

}  // namespace sonde::mesh
