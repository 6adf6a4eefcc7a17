#include "mesh/replay/scorer.hpp"

#include <algorithm>

#include "mesh/layout.hpp"

namespace sonde::mesh {
namespace {

constexpr std::uint32_t kLastingRounds = 20;

}  // namespace

void Scorer::Outage::close(FlaggingDelay& total) {
  if (is_scored && length >= kLastingRounds) {
    ++total.failures;
    total.missed += delay == length ? 1 : 0;
    total.rounds += delay;
  }
  *this = {};
}

Scorer::Scorer(const Trace& trace, ReplaySummary& summary)
    : endpoints_(trace.endpoints),
      summary_(summary),
      seen_(pairs_seen(trace)),
      histories_(seen_.size()) {}

template <typename Visit>
void Scorer::for_each_pair(const TraceRound& round, Visit visit) {
  // Failures less successes: below 0 where under half fail.
  std::vector<int> rows(endpoints_.sources.size());
  std::vector<int> columns(endpoints_.targets.size());
  round.pairs.for_each([&](Pair pair, std::size_t index) {
    const int sign = round.failed[index] ? 1 : -1;
    rows[pair.source] += sign;
    columns[pair.target] += sign;
  });
  std::size_t index = 0;
  for_each_slot(seen_, round.pairs, [&](Pair pair, std::size_t slot) {
    const bool failed = round.failed[index];
    visit(index++, histories_[slot], failed,
          failed && rows[pair.source] < 0 && columns[pair.target] < 0);
  });
}

void Scorer::pass_over(const TraceRound& round) {
  for_each_pair(round, [](std::size_t /*index*/, History& history, bool failed, bool alone) {
    history.any.is_scored = !failed;
    history.alone.is_scored = !alone;
  });
}

void Scorer::score(const ReplayedRound& round) {
  if (round.are_probabilities && !summary_.calibration) summary_.calibration.emplace();
  Confusion all;
  for_each_pair(round.truth, [&](std::size_t index, History& history, bool failed, bool alone) {
    const bool flagged = round.beliefs[index] > 0.5F;
    all.add(flagged, failed);
    if (round.probed[index]) {
      history.unprobed = 0;
    } else {
      summary_.unprobed.add(flagged, failed);
      if (round.are_probabilities) summary_.calibration->add(round.beliefs[index], failed);
      summary_.longest_unprobed =
          std::max<std::size_t>(summary_.longest_unprobed, ++history.unprobed);
    }
    failed ? history.any.extend(flagged) : history.any.close(summary_.lasting);
    alone ? history.alone.extend(flagged) : history.alone.close(summary_.lasting_alone);
  });
  summary_.rounds.push_back(all);
  summary_.pooled += all;
}

void Scorer::finish() {
  for (History& history : histories_) {
    history.any.close(summary_.lasting);
    history.alone.close(summary_.lasting_alone);
  }
}

}  // namespace sonde::mesh
