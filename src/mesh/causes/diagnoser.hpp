#pragma once

#include "mesh/causes/model.hpp"
#include "sonde/diagnosis.hpp"
#include "sonde/estimator.hpp"

namespace sonde::mesh::causes {

/// Puts the model's beliefs in the user's terms.
class Diagnoser final : public Diagnosis {
 public:
  Diagnoser(Estimator& estimator, Model& model, const Ledger& ledger)
      : estimator_(estimator), model_(model), ledger_(ledger) {}

  std::vector<Fault> faults(float least) override;
  Explanation explain(Pair pair) override;
  void read_ages(Pair first, std::span<std::uint16_t> ages) override;
  Audit audit() const override { return model_.audit(); }

 private:
  Fault describe(const Blame::Tier& tier, std::size_t cause) const;
  Fault own_fault(Pair pair);
  std::vector<Fault> found_blocks(const Blame::Tier& tier, float least) const;

  Estimator& estimator_;
  Model& model_;
  const Ledger& ledger_;
};

}  // namespace sonde::mesh::causes
