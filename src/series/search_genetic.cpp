// The island algorithm of Davis, Lee and Rodriguez-Yam (2006), which Éltető used. It is here as the
// baseline. A chromosome has a gene for each point, "no break" or the new segment's order; only the
// breaks are stored.

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "series/search.hpp"

namespace sonde::series {
namespace {

constexpr std::size_t kIslands = 7;
constexpr std::size_t kPopulation = 70;
constexpr std::size_t kMigrants = 5;
constexpr int kGenerationsPerMigration = 5;
constexpr int kPatience = 20;
constexpr int kMaxGenerations = 70;
constexpr double kInitialBreaks = 10;
constexpr double kKeepGene = 0.3;  // in a mutation
constexpr double kClearGene = 0.3;

struct Gene {
  std::size_t at;
  int order;
};

struct Chromosome {
  std::vector<Gene> genes;  // the first is at 0
  double nats = 0;
};

class Island {
 public:
  Island(const ArCost& cost, Random random) : cost_(cost), random_(random) {
    while (members_.size() < kPopulation) members_.push_back(scored(founder()));
    rank();
  }

  const std::vector<Chromosome>& members() const { return members_; }

  void breed() {
    std::vector<Chromosome> children = {members_.front()};
    while (children.size() < kPopulation) {
      const bool mutates = random_.chance(rare_share());
      const Chromosome& first = parent();
      children.push_back(scored(mutates ? mutation(first) : crossover(first, parent())));
    }
    members_ = std::move(children);
    rank();
  }

  void welcome(std::span<const Chromosome> migrants) {
    std::ranges::copy(migrants, members_.rbegin());
    rank();
  }

 private:
  double rare_share() const { return kInitialBreaks / static_cast<double>(cost_.size()); }
  int any_order() { return static_cast<int>(random_.below(cost_.code().max_order + 1)); }
  void rank() { std::ranges::stable_sort(members_, {}, &Chromosome::nats); }

  /// Adds a break, if it leaves both its segment and the one before the points that they need.
  void offer(std::vector<Gene>& genes, Gene gene) const {
    const auto needs = [](Gene own) {
      return own.at + static_cast<std::size_t>(kMinSpanOfOrder[own.order]);
    };
    if (gene.at >= needs(genes.back()) && needs(gene) <= cost_.size()) genes.push_back(gene);
  }

  /// With a chance in inverse proportion to its rank.
  const Chromosome& parent() {
    while (true) {
      const std::size_t rank = random_.below(kPopulation);
      if (random_.below(rank + 1) == 0) return members_[rank];
    }
  }

  std::vector<Gene> founder() {
    std::vector<Gene> genes = {{0, any_order()}};
    const auto gap = [&] {
      return 1 + static_cast<std::size_t>(random_.exponential() / rare_share());
    };
    for (std::size_t at = gap(); at < cost_.size(); at += gap()) offer(genes, {at, any_order()});
    return genes;
  }

  /// Each gene comes from either parent.
  std::vector<Gene> crossover(const Chromosome& mother, const Chromosome& father) {
    std::vector<Gene> both;
    std::ranges::merge(mother.genes, father.genes, std::back_inserter(both), {}, &Gene::at,
                       &Gene::at);
    std::vector<Gene> genes = {both[random_.below(2)]};
    for (std::size_t index = 2; index < both.size(); ++index) {
      const std::size_t pick = index + random_.below(2);
      const bool is_shared = index + 1 < both.size() && both[index + 1].at == both[index].at;
      if (is_shared || pick == index) offer(genes, both[pick]);
      if (is_shared) ++index;
    }
    return genes;
  }

  std::vector<Gene> mutation(const Chromosome& original) {
    std::vector<Gene> genes = {
        {0, random_.chance(kKeepGene) ? original.genes[0].order : any_order()}};
    auto inherited = original.genes.begin();
    for (std::size_t at = 1; at < cost_.size(); ++at) {
      while (inherited != original.genes.end() && inherited->at < at) ++inherited;
      const double draw = random_.uniform();
      if (draw >= kKeepGene + kClearGene) offer(genes, {at, any_order()});
      if (draw < kKeepGene && inherited != original.genes.end() && inherited->at == at)
        offer(genes, *inherited);
    }
    return genes;
  }

  Chromosome scored(std::vector<Gene> genes) {
    double nats = cost_.code().count_nats(genes.size() - 1);
    for (std::size_t index = 0; index < genes.size(); ++index) {
      const std::size_t end = index + 1 < genes.size() ? genes[index + 1].at : cost_.size();
      nats += cost_.nats_at_order({genes[index].at, end}, genes[index].order);
    }
    return {std::move(genes), nats};
  }

  const ArCost& cost_;
  Random random_;
  std::vector<Chromosome> members_;  // the fittest first
};

/// Each island's best take the place of the next one's worst.
void migrate(std::vector<Island>& islands) {
  std::vector<std::vector<Chromosome>> boats;
  boats.reserve(kIslands);
  for (const Island& island : islands)
    boats.emplace_back(island.members().begin(), island.members().begin() + kMigrants);
  for (std::size_t from = 0; from < kIslands; ++from)
    islands[(from + 1) % kIslands].welcome(boats[from]);
}

}  // namespace

Breaks search_genetic(const ArCost& cost, std::uint64_t seed) {
  std::vector<Island> islands;
  while (islands.size() < kIslands) islands.emplace_back(cost, Random(seed, islands.size()));
  Chromosome best{{}, kInfinity};
  for (int generation = 1, last_gain = 0;
       generation <= kMaxGenerations && generation - last_gain <= kPatience; ++generation) {
    parallel_each(kIslands, [&](std::size_t index) { islands[index].breed(); });
    if (generation % kGenerationsPerMigration == 0) migrate(islands);
    for (const Island& island : islands) {
      if (island.members().front().nats >= best.nats) continue;
      best = island.members().front();
      last_gain = generation;
    }
  }
  Breaks breaks;
  for (const Gene& gene : best.genes) {
    if (gene.at > 0) breaks.push_back(gene.at);
  }
  return breaks;
}

}  // namespace sonde::series
