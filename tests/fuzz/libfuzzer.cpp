// libFuzzer's entry points. scripts/fuzz names the target in $SONDE_FUZZ_TARGET. An input's first
// byte picks one of the target's parsers.

#include <csignal>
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
  for (char choice = 0; const sonde::test::Parser& parser : chosen_target().parsers) {
    for (const std::string& seed : parser.seeds) {
      std::ofstream(corpus / fmt::format("seed{}", ++number)) << choice << seed;
    }
    ++choice;
  }
  // A run is limited by processor time, which a busy machine does not shorten. On SIGUSR1,
  // libFuzzer stops in good order.
  return std::signal(SIGXCPU, [](int /*signal*/) { (void)std::raise(SIGUSR1); }) == SIG_ERR ? 1 : 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const auto& parsers = chosen_target().parsers;
  try {
    parsers[data[0] % parsers.size()].parse({reinterpret_cast<const char*>(data) + 1, size - 1});
  } catch (const sonde::InputError&) {
    return 0;  // a refusal is a right answer
  }
  return 0;
}
