// Candidates come from the best split of each of a fixed set of intervals, at every scale (seeded
// binary segmentation: Kovács, Bühlmann, Li and Munk 2023). Dynamic programming chooses among them.
// Then breaks are moved, added and fused, until nothing shortens the code.

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/parallel.hpp"
#include "series/search.hpp"

namespace sonde::series {
namespace {

constexpr std::size_t kBeam = 16;
constexpr int kMaxRounds = 12;
// A split that loses this many nats on its own may still gain beside another.
constexpr double kNearMiss = 5;

struct Split {
  std::size_t at = 0;
  double gain = -kInfinity;  // over leaving the span whole
  int order = 0;             // the higher of the two sides'
};

/// The best split of a span among `around` and up to `reach` steps on either side of it.
Split scan(const ArCost& cost, Span span, std::size_t around, std::size_t step, std::size_t reach,
           int max_order) {
  if (span.size() < 2 * kMinSpan) return {};
  around = std::clamp(around, span.begin + kMinSpan, span.end - kMinSpan);
  const std::size_t back = std::min(reach, (around - span.begin - kMinSpan) / step);
  const std::size_t count = back + 1 + std::min(reach, (span.end - kMinSpan - around) / step);
  thread_local std::vector<Span> spans;
  thread_local std::vector<Choice> choices;
  spans.assign(2 * count + 1, span);
  choices.resize(spans.size());
  for (std::size_t index = 0; index < count; ++index) {
    spans[index].end = spans[count + index].begin = around - back * step + index * step;
  }
  cost.evaluate(spans, max_order, choices);

  Split best;
  for (std::size_t index = 0; index < count; ++index) {
    const Choice& left = choices[index];
    const Choice& right = choices[count + index];
    const double gain = choices.back().nats - left.nats - right.nats;
    if (gain > best.gain) best = {spans[index].end, gain, std::max(left.order, right.order)};
  }
  return best;
}

/// Closes in on the best split within `radius` of a rough one, on ever finer grids. The last has
/// every point within `final_reach`, since the gain is jagged at that scale.
Split pinpoint(const ArCost& cost, Span span, Split split, std::size_t radius,
               std::size_t final_reach) {
  constexpr std::size_t kReach = 7;
  const int max_order = split.order + 2;
  while (radius > final_reach) {
    const std::size_t step = piece_count(radius, kReach);
    split = scan(cost, span, split.at, step, kReach, max_order);
    radius = 2 * step;
  }
  return scan(cost, span, split.at, 1, final_reach, max_order);
}

/// What one more break adds to the term for their number.
double price_of_break(const ArCost& cost, std::size_t breaks) {
  return cost.code().count_nats(breaks + 1) - cost.code().count_nats(breaks);
}

/// What `find` gives for each of 0 .. count, less the splits that are not worth a second look.
std::vector<Split> promising(std::size_t count, std::size_t piece, double price,
                             const std::function<Split(std::size_t)>& find) {
  std::vector<Split> splits(count);
  parallel_pieces(count, piece, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) splits[index] = find(index);
  });
  std::erase_if(splits, [&](const Split& split) { return split.gain < price - kNearMiss; });
  return splits;
}

Breaks merged(Breaks breaks, const std::vector<Split>& splits) {
  for (const Split& split : splits) breaks.push_back(split.at);
  std::ranges::sort(breaks);
  breaks.erase(std::ranges::unique(breaks).begin(), breaks.end());
  return breaks;
}

