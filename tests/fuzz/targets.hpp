#pragma once

// Every parser of outside text that Sonde has written itself, with some input to start from. The
// test suite runs each for a moment, and scripts/fuzz runs them under libFuzzer.

#include <string>
#include <string_view>
#include <vector>

namespace sonde::test {

struct FuzzTarget {
  std::string name;
  /// May throw InputError. Any other exception, or a crash, is a fault.
  void (*parse)(std::string_view input);
  std::vector<std::string> seeds;
};

std::vector<FuzzTarget> fuzz_targets();

}  // namespace sonde::test
