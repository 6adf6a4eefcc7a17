#include "mesh/sweep.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace sonde::mesh {
namespace {

enum class Seen : std::uint8_t { kNever, kOk, kFailed };

class Sweep final : public Method {
 public:
  using Method::Method;

  std::size_t batches_left() const override { return has_asked_ ? 0 : 1; }

 private:
  void move_state(const Move& move) override {
    move.pairs(turns_);
    move.pairs(seen_, Seen::kNever);
  }

  void start_round() override { has_asked_ = false; }

  std::vector<Pair> choose() override {
    if (std::exchange(has_asked_, true)) return {};
    std::map<std::uint32_t, std::size_t> waiting;
    auto latest = waiting.end();
    for_each_free([&](Pair /*pair*/, std::size_t slot) {
      if (latest == waiting.end() || latest->first != turns_[slot]) {
        latest = waiting.try_emplace(turns_[slot]).first;
      }
      ++latest->second;
    });
    if (waiting.empty()) return {};

    // All from before the cut-off go, and of those from that very round a random few.
    std::size_t wanted = allowance_left();
    auto cutoff = waiting.begin();
    for (; std::next(cutoff) != waiting.end() && cutoff->second < wanted; ++cutoff) {
      wanted -= cutoff->second;
    }
    std::vector<Pair> batch;
    for_each_free([&](Pair pair, std::size_t slot) {
      if (turns_[slot] > cutoff->first) return;
      if (turns_[slot] == cutoff->first) {
        if (random().below(cutoff->second--) >= wanted) return;
        --wanted;
      }
      batch.push_back(pair);
    });
    return batch;
  }

  void estimate(Pair first, std::span<float> beliefs) override {
    std::ranges::fill(beliefs, std::numeric_limits<float>::quiet_NaN());
    for_each_stretch(layout(), first.source, first.target, first.target + beliefs.size(),
                     [&](std::uint32_t target, std::uint32_t count, std::size_t slot) {
                       for (std::size_t step = 0; step < count; ++step) {
                         const Seen seen = seen_[slot + step];
                         if (seen == Seen::kNever) continue;
                         beliefs[target - first.target + step] = seen == Seen::kFailed ? 1 : 0;
                       }
                     });
  }

  void finish_round() override {
    for (std::uint32_t source = 0; source < source_count(); ++source) {
      for (const Ledger::Entry& entry : ledger().row(source)) {
        // An unanswered probe has had its turn too, or a mute source would take every round.
        const auto slot = layout().index_of({source, entry.target});
        if (slot) turns_[*slot] = static_cast<std::uint32_t>(round());
        if (entry.result == kNone) continue;
        seen_[*slot] = ledger().results()[entry.result].failed ? Seen::kFailed : Seen::kOk;
      }
    }
  }

  void persist(Archive& archive) override { archive(turns_, seen_); }

  template <typename Visit>
  void for_each_free(Visit visit) const {
    for_each_slot(layout(), offer(), [&](Pair pair, std::size_t slot) {
      if (!ledger().is_taken(pair)) visit(pair, slot);
    });
  }

  std::vector<std::uint32_t> turns_;  // the round of each pair's last probe
  std::vector<Seen> seen_;
  bool has_asked_ = false;
};

}  // namespace

std::unique_ptr<Method> make_sweep(const EstimatorOptions& options) {
  return std::make_unique<Sweep>(options);
}

}  // namespace sonde::mesh
