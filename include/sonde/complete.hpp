#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "sonde/estimator.hpp"
#include "sonde/trace.hpp"

namespace sonde {

struct Estimate {
  Pair pair;
  bool probed;
  /// As `Estimator::read_row` gives it; NaN where there is no evidence to go on.
  float belief;
};

/// An estimator that has been told a whole trace, for its beliefs about `pairs` in the last round.
class Completion {
 public:
  /// The trace must outlive this.
  Completion(const Trace& trace, PairSet pairs, EstimatorOptions options = {});

  /// Visits the pairs in order, holding one row at a time.
  void for_each(const std::function<void(const Estimate&)>& visit);

  /// The best `count` probes for the next round. This begins that round, so call it last.
  std::vector<Pair> next_probes(std::size_t count);

  Estimator& estimator() { return *estimator_; }

 private:
  const TraceRound& last_;
  PairSet pairs_;
  std::unique_ptr<Estimator> estimator_;
};

}  // namespace sonde
