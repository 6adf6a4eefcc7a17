// The methods that probe at random and lean on each pair's past results: EWM, SSVD and the tensor.

#include "lowrank/dense.hpp"
#include "lowrank/tensor.hpp"
#include "mesh/paper/methods.hpp"
#include "mesh/paper/paper_method.hpp"

namespace sonde::mesh {
namespace {

/// Algorithm 1: each pair's exponentially weighted mean, kept as it is while the pair is not
/// probed.
class Ewm final : public PaperMethod {
 public:
  using PaperMethod::PaperMethod;

 private:
  Margins infer() override {
    const Signs& measured = signs();
    const auto damping = static_cast<float>(paper().damping);
    Margins means = means_;
    for (std::size_t slot = 0; slot < means.size(); ++slot) {
      if (measured[slot] == 0) continue;
      const auto sign = static_cast<float>(measured[slot]);
      means[slot] = std::isnan(means[slot]) ? sign : damping * sign + (1 - damping) * means[slot];
    }
    return means;
  }

  void remember() override { means_ = margins(); }
  void move_memory(const Move& move) override { move.pairs(means_, kNoMargin); }
  void persist_memory(Archive& archive) override { archive(means_); }

  Margins means_;
};

/// Algorithms 2 and 3: fill in the round from the past, and keep the leading singular vectors.
class Ssvd final : public PaperMethod {
 public:
  explicit Ssvd(const EstimatorOptions& options)
      : PaperMethod(options), past_(options.paper.window, 0) {}

 private:
  Margins infer() override {
    const Signs& measured = signs();
    lowrank::Matrix filled(source_count(), target_count());
    layout().for_each([&](Pair pair, std::size_t slot) {
      filled(pair.source, pair.target) =
          measured[slot] != 0 ? static_cast<float>(measured[slot]) : imputed_[slot];
    });
    const lowrank::Matrix y = lowrank::best_approximation(filled, paper().rank);
    return tabulate([&](Pair pair) { return y(pair.source, pair.target); });
  }

  /// A pair with no result in the window keeps the value it had.
  void remember() override {
    past_.push(signs());
    const auto decay = static_cast<float>(1 - paper().damping);
    std::vector<float> sums(imputed_.size());
    std::vector<float> weights(imputed_.size());
    for (const Signs& round : past_.rounds()) {
      for (std::size_t slot = 0; slot < round.size(); ++slot) {
        const auto sign = static_cast<float>(round[slot]);
        sums[slot] = decay * sums[slot] + sign;
        weights[slot] = decay * weights[slot] + sign * sign;
      }
    }
    for (std::size_t slot = 0; slot < imputed_.size(); ++slot) {
      if (weights[slot] > 0) imputed_[slot] = sums[slot] / weights[slot];
    }
  }

  void move_memory(const Move& move) override {
    past_.move_state(move);
    move.pairs(imputed_);
  }

  void persist_memory(Archive& archive) override {
    past_.persist(archive);
    archive(imputed_);
  }

  Window<std::int8_t> past_;
  std::vector<float> imputed_;
};

/// Section 3.3: CANDECOMP/PARAFAC on the results in the window, whose last slice is this round.
class Tensor final : public PaperMethod {
 public:
  explicit Tensor(const EstimatorOptions& options)
      : PaperMethod(options), past_(options.paper.window - 1, 0) {}

 private:
  Margins infer() override {
    std::vector<lowrank::TensorEntry> entries;
    std::uint32_t slices = 0;
    // A round without results is no slice, so the latest with any stands in for it.
    const auto add_slice = [&](const Signs& round) {
      const std::size_t before = entries.size();
      layout().for_each([&](Pair pair, std::size_t slot) {
        if (round[slot] == 0) return;
        entries.push_back({{pair.source, pair.target, slices}, static_cast<float>(round[slot])});
      });
      if (entries.size() > before) ++slices;
    };
    for (const Signs& round : past_.rounds()) add_slice(round);
    add_slice(signs());
    if (slices == 0) return tabulate([](Pair) { return 0.0F; });

    const lowrank::TensorFit fit =
        lowrank::fit_tensor({source_count(), target_count(), slices}, entries,
                            {.rank = paper().rank,
                             .ridge = static_cast<float>(paper().ridge),
                             .tolerance = 0.005,
                             .seed = options().seed});
    return tabulate([&](Pair pair) { return fit.at(pair.source, pair.target, slices - 1); });
  }

  void remember() override { past_.push(signs()); }
  void move_memory(const Move& move) override { past_.move_state(move); }
  void persist_memory(Archive& archive) override { past_.persist(archive); }

  Window<std::int8_t> past_;
};

}  // namespace

std::unique_ptr<Method> make_ewm(const EstimatorOptions& options) {
  return std::make_unique<Ewm>(options);
}

std::unique_ptr<Method> make_ssvd(const EstimatorOptions& options) {
  return std::make_unique<Ssvd>(options);
}

std::unique_ptr<Method> make_tensor(const EstimatorOptions& options) {
  return std::make_unique<Tensor>(options);
}

}  // namespace sonde::mesh
