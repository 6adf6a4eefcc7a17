#pragma once

#include <cstddef>
#include <vector>

#include "mesh/causes/model.hpp"
#include "mesh/causes/survey.hpp"
#include "sonde/estimator.hpp"

namespace sonde::mesh::causes {

/// Spends a round's allowance. The first batch takes the pairs that have waited longest, as many as
/// keep every pair within the age limit; these also give each endpoint a first look. The others go
/// where they save the most wrong verdicts, and the last includes the uniform audit.
class Planner {
 public:
  Planner(const EstimatorOptions& options, Model& model, const PairSet& offer, const Ledger& ledger,
          Random& random)
      : options_(options), model_(model), offer_(offer), ledger_(ledger), random_(random) {}

  void begin_round(std::size_t round, std::size_t allowance);
  std::vector<Pair> next_batch(std::size_t allowance_left);
  std::size_t batches_left() const { return batches_ - batch_; }
  /// Rests the pairs that were asked for in vain, or a mute source would be the oldest for ever.
  void end_round(std::size_t sources);
  void forget_resting() { resting_.clear(); }

  void persist(Archive& archive) { archive(resting_); }

 private:
  struct Rest {
    Pair pair;
    std::size_t until;  // round
  };

  void add_oldest(std::vector<Pair>& batch, std::size_t most);
  void add_audit(std::vector<Pair>& batch, std::size_t most);
  void add_worthiest(std::vector<Pair>& batch, std::size_t count);
  void credit_causes(std::vector<Candidate>& candidates, std::span<const Pair> batch);
  void drop_mirrored(std::vector<Candidate>& candidates) const;
  /// The resting pairs and those of `batch`, in order.
  std::vector<Pair> barred(std::span<const Pair> batch) const;

  const EstimatorOptions& options_;
  Model& model_;
  const PairSet& offer_;
  const Ledger& ledger_;
  Random& random_;

  std::vector<Rest> resting_;  // in order of pair
  std::size_t round_ = 0;
  std::size_t allowance_ = 0;
  std::size_t max_age_ = 0;
  std::size_t batches_ = 0;
  std::size_t batch_ = 0;
  float bar_ = 0;
};

}  // namespace sonde::mesh::causes
