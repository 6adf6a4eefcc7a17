#pragma once

// Hot loops are written once, on Highway, and compiled for each instruction set. Highway's own
// dispatch is not used: it lives in a shared library that, in Debian 12, spends 4 ms calibrating a
// timer whenever a program starts, which is longer than most of our commands run.

#include <array>
#include <cstddef>

namespace sonde {

enum class InstructionSet { kBaseline, kAvx2, kAvx512 };

/// The widest that this processor has.
InstructionSet widest_instruction_set();

/// The one in use. Only tests change it.
inline InstructionSet& instruction_set() {
  static InstructionSet chosen = widest_instruction_set();
  return chosen;
}

/// `wider` holds null for a set that was not compiled.
template <typename Function>
Function* for_instruction_set(Function* baseline, const std::array<Function*, 2>& wider) {
  const auto level = static_cast<std::size_t>(instruction_set());
  return level > 0 && wider[level - 1] != nullptr ? wider[level - 1] : baseline;
}

}  // namespace sonde

/// The version of a function in HWY_NAMESPACE that suits this processor.
#define SONDE_DISPATCH(function)                      \
  for_instruction_set(&HWY_STATIC_DISPATCH(function), \
                      {HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function)})
