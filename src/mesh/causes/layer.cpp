#include "mesh/causes/layer.hpp"

#include <Eigen/Core>
#include <unordered_map>
#include <utility>

#include "mesh/causes/pair_memory.hpp"

namespace sonde::mesh::causes {
namespace {

using Vector = Eigen::Array<float, kStates, 1>;

Eigen::Map<Vector> view(States& states) { return Eigen::Map<Vector>(states.data()); }
Eigen::Map<const Vector> view(const States& states) {
  return Eigen::Map<const Vector>(states.data());
}

constexpr States kFaultPrior = {0, 0.02F, 0.012F, 0.01F, 0.008F, 0.005F, 0.005F, 0.02F};
/// A cause is at fault from this state on. The one below it is background loss.
constexpr std::size_t kFirstFault = 2;
/// Its layer's transitions count as this many rounds of a cause's own.
constexpr float kRoundsOfPool = 10;
constexpr float kMemory = 0.995F;

std::vector<std::uint32_t> former_groups(const Partition& now, const Partition& before) {
  std::unordered_map<std::string_view, std::uint32_t> positions;
  for (std::uint32_t at = 0; at < before.names.size(); ++at) positions[before.names[at]] = at;
  std::vector<std::uint32_t> former;
  former.reserve(now.names.size());
  for (const std::string& name : now.names) {
    former.push_back(positions.try_emplace(name, kNone).first->second);
  }
  return former;
}

std::vector<float> group_sizes(const Partition& partition) {
  std::vector<float> sizes(partition.names.size());
  for (const std::uint32_t group : partition.group) ++sizes[group];
  return sizes;
}

}  // namespace

std::vector<std::uint32_t> Partition::members(std::uint32_t of_group) const {
  std::vector<std::uint32_t> found;
  for (std::uint32_t endpoint = 0; endpoint < group.size(); ++endpoint) {
    if (group[endpoint] == of_group) found.push_back(endpoint);
  }
  return found;
}

States Layer::usual_states() const {
  States states{};
  view(states) = rarity_ * view(kFaultPrior);
  states[0] = 1 - view(states).sum();
  return states;
}

void Layer::regroup(Partition sources, Partition targets) {
  const Cause fresh = {usual_states(), usual_states(), {}, usual_states(), {}};
  const auto former_targets = former_groups(targets, targets_);
  std::vector<Cause> causes;
  causes.reserve(sources.names.size() * targets.names.size());
  for (const std::uint32_t row : former_groups(sources, sources_)) {
    for (const std::uint32_t column : former_targets) {
      const bool is_new = row == kNone || column == kNone;
      causes.push_back(is_new ? fresh : causes_[row * targets_.names.size() + column]);
    }
  }
  causes_ = std::move(causes);
  sources_ = std::move(sources);
  targets_ = std::move(targets);
  forget_successes();
  summarise();
}

void Layer::reassign(std::vector<std::uint32_t> sources, std::vector<std::uint32_t> targets) {
  sources_.group = std::move(sources);
  targets_.group = std::move(targets);
  forget_successes();
}

Layer::Matrix Layer::transitions(const Cause& cause) const {
  Matrix moves;
  for (std::size_t from = 0; from < kStates; ++from) {
    const Vector counts = kRoundsOfPool * view(pooled_[from]) + view(cause.counts[from]);
    view(moves[from]) = counts * (1 / counts.sum());
  }
  return moves;
}

void Layer::advance() {
  // Before anything is learnt, a state mostly stays, and otherwise eases, worsens or is drawn anew.
  const States usual = usual_states();
  for (std::size_t from = 0; from < kStates; ++from) {
    view(pooled_[from]) = 1.8F * view(usual);
    pooled_[from][from] += 4.2F;
    if (from > 1) pooled_[from][from - 1] += 0.6F;
    if (from > 0 && from + 1 < kStates) pooled_[from][from + 1] += 0.6F;
  }
  for (const Cause& cause : causes_) {
    for (std::size_t from = 0; from < kStates; ++from) {
      view(pooled_[from]) += view(cause.counts[from]);
    }
  }
  for (States& row : pooled_) view(row) /= view(row).sum();

  for (std::size_t index = 0; index < size(); ++index) {
    Cause& cause = causes_[index];
    const Matrix moves = transitions(cause);
    cause.last = cause.belief;
    Vector prior = Vector::Constant(1e-7F);
    for (std::size_t from = 0; from < kStates; ++from)
      prior += cause.last[from] * view(moves[from]);
    if (!is_named(index)) prior.tail<kStates - 1>() = 1e-12F;
    view(cause.belief) = view(cause.prior) = prior / prior.sum();
    view(cause.log_prior) = view(cause.prior).log();
  }
  forget_successes();
  summarise();
}

void Layer::forget_successes() { successes_.assign(size(), 0); }

void Layer::weigh(std::span<const Pair> failures, std::span<const float> others_pass,
                  std::span<float> pass) {
  const Vector passes = 1 - view(kSeverities);
  const Vector log_passes = passes.log();
  // No factor is under 1e-3, since any pair can fail by itself, so this many cannot underflow.
  constexpr std::uint32_t kRun = 8;

  products_.resize(size());
  for (std::size_t cause = 0; cause < size(); ++cause) {
    view(products_[cause].log) =
        view(causes_[cause].log_prior) + static_cast<float>(successes_[cause]) * log_passes;
    view(products_[cause].pending) = 1;
    products_[cause].count = 0;
  }
  for (std::size_t index = 0; index < failures.size(); ++index) {
    Product& product = products_[cause_of(failures[index])];
    view(product.pending) *= 1 - passes * others_pass[index];
    if (++product.count % kRun != 0) continue;
    view(product.log) += view(product.pending).log();
    view(product.pending) = 1;
  }
  for (std::size_t cause = 0; cause < size(); ++cause) {
    const Product& product = products_[cause];
    if ((product.count == 0 && successes_[cause] == 0) || (product.count > 0 && !is_named(cause))) {
      causes_[cause].belief = causes_[cause].prior;
      continue;
    }
    Vector log = view(product.log);
    if (product.count % kRun != 0) log += view(product.pending).log();
    // The floor keeps clear of subnormal numbers, which are slow.
    const Vector weights = (log - log.maxCoeff()).max(-40.0F).exp();
    view(causes_[cause].belief) = weights * (1 / weights.sum());
  }
  for (std::size_t index = 0; index < failures.size(); ++index) {
    const Vector without =
        view(causes_[cause_of(failures[index])].belief) / (1 - passes * others_pass[index]);
    pass[index] = (without * passes).sum() / without.sum();
  }
  summarise();
}

void Layer::summarise() {
  pass_.resize(size() + PairMemory::kPadding);
  reach_.resize(size() + PairMemory::kPadding);
  const std::vector<float> columns = group_sizes(targets_);
  std::size_t cause = 0;
  for (const float rows : group_sizes(sources_)) {
    for (const float width : columns) {
      const Vector weighted = view(causes_[cause].belief) * view(kSeverities);
      const float mean = weighted.sum();
      const float doubt = ((weighted * view(kSeverities)).sum() - mean * mean) / (1 - mean);
      pass_[cause] = 1 - mean;
      reach_[cause++] = density_ * rows * width * doubt * doubt + 1e-12F;
    }
  }
}

void Layer::learn() {
  for (Cause& cause : causes_) {
    const Matrix moves = transitions(cause);
    const Vector surprise = view(cause.belief) / view(cause.prior);
    for (std::size_t from = 0; from < kStates; ++from) {
      const Vector seen = cause.last[from] * view(moves[from]) * surprise.max(1e-6F);
      view(cause.counts[from]) = kMemory * view(cause.counts[from]) + seen.max(1e-12F);
    }
  }
}

float Layer::fault_probability(std::size_t cause) const {
  return std::min(view(causes_[cause].belief).tail<kStates - kFirstFault>().sum(), 1.0F);
}

void Layer::persist(Archive& archive) {
  archive(rarity_, density_, sources_.names, sources_.group, targets_.names, targets_.group,
          causes_, pass_, reach_);
}

}  // namespace sonde::mesh::causes
