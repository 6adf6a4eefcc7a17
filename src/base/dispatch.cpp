#include "base/dispatch.hpp"

namespace sonde {

InstructionSet widest_instruction_set() {
#ifdef __x86_64__
  __builtin_cpu_init();  // in case a program calls us before main
  if (__builtin_cpu_supports("x86-64-v4")) return InstructionSet::kAvx512;
  if (__builtin_cpu_supports("x86-64-v3")) return InstructionSet::kAvx2;
#endif
  return InstructionSet::kBaseline;
}

}  // namespace sonde
