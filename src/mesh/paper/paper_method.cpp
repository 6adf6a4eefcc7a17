#include "mesh/paper/paper_method.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"

namespace sonde::mesh {
namespace {

void check_range(const char* name, double value, double least, double most) {
  if (value >= least && value <= most) return;
  refuse("{} is {}; expected {:g} to {:g}", name, value, least, most);
}

void check_options(const PaperOptions& paper) {
  check_range("penalty", paper.penalty, 1e-3, 1e4);
  check_range("uncertain_share", paper.uncertain_share, 0, 1);
  check_range("first_batch", paper.first_batch, 0.01, 1);
  check_range("later_batch", paper.later_batch, 0.01, 1);
  check_range("borrowed", paper.borrowed, 0, 100);
  check_range("tolerance", paper.tolerance, 1e-4, 0.5);
  check_range("max_rank", paper.max_rank, 1, 4096);
  check_range("rank", paper.rank, 1, 256);
  check_range("ridge", paper.ridge, 1e-6, 1e4);
  check_range("window", paper.window, 1, 1000);
  check_range("damping", paper.damping, 0.001, 1);
  check_range("threshold", paper.threshold, -1, 1);
}

/// One step of eq. 7's moving averages. Where a mean or a value is missing, the other stands.
void average_into(std::span<float> means, const float* values, double damping) {
  const auto weight = static_cast<float>(damping);
  for (float& mean : means) {
    const float value = *values++;
    const float start = std::isnan(mean) ? value : mean;
    mean = std::isnan(value) ? start : start + weight * (value - start);
  }
}

}  // namespace

PaperMethod::PaperMethod(const EstimatorOptions& options)
    : Method(options), outputs_(options.paper.window - 1, kNoMargin) {
  check_options(options.paper);
}

const Signs& PaperMethod::signs() {
  const std::size_t told = ledger().results().size() + ledger().revisions();
  if (in_round() && told != results_read_) {
    for (const Result& result : ledger().results()) {
      signs_[*layout().index_of(result.pair)] = result.failed ? 1 : -1;
    }
    results_read_ = told;
    has_margins_ = false;
  }
  return signs_;
}

const Margins& PaperMethod::margins() {
  signs();
  if (!has_margins_) margins_ = infer();
  has_margins_ = true;
  return margins_;
}

bool PaperMethod::is_whole_round() {
  if (offer().empty() || ledger().results().size() < offer().size()) return false;
  const Signs& measured = signs();
  bool whole = true;
  for_each_slot(layout(), offer(), [&](Pair, std::size_t slot) { whole &= measured[slot] != 0; });
  return whole;
}

std::vector<Candidate> PaperMethod::free_pairs() const {
  std::vector<Candidate> pool;
  pool.reserve(offer().size());
  std::uint32_t source = kNone;
  std::span<const Ledger::Entry> taken;
  for_each_slot(layout(), offer(), [&](Pair pair, std::size_t slot) {
    if (std::exchange(source, pair.source) != pair.source) taken = ledger().row(source);
    while (!taken.empty() && taken.front().target < pair.target) taken = taken.subspan(1);
    if (taken.empty() || taken.front().target != pair.target) {
      pool.push_back({pair, static_cast<std::uint32_t>(slot)});
    }
  });
  return pool;
}

std::vector<Pair> PaperMethod::next_batch() {
  std::vector<Candidate> pool = free_pairs();
  return pairs_of(take_random(pool, allowance_left(), random()));
}

std::vector<Pair> PaperMethod::choose() {
  if (batches_left() == 0) return {};
  std::vector<Pair> batch = next_batch();
  ++batches_;
  return batch;
}

void PaperMethod::start_round() {
  results_read_ = 0;  // as many as the new round's ledger holds
  if (round() > 1 && saw_change()) outputs_.clear();
  if (round() > 1) remember();
  if (round() > 1 && paper().smooth) outputs_.push(last_output_);
  std::ranges::fill(signs_, 0);
  has_margins_ = false;
  batches_ = 0;
}

void PaperMethod::finish_round() {
  const Signs& measured = signs();
  if (!paper().smooth) return;
  last_output_ = is_whole_round() ? Margins(measured.size(), kNoMargin) : margins();
  for (std::size_t slot = 0; slot < measured.size(); ++slot) {
    if (measured[slot] != 0) last_output_[slot] = measured[slot];
  }
}

void PaperMethod::estimate(Pair first, std::span<float> beliefs) {
  std::ranges::fill(beliefs, kNoMargin);
  const Margins& now = margins();
  const auto threshold = static_cast<float>(paper().threshold);
  const auto pasts = saw_change() ? std::span<const Margins>() : outputs_.rounds();
  const auto fill = [&](std::uint32_t target, std::uint32_t count, std::size_t slot) {
    const std::span<float> out = beliefs.subspan(target - first.target, count);
    for (const Margins& past : pasts) average_into(out, &past[slot], paper().damping);
    average_into(out, &now[slot], paper().damping);
    for (float& belief : out) {
      const float excess = belief - threshold;
      belief = 0.5F + 0.5F * excess / (1 + std::abs(excess));
    }
  };
  for_each_stretch(layout(), first.source, first.target, first.target + beliefs.size(), fill);
}

void PaperMethod::move_state(const Move& move) {
  move.pairs(signs_);
  move.pairs(margins_, kNoMargin);
  if (paper().smooth) move.pairs(last_output_, kNoMargin);
  outputs_.move_state(move);
  move_memory(move);
}

void PaperMethod::persist(Archive& archive) {
  bool smooth = paper().smooth;
  archive(smooth);
  if (smooth != paper().smooth) refuse("the checkpoint differs in whether it smooths");
  archive(signs_, margins_, has_margins_, last_output_);
  outputs_.persist(archive);
  persist_memory(archive);
}

}  // namespace sonde::mesh
