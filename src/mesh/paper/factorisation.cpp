// The methods that complete each round's matrix by convex optimisation: MMMF, MMMFA, SMF and SMFA.

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>

#include "lowrank/completion.hpp"
#include "mesh/paper/adaptation.hpp"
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

  bool saw_change() override {
    if (detects_changes()) margins();
    return saw_change_;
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

  double uncertain_share() const {
    // After a change the probes so far were as good as random, so the rest make up for it.
    if (is_relearning_) return 1;
    if (!paper().self_calibrate) return paper().uncertain_share;
    // A random probe's surprise is a lead, worth more the more probes are left to follow it up.
    if (batches() > 0) return bandits_[1].share(paper().uncertain_share, 0.25);
    return bandits_[0].share(paper().uncertain_share, 5);
  }

  std::vector<Pair> next_batch() override {
    if (!variant_.sequential && !variant_.active) return PaperMethod::next_batch();
    std::vector<Candidate> pool = free_pairs();
    if (pool.empty()) return {};
    if (!ledger().results().empty()) {
      guide_ = margins();
      start_ = latest_;
      is_relearning_ = saw_change_;
    }
    const std::size_t size = batch_size();
    std::vector<Candidate> batch =
        take_uncertain(pool, std::lround(uncertain_share() * size), guide_, random());
    const std::size_t aimed = batch.size();
    std::ranges::copy(take_random(pool, size - aimed, random()), std::back_inserter(batch));
    for (std::size_t k = 0; k < batch.size(); ++k) {
      forecasts_.push_back({batch[k].pair, guide_[batch[k].slot] > 0, k < aimed, batches() == 0});
    }
    return pairs_of(batch);
  }

  Margins infer() override {
    saw_change_ = is_relearning_ || (detects_changes() && detector_.is_change(unaimed_surprises()));
    if (!is_whole_round()) {
      latest_ = lowrank::complete(problem(), solver_options(), start_ ? &*start_ : nullptr);
      return tabulate([&](Pair pair) { return latest_->at(pair.source, pair.target); });
    }
    const Signs& measured = signs();
    Margins margins = guide_;
    for (std::size_t slot = 0; slot < measured.size(); ++slot) {
      if (measured[slot] != 0) margins[slot] = measured[slot];
    }
    return margins;
  }

  lowrank::Problem problem() {
    const Signs& measured = signs();
    lowrank::Problem problem{source_count(), target_count(), {}};
    const auto penalty = static_cast<float>(paper().penalty);
    layout().for_each([&](Pair pair, std::size_t slot) {
      const auto sign = static_cast<float>(measured[slot]);
      if (sign != 0) problem.entries.push_back({pair.source, pair.target, sign, penalty});
    });
    if (!variant_.sequential) {
      problem.loss = lowrank::Loss::kHinge;
      if (paper().norm == PaperOptions::Norm::kMax) problem.norm = lowrank::Norm::kMax;
    } else if (const bool is_stale = saw_change_ && !is_relearning_; !is_stale) {
      borrow(problem.entries);
    }
    return problem;
  }

  lowrank::SolverOptions solver_options() const {
    // A fit that only aims the next batch need not be as exact.
    const bool is_interim = variant_.active && ledger().results().size() < allowance();
    return {.tolerance = std::min(0.5, paper().tolerance * (is_interim ? 50 : 1)),
            .max_rank = paper().max_rank,
            .seed = options().seed};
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

  /// How the last round's estimate fares on the results that it did not aim.
  Surprises unaimed_surprises() {
    Signs unaimed = signs();
    for (const Forecast& forecast : forecasts_) {
      if (forecast.is_aimed) unaimed[*layout().index_of(forecast.pair)] = 0;
    }
    Surprises surprises;
    for (std::size_t slot = 0; slot < unaimed.size(); ++slot) {
      if (unaimed[slot] == 0 || std::isnan(previous_[slot])) continue;
      surprises.add((previous_[slot] > 0) != (unaimed[slot] > 0));
    }
    return surprises;
  }

  bool detects_changes() const { return paper().detect_changes && variant_.sequential; }

  void calibrate() {
    for (SplitBandit& bandit : bandits_) bandit.fade();
    for (const Forecast& forecast : forecasts_) {
      const Result* result = ledger().result(forecast.pair);
      if (result == nullptr) continue;
      bandits_[forecast.is_first ? 0 : 1].learn(forecast.is_aimed,
                                                forecast.fails != result->failed);
    }
  }

  void finish_round() override {
    PaperMethod::finish_round();
    if (variant_.sequential || variant_.active) margins();  // while its offer and start are known
    if (detects_changes()) detector_.learn(unaimed_surprises(), is_whole_round());
    if (paper().self_calibrate) calibrate();
    forecasts_.clear();
    start_.reset();
    latest_.reset();
    is_relearning_ = false;
  }

  void remember() override {
    if (variant_.sequential) previous_ = margins();
    guide_ = previous_;
  }

  void move_memory(const Move& move) override {
    move.pairs(previous_, kNoMargin);
    move.pairs(guide_, kNoMargin);
  }

  void persist_memory(Archive& archive) override {
    archive(previous_, guide_, bandits_, detector_, saw_change_);
  }

  /// What was expected of a probe of this round when it was asked for.
  struct Forecast {
    Pair pair;
    bool fails;
    bool is_aimed;
    bool is_first;  ///< of the first batch
  };

  Variant variant_;
  Margins previous_;  ///< the last round's estimate, if sequential
  Margins guide_;     ///< the estimate that aimed the latest batch
  std::optional<lowrank::Solution> latest_;
  std::optional<lowrank::Solution> start_;  ///< the guide's, if it is of this round

  std::vector<Forecast> forecasts_;
  /// For the first batch, which an old estimate aims, and for the others.
  std::array<SplitBandit, 2> bandits_;
  ChangeDetector detector_;
  bool saw_change_ = false;     ///< as of the latest inference
  bool is_relearning_ = false;  ///< a change was seen, and the guide already does without the past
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
