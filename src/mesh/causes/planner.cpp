#include "mesh/causes/planner.hpp"

#include <malloc.h>

#include <algorithm>

namespace sonde::mesh::causes {
namespace {

constexpr double kAuditShare = 0.05;
/// Each further probe of one cause in a batch tells this much as the one before.
constexpr float kDiminishing = 0.3F;

/// Each batch costs a pass over the offer. In a large mesh a batch already has many probes for
/// every endpoint, so few are needed.
std::size_t default_batches(std::size_t offered) {
  if (offered < 500'000) return 6;
  return offered < 20'000'000 ? 3 : 2;
}

void add(std::vector<Pair>& batch, const std::vector<Candidate>& candidates) {
  batch.reserve(batch.size() + candidates.size());
  for (const Candidate& candidate : candidates) batch.push_back(candidate.pair);
  std::ranges::inplace_merge(batch, batch.end() - std::ssize(candidates));
}

}  // namespace

void Planner::begin_round(std::size_t round, std::size_t allowance) {
  round_ = round;
  allowance_ = allowance;
  max_age_ = options_.max_age > 0 ? options_.max_age : default_max_age(offer_.size(), allowance);
  batches_ = options_.batches > 0 ? options_.batches : default_batches(offer_.size());
  // There is nothing to choose when everything is probed.
  batches_ = std::min(batches_,
                      allowance == offer_.size() ? std::min<std::size_t>(allowance, 1) : allowance);
  batch_ = 0;
  std::erase_if(resting_, [&](const Rest& rest) {
    return rest.until <= round || allowance == offer_.size();
  });
}

std::vector<Pair> Planner::next_batch(std::size_t allowance_left) {
  std::vector<Pair> batch;
  while (batch.empty() && batch_ < batches_) {
    const bool is_first = batch_ == 0;
    const std::size_t share = allowance_left / (batches_ - batch_);
    const bool is_last = ++batch_ == batches_;
    if (is_first) add_oldest(batch, allowance_left);
    if (is_last) add_audit(batch, allowance_left - batch.size());
    if (is_last || !is_first) add_worthiest(batch, share - batch.size());
  }
  // The allocator would keep a huge batch's candidates, a third of a byte a pair, for good.
  if (batch.size() > 250'000) malloc_trim(0);
  return batch;
}

std::vector<Pair> Planner::barred(std::span<const Pair> batch) const {
  std::vector<Pair> pairs(batch.begin(), batch.end());
  for (const Rest& rest : resting_) pairs.push_back(rest.pair);
  std::ranges::inplace_merge(pairs, pairs.begin() + std::ssize(batch));
  return pairs;
}

void Planner::add_oldest(std::vector<Pair>& batch, std::size_t most) {
  const std::size_t quota = std::min(allowance_for_max_age(offer_.size(), max_age_), most);
  const std::vector<Pair> resting = barred({});
  const OpenPairs open{offer_, ledger_, resting};
  std::vector<Candidate> oldest = find_oldest(model_.scene(), open, quota, 0);
  // More can be due than that, when pairs come back on offer after an absence.
  const auto due = static_cast<float>(max_age_ + 1);
  if (quota < most && !oldest.empty() &&
      std::ranges::min(oldest, {}, &Candidate::worth).worth >= due) {
    oldest = find_oldest(model_.scene(), open, most, due);
  }
  add(batch, oldest);
}

void Planner::add_audit(std::vector<Pair>& batch, std::size_t most) {
  const auto wanted = static_cast<std::size_t>(kAuditShare * allowance_ + random_.uniform());
  const std::vector<Pair> closed = barred(batch);
  std::vector<Pair> audit;
  for (std::size_t draw = 0; draw < std::min(wanted, most); ++draw) {
    const Pair pair = offer_[random_.below(offer_.size())];
    if (!ledger_.is_taken(pair) && !std::ranges::binary_search(closed, pair)) audit.push_back(pair);
  }
  std::ranges::sort(audit);
  audit.erase(std::ranges::unique(audit).begin(), audit.end());
  batch.insert(batch.end(), audit.begin(), audit.end());
  std::ranges::inplace_merge(batch, batch.end() - std::ssize(audit));
  model_.set_audited(std::move(audit));
}

void Planner::add_worthiest(std::vector<Pair>& batch, std::size_t count) {
  if (count == 0) return;
  const Scene& scene = model_.scene();
  const bool is_symmetric = model_.is_symmetric();
  const std::vector<Pair> closed = barred(batch);
  std::vector<Candidate> candidates =
      find_worthiest(scene, {offer_, ledger_, closed}, is_symmetric ? 2 * count : count,
                     static_cast<float>(random_.uniform()), bar_);
  credit_causes(candidates, batch);
  if (is_symmetric) drop_mirrored(candidates);
  keep_best(candidates, count);
  add(batch, candidates);
}

/// Adds to each nominee's worth what it would tell of its source, target and blocks. The best
/// nominee for a cause gets the full credit, and the next ones less and less.
void Planner::credit_causes(std::vector<Candidate>& candidates, std::span<const Pair> batch) {
  std::vector<const Layer*> layers;
  std::vector<std::vector<float>> reaches;
  for (const Blame::Tier& tier : model_.blame().tiers()) {
    if (tier.has_links() || tier.role == Blame::Role::kSources ||
        tier.role == Blame::Role::kTargets) {
      layers.push_back(&tier.layer);
      reaches.push_back(tier.layer.reach());
    }
  }
  const auto reach_of = [&](Pair pair, float kept) {
    float total = 0;
    for (std::size_t at = 0; at < layers.size(); ++at) {
      float& reach = reaches[at][layers[at]->cause_of(pair)];
      total += reach;
      reach = kept * reach + 1e-20F;
    }
    return total;
  };
  for (const Pair pair : batch) reach_of(pair, kDiminishing);

  std::vector<std::pair<float, std::uint32_t>> order;
  for (std::uint32_t at = 0; at < candidates.size(); ++at) {
    const Candidate& candidate = candidates[at];
    if (candidate.lever == 0) continue;
    order.emplace_back(-(candidate.worth + candidate.lever * reach_of(candidate.pair, 1)), at);
  }
  std::ranges::sort(order);
  for (const auto& [rank, at] : order) {
    candidates[at].worth += candidates[at].lever * reach_of(candidates[at].pair, kDiminishing);
  }
}

/// Of a pair and its reverse, puts the lesser last.
void Planner::drop_mirrored(std::vector<Candidate>& candidates) const {
  for (Candidate& candidate : candidates) {
    const std::optional<Pair> back = model_.reverse(candidate.pair);
    if (!back) continue;
    const auto other = std::ranges::lower_bound(candidates, *back, {}, &Candidate::pair);
    if (other == candidates.end() || other->pair != *back) continue;
    if (other->worth >= candidate.worth) candidate.worth = -1;
  }
}

void Planner::end_round(std::size_t sources) {
  const std::size_t until = round_ + 1 + max_age_ / 3;
  const auto before = std::ssize(resting_);
  for (std::uint32_t source = 0; source < sources; ++source) {
    for (const Ledger::Entry& entry : ledger_.row(source)) {
      if (entry.result == kNone) resting_.push_back({{source, entry.target}, until});
    }
  }
  std::ranges::inplace_merge(resting_, resting_.begin() + before, {}, &Rest::pair);
}

}  // namespace sonde::mesh::causes
