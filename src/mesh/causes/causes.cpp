#include "mesh/causes/causes.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "mesh/causes/diagnoser.hpp"
#include "mesh/causes/model.hpp"
#include "mesh/causes/planner.hpp"

namespace sonde::mesh {
namespace causes {
namespace {

void forecast(RowLoader& loader, const Scene& scene, Pair first, std::span<float> beliefs) {
  const Row& row = loader.load(first, beliefs.size());
  float* const probabilities = loader.outputs(1);
  forecast_row(row, scene.setting, probabilities);
  std::copy_n(probabilities, beliefs.size(), beliefs.begin());
}

class Causes final : public Method {
 public:
  using Method::Method;

  std::size_t batches_left() const override { return planner_.batches_left(); }
  bool gives_probabilities() const override { return true; }
  bool has_evidence(Pair pair) override {
    model_.scene();
    return model_.has_heard_of(pair) || read(pair) > 0.5F;
  }
  Diagnosis* diagnosis() override { return &diagnoser_; }

 private:
  void move_state(const Move& move) override {
    if (move.renumbers()) planner_.forget_resting();
    model_.move(move);
  }

  void start_round() override {
    model_.begin_round(round(), offer(), allowance());
    planner_.begin_round(round(), allowance());
  }

  std::vector<Pair> choose() override { return planner_.next_batch(allowance_left()); }

  void estimate(Pair first, std::span<float> beliefs) override {
    forecast(loader_, model_.scene(), first, beliefs);
  }

  void estimate_tile(Pair corner, std::size_t width, std::span<float> beliefs) override {
    constexpr std::size_t kPairsPerTask = 50'000;
    if (beliefs.size() <= std::max(kPairsPerTask, width)) {
      Method::estimate_tile(corner, width, beliefs);
      return;
    }
    const Scene& scene = model_.scene();
    parallel_pieces(beliefs.size() / width, piece_count(kPairsPerTask, width),
                    [&](std::size_t begin, std::size_t end) {
                      RowLoader loader(scene);
                      for (auto row = static_cast<std::uint32_t>(begin); row < end; ++row) {
                        forecast(loader, scene, {corner.source + row, corner.target},
                                 beliefs.subspan(row * width, width));
                      }
                    });
  }

  void finish_round() override {
    model_.end_round();
    planner_.end_round(source_count());
  }

  void persist(Archive& archive) override {
    model_.persist(archive);
    planner_.persist(archive);
  }

  Model model_{endpoints(), layout(), ledger(), random()};
  Planner planner_{options(), model_, offer(), ledger(), random()};
  Diagnoser diagnoser_{*this, model_, ledger()};
  RowLoader loader_{model_.scene()};
};

}  // namespace
}  // namespace causes

std::unique_ptr<Method> make_causes(const EstimatorOptions& options) {
  return std::make_unique<causes::Causes>(options);
}

}  // namespace sonde::mesh
