#include "series/partition.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace sonde::series {
namespace {

/// A way to code the series up to a break.
struct Path {
  double nats;        // of its segments
  double total;       // with the term for the number of breaks so far
  std::size_t count;  // of breaks, this one included
  std::size_t end;
  std::size_t previous;
};

/// The term for the number of breaks is not additive, so the cheapest path to a point may not
/// extend to the cheapest whole. But it is concave: whatever follows, the gap between two paths
/// stays between their gap with the term and their gap without. So a path that loses both ways can
/// go, and one or two remain at each point.
void offer(std::vector<Path>& front, const Path& path) {
  const auto beats = [](const Path& a, const Path& b) {
    return a.nats <= b.nats && a.total <= b.total;
  };
  if (std::ranges::any_of(front, [&](const Path& kept) { return beats(kept, path); })) return;
  std::erase_if(front, [&](const Path& kept) { return beats(path, kept); });
  front.push_back(path);
}

class Partitioner {
 public:
  Partitioner(const Objective& objective, std::size_t beam) : objective_(objective), beam_(beam) {}

  void add_candidate(std::size_t at) {
    const std::vector<Path> front = extend_to(at, 1);
    if (beam_ > 0) narrow(std::ranges::min(front, {}, &Path::total).total);
    starts_.push_back({at, paths_.size(), paths_.size() + front.size(), 0});
    paths_.insert(paths_.end(), front.begin(), front.end());
  }

  Breaks finish() {
    const Path best = std::ranges::min(extend_to(objective_.size, 0), {}, &Path::total);
    Breaks breaks;
    for (std::size_t path = best.previous; path != 0; path = paths_[path].previous) {
      breaks.push_back(paths_[path].end);
    }
    std::ranges::reverse(breaks);
    return breaks;
  }

 private:
  /// A point where the last segment may begin, and the paths that lead to it.
  struct Start {
    std::size_t at;
    std::size_t first_path;
    std::size_t end_path;
    double latest_total;
  };

  std::vector<Path> extend_to(std::size_t end, std::size_t new_breaks) {
    spans_.clear();
    for (const Start& start : starts_) {
      if (start.at == 0 || start.at + kMinSpan <= end) spans_.push_back({start.at, end});
    }
    choices_.resize(spans_.size());
    objective_.evaluate(spans_, choices_);

    std::vector<Path> front;
    for (std::size_t index = 0; index < spans_.size(); ++index) {
      Start& start = starts_[index];
      start.latest_total = kInfinity;
      for (std::size_t path = start.first_path; path < start.end_path; ++path) {
        const double nats = paths_[path].nats + choices_[index].nats;
        const std::size_t count = paths_[path].count + new_breaks;
        const double total = nats + count_nats(count);
        start.latest_total = std::min(start.latest_total, total);
        offer(front, {nats, total, count, end, path});
      }
    }
    return front;
  }

  /// Drops the starts that lag furthest, of those that the last step could try.
  void narrow(double best_total) {
    // A start may lag by about the price of the break that it would spare, and still win later.
    constexpr double kHopeless = 80;
    const auto tried = starts_.begin() + static_cast<std::ptrdiff_t>(spans_.size());
    const auto hopeless = [&](const Start& start) {
      return start.latest_total > best_total + kHopeless;
    };
    const auto kept_end = std::remove_if(starts_.begin(), tried, hopeless);
    const auto kept = kept_end - starts_.begin();
    starts_.erase(kept_end, tried);
    if (static_cast<std::size_t>(kept) < beam_) return;
    starts_.erase(std::ranges::max_element(starts_.begin(), starts_.begin() + kept, {},
                                           &Start::latest_total));
  }

  double count_nats(std::size_t count) {
    while (count_nats_.size() <= count) {
      count_nats_.push_back(objective_.count_nats(count_nats_.size()));
    }
    return count_nats_[count];
  }

  const Objective& objective_;
  std::size_t beam_;
  std::vector<Path> paths_ = {{0, 0, 0, 0, 0}};
  std::vector<Start> starts_ = {{0, 0, 1, 0}};
  std::vector<double> count_nats_;
  std::vector<Span> spans_;
  std::vector<Choice> choices_;
};

}  // namespace

std::vector<Span> spans_between(const Breaks& breaks, std::size_t size) {
  std::vector<Span> spans;
  std::size_t begin = 0;
  for (const std::size_t end : breaks) {
    spans.push_back({begin, end});
    begin = end;
  }
  spans.push_back({begin, size});
  return spans;
}

double Objective::nats(const Breaks& breaks) const {
  std::vector<Choice> choices(breaks.size() + 1);
  evaluate(spans_between(breaks, size), choices);
  double total = count_nats(breaks.size());
  for (const Choice& choice : choices) total += choice.nats;
  return total;
}

Objective objective_of(const ArCost& cost, int max_order) {
  const auto evaluate = [&cost, max_order](std::span<const Span> spans, std::span<Choice> choices) {
    parallel_pieces(spans.size(), 1024, [&](std::size_t begin, std::size_t end) {
      cost.evaluate(spans.subspan(begin, end - begin), max_order, choices.subspan(begin));
    });
  };
  return {cost.size(), evaluate, cost.code().count_nats};
}

Breaks best_partition(const Objective& objective, const Breaks& candidates, std::size_t beam) {
  Partitioner partitioner(objective, beam);
  for (const std::size_t at : candidates) {
    if (at >= kMinSpan && at + kMinSpan <= objective.size) partitioner.add_candidate(at);
  }
  return partitioner.finish();
}

}  // namespace sonde::series
