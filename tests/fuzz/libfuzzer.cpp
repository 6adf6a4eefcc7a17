// libFuzzer's entry points. scripts/fuzz names the target in $SONDE_FUZZ_TARGET.

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/errors.hpp"
#include "fuzz/targets.hpp"

namespace {

const sonde::test::FuzzTarget& chosen_target() {
  static const auto target = [] {
    const char* const name = std::getenv("SONDE_FUZZ_TARGET");
    for (const sonde::test::FuzzTarget& candidate : sonde::test::fuzz_targets()) {
      if (name != nullptr && candidate.name == name) return candidate;
    }
    sonde::refuse("SONDE_FUZZ_TARGET names no target");
  }();
  return target;
}

}  // namespace

/// Puts the seeds in the corpus, which is the last argument.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  int number = 0;
  for (const std::string& seed : chosen_target().seeds) {
    std::ofstream(corpus / fmt::format("seed{}", ++number)) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    chosen_target().parse({reinterpret_cast<const char*>(data), size});
  } catch (const sonde::InputError&) {
    return 0;  // a refusal is a right answer
  }
  return 0;
}
