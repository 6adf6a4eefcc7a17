#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sonde/pairs.hpp"

namespace sonde {

/// Something that may be making probes fail.
struct Fault {
  enum class Kind { kSource, kTarget, kGroup, kMesh, kPair };

  Kind kind = Kind::kMesh;
  /// An endpoint's name, a group's label such as "site=paris", "a -> b" for a pair, or "mesh".
  std::string subject;
  /// That it is at fault now.
  float probability = 0;
  /// The share of its pairs that it is expected to break.
  float severity = 0;
  /// The endpoints that it takes in; none for the mesh. A group with both fails between the two.
  std::vector<std::uint32_t> sources = {};
  std::vector<std::uint32_t> targets = {};
};

/// Why a pair is believed to be as it is.
struct Explanation {
  float probability = 0;
  /// Rounds since its last real probe, 0 being this one; unset if it never had one.
  std::optional<std::size_t> age;
  /// What that probe found.
  std::optional<Result> last_result;
  /// What would be to blame for a failure, likeliest first.
  std::vector<Fault> causes;
  /// The latest round's results that share the pair's source or its target.
  std::vector<Result> probes;
};

/// How forecasts fared on probes drawn uniformly at random, scored before the model saw them.
struct Audit {
  std::size_t probes = 0;
  std::size_t failures = 0;
  std::size_t wrong = 0;
  /// Wrong verdicts had each pair's last result been repeated.
  std::size_t wrong_if_repeated = 0;
  /// The sum of squared errors of the probabilities.
  double squared_error = 0;
};

/// The causes behind an estimator's beliefs, as of the results told so far.
class Diagnosis {
 public:
  /// The age of a pair that was never probed.
  static constexpr std::uint16_t kNever = 0xffff;

  virtual ~Diagnosis() = default;

  /// The sources, targets, groups and the mesh whose probability of being at fault is at least
  /// `least`, likeliest first. With 0, all of them.
  virtual std::vector<Fault> faults(float least) = 0;

  virtual Explanation explain(Pair pair) = 0;

  /// Rounds since the last real probe of `ages.size()` pairs, from `first` on along its row.
  virtual void read_ages(Pair first, std::span<std::uint16_t> ages) = 0;

  /// Totals over all ended rounds.
  virtual Audit audit() const = 0;
};

}  // namespace sonde