Breaks seeded_candidates(const ArCost& cost) {
  Breaks candidates;
  Breaks clear;  // a longer interval around one of these would only find it again
  for (std::size_t step = kMinSpan; step == kMinSpan || 4 * step < cost.size(); step *= 2) {
    // Short intervals are many, and have too few points to show a change at a high order.
    const auto max_order = static_cast<int>(std::min<std::size_t>(step / 5, kMaxOrder));
    const std::size_t count = std::max<std::size_t>(piece_count(cost.size(), 4 * step), 2) - 1;
    const double price = price_of_break(cost, 1 + count / 4);
    const auto best_split = [&](std::size_t index) {
      const Span span{4 * step * index, std::min(cost.size(), 4 * step * (index + 2))};
      const auto inside = std::ranges::lower_bound(clear, span.begin + kMinSpan);
      if (inside != clear.end() && *inside + kMinSpan <= span.end) return Split();
      const Split rough = scan(cost, span, span.begin + 4 * step, step, 3, max_order);
      return rough.gain < price - kNearMiss ? rough : pinpoint(cost, span, rough, step, 7);
    };
    std::vector<Split> splits = promising(count, 512, price, best_split);
    candidates = merged(std::move(candidates), splits);
    std::erase_if(splits, [&](const Split& split) { return split.gain < price + kNearMiss; });
    clear = merged(std::move(clear), splits);
  }
  return candidates;
}

/// Local moves on a set of breaks. It remembers what it has tried, so later rounds are cheap.
class Improver {
 public:
  explicit Improver(const ArCost& cost) : cost_(cost) {}

  /// Moves each break to its best place between its neighbours.
  void relocate(Breaks& breaks) {
    // Where breaks are few, a wide look at each costs next to nothing.
    const std::size_t reach = std::max<std::size_t>(23, 400 / (breaks.size() + 1));
    for (const std::size_t parity : {0, 1}) {
      const std::vector<Span> spans = spans_between(breaks, cost_.size());
      std::vector<std::size_t> unsettled;
      for (std::size_t index = parity; index < breaks.size(); index += 2) {
        if (settled_.emplace(spans[index], spans[index + 1]).second) unsettled.push_back(index);
      }
      parallel_pieces(unsettled.size(), 64, [&](std::size_t begin, std::size_t end) {
        for (const std::size_t index : std::span(unsettled).subspan(begin, end - begin)) {
          const Span both{spans[index].begin, spans[index + 1].end};
          const Split now = scan(cost_, both, breaks[index], 1, 0, kMaxOrder);
          breaks[index] = pinpoint(cost_, both, now, both.size() / 8, reach).at;
        }
      });
    }
  }

  /// Places for one more break in each segment, and for one in place of the two around a short one.
  std::vector<Split> propose(const Breaks& breaks) {
    const std::vector<Span> spans = spans_between(breaks, cost_.size());
    std::vector<std::pair<Span, Span>> tasks;  // what to split, and where to look
    for (std::size_t index = 0; index < spans.size(); ++index) {
      tasks.emplace_back(spans[index], spans[index]);
      if (index == 0 || index + 1 == spans.size() || spans[index].size() > 128) continue;
      tasks.emplace_back(Span{spans[index - 1].begin, spans[index + 1].end}, spans[index]);
    }
    std::erase_if(tasks, [&](const auto& task) { return !tried_.insert(task).second; });
    const double price = price_of_break(cost_, breaks.size());
    return promising(tasks.size(), 64, price, [&](std::size_t index) {
      const auto& [span, where] = tasks[index];
      const std::size_t step = piece_count(where.size(), 16);
      const Split rough = scan(cost_, span, where.begin + where.size() / 2, step, 7, kMaxOrder);
      return rough.gain < price - 2 * kNearMiss ? rough
                                                : pinpoint(cost_, span, rough, 2 * step, 15);
    });
  }

 private:
  const ArCost& cost_;
  std::set<std::pair<Span, Span>> settled_;
  std::set<std::pair<Span, Span>> tried_;
};

}  // namespace

Breaks search_fast(const ArCost& cost) {
  const Objective objective = objective_of(cost);
  Improver improver(cost);
  Breaks breaks = best_partition(objective, seeded_candidates(cost), kBeam);
  for (int round = 0; round < kMaxRounds; ++round) {
    const Breaks before = breaks;
    improver.relocate(breaks);
    breaks = best_partition(objective, merged(breaks, improver.propose(breaks)), kBeam);
    if (breaks == before) break;
  }
  return breaks;
}

}  // namespace sonde::series
