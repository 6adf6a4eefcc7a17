#include "mesh/paper/sampling.hpp"

#include <algorithm>
#include <cmath>

namespace sonde::mesh {
namespace {

/// Takes those with the least keys. The rest keep their order.
template <typename Key>
std::vector<Candidate> take_least(std::vector<Candidate>& pool, std::size_t count, Random& random,
                                  Key key) {
  count = std::min(count, pool.size());
  if (count == 0) return {};
  std::vector<float> keys(pool.size());
  std::ranges::transform(pool, keys.begin(), key);
  std::ranges::nth_element(keys, keys.begin() + count - 1);
  const float cutoff = keys[count - 1];
  std::size_t ties = std::ranges::count(keys, cutoff);
  std::size_t ties_wanted = std::count(keys.begin(), keys.begin() + count, cutoff);

  std::vector<Candidate> taken;
  taken.reserve(count);
  std::size_t kept = 0;
  for (const Candidate candidate : pool) {
    const float own = key(candidate);
    const bool wins_tie = own == cutoff && random.below(ties--) < ties_wanted;
    if (wins_tie) --ties_wanted;
    if (own < cutoff || wins_tie) {
      taken.push_back(candidate);
    } else {
      pool[kept++] = candidate;
    }
  }
  pool.resize(kept);
  return taken;
}

float confidence(float margin) { return std::isnan(margin) ? 0 : std::abs(margin); }

}  // namespace

std::vector<Candidate> take_random(std::vector<Candidate>& pool, std::size_t count,
                                   Random& random) {
  std::vector<Candidate> taken(std::min(count, pool.size()));
  for (Candidate& candidate : taken) {
    std::swap(pool[random.below(pool.size())], pool.back());
    candidate = pool.back();
    pool.pop_back();
  }
  return taken;
}

std::vector<Candidate> take_uncertain(std::vector<Candidate>& pool, std::size_t count,
                                      const std::vector<float>& margins, Random& random) {
  return take_least(pool, count, random, [&](Candidate c) { return confidence(margins[c.slot]); });
}

std::vector<Candidate> take_confident(std::vector<Candidate>& pool, std::size_t count,
                                      const std::vector<float>& margins, Random& random) {
  return take_least(pool, count, random, [&](Candidate c) { return -confidence(margins[c.slot]); });
}

std::vector<Pair> pairs_of(const std::vector<Candidate>& candidates) {
  std::vector<Pair> pairs(candidates.size());
  std::ranges::transform(candidates, pairs.begin(), &Candidate::pair);
  std::ranges::sort(pairs);
  return pairs;
}

}  // namespace sonde::mesh
