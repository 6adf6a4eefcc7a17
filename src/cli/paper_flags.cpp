#include "cli/mesh_commands.hpp"

namespace sonde::cli {

void add_paper_flags(Command& command, PaperOptions& options) {
  using Norm = PaperOptions::Norm;
  using Trust = PaperOptions::Trust;
  const std::initializer_list<Option> flags = {
      command.flag("--smooth", options.smooth, "Average each pair's margins over the window"),
      command.number("--penalty", options.penalty, 1e-3, 1e4,
                     "mmmf(a), smf(a): C, the weight of the loss against the norm"),
      command.choice("--norm", options.norm, {{"max", Norm::kMax}, {"trace", Norm::kTrace}},
                     "mmmf(a): the matrix norm"),
      command.number(
          "--uncertain", options.uncertain_share, 0, 1,
          "mmmfa, smf(a): share of probes aimed at uncertain pairs; the rest are random"),
      command.number("--first-batch", options.first_batch, 0.01, 1,
                     "mmmfa, smfa: share of the allowance in the first batch"),
      command.number("--later-batch", options.later_batch, 0.01, 1,
                     "mmmfa, smfa: share of the allowance in each later batch"),
      command.number("--borrow", options.borrowed, 0, 100,
                     "smf(a): confident verdicts carried over, per probe"),
      command.choice("--trust", options.trust,
                     {{"sensitivity", Trust::kSensitivity}, {"precision", Trust::kPrecision}},
                     "smf(a): the score that weighs those verdicts"),
      command.number("--tolerance", options.tolerance, 1e-4, 0.5,
                     "mmmf(a), smf(a): the relative duality gap at which a solve stops"),
      command.integer("--max-rank", options.max_rank, 1, 4096,
                      "mmmf(a), smf(a): the highest rank that a solve may reach"),
      command.integer("--rank", options.rank, 1, 256, "ssvd, tensor: components to keep"),
      command.number("--ridge", options.ridge, 1e-6, 1e4, "tensor: penalty on the factors' size"),
      command.integer("--window", options.window, 1, 1000,
                      "ssvd, tensor, --smooth: rounds to look back over"),
      command.number("--damping", options.damping, 0.001, 1,
                     "ewm, ssvd, --smooth: the weight of the newest value"),
      command.number("--threshold", options.threshold, -1, 1, "A margin above this means failed"),
      command.flag("--self-calibrate", options.self_calibrate,
                   "mmmfa, smf(a): learn --uncertain from what each kind of probe finds"),
      command.flag("--detect-changes", options.detect_changes,
                   "smf(a): report abrupt changes of the whole mesh, and drop the past at each"),
  };
  for (Option flag : flags) flag.group("The methods of Feng and Germain");
}

}  // namespace sonde::cli
