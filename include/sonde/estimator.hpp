#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sonde/diagnosis.hpp"
#include "sonde/pairs.hpp"
#include "sonde/paper_options.hpp"

namespace sonde {

struct EstimatorOptions {
  std::string method = "causes";
  std::uint64_t seed = 0;
  /// `causes`: the most batches in a round; 1 plans it all at once. 0 leaves it to the method.
  std::size_t batches = 0;
  /// `causes`: no pair on offer goes unprobed for more rounds than this. 0 is three times what a
  /// sweep needs.
  std::size_t max_age = 0;
  PaperOptions paper = {};
};

/// Chooses probes and infers the pairs that were not probed. Replay, `complete` and the live
/// monitor all drive it in the same way:
///
///     estimator->set_endpoints(endpoints);
///     for (each round) {
///       estimator->begin_round(offer, allowance);
///       for (auto batch = estimator->ask(); !batch.empty(); batch = estimator->ask()) {
///         estimator->tell(probe(batch));
///       }
///       estimator->read_row({source, 0}, beliefs);
///       estimator->end_round();
///     }
///
/// One thread uses it at a time; it runs threads of its own inside.
class Estimator {
 public:
  virtual ~Estimator() = default;

  /// Says who the sources and targets are, between rounds. Those whose names were there before keep
  /// their history, wherever they now stand; the rest start afresh or are forgotten.
  virtual void set_endpoints(Endpoints endpoints) = 0;
  virtual const Endpoints& endpoints() const = 0;

  /// Starts a round in which up to `allowance` of the pairs in `offer` may be probed.
  virtual void begin_round(PairSet offer, std::size_t allowance) = 0;

  /// Spends allowance on probes that the caller chose, which `ask` then leaves alone. Returns those
  /// that were granted: the ones not yet taken this round, as far as the allowance goes.
  virtual std::vector<Pair> reserve(std::span<const Pair> pairs) = 0;

  /// The next batch of probes: pairs on offer, none twice in a round. Empty once the round's plan
  /// is done. A probe that is never answered still counts against the allowance.
  virtual std::vector<Pair> ask() = 0;

  /// At most how many more batches `ask` will give this round, for spreading them over its length.
  virtual std::size_t batches_left() const = 0;

  /// Takes results, in any order and grouping. One that nobody asked for is welcome, on offer or
  /// not, and costs no allowance. Of several for one pair in a round, the last counts.
  virtual void tell(std::span<const Result> results) = 0;

  /// Learns from the round. Beliefs can still be read until the next one begins.
  virtual void end_round() = 0;

  /// The beliefs about `beliefs.size()` pairs, from `first` on along its row. Above 0.5 means
  /// failed. A pair measured this round has 0 or 1, and one that the method knows nothing of NaN.
  virtual void read_row(Pair first, std::span<float> beliefs) = 0;

  /// The same for whole rows of `width` pairs, from `corner` on down, and on several threads.
  virtual void read_tile(Pair corner, std::size_t width, std::span<float> beliefs) = 0;

  float read(Pair pair) {
    float belief = 0;
    read_row(pair, {&belief, 1});
    return belief;
  }

  /// Whether beliefs are probabilities. If not, they are margins, mapped in order onto 0 .. 1.
  virtual bool gives_probabilities() const = 0;

  /// Whether any result bears on the pair. If none does, its belief is only a prior.
  virtual bool has_evidence(Pair pair) = 0;

  /// Whether the whole mesh changed abruptly in this round. Only `detect_changes` looks for that.
  virtual bool saw_change() { return false; }

  /// Causes, ages and the audit; null for methods that name no causes. Lives as long as this does.
  virtual Diagnosis* diagnosis() { return nullptr; }

  /// Writes the whole state, endpoints included, between rounds.
  virtual void save(std::ostream& out) = 0;
};

/// The names that `EstimatorOptions::method` can take.
std::vector<std::string> method_names();

/// Throws InputError for an unknown method.
std::unique_ptr<Estimator> make_estimator(const EstimatorOptions& options = {});

/// Carries on from `save`. A checkpoint is disposable: one that is damaged, or is from another
/// method or release, throws InputError.
std::unique_ptr<Estimator> restore_estimator(std::istream& in,
                                             const EstimatorOptions& options = {});

/// The allowance that a round of `offered` pairs needs for none to go unprobed for more than
/// `max_age` rounds.
std::size_t allowance_for_max_age(std::size_t offered, std::size_t max_age);

/// The limit on a pair's age that holds when `EstimatorOptions::max_age` is 0.
std::size_t default_max_age(std::size_t offered, std::size_t allowance);

}  // namespace sonde
