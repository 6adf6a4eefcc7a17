#pragma once

// Every parser of outside text that Sonde has written itself, with some input to start from. The
// test suite runs each for a moment, and scripts/fuzz runs them under libFuzzer.

#include <string>
#include <string_view>
#include <vector>

namespace sonde::test {

struct Parser {
  /// May throw InputError. Any other exception, or a crash, is a fault.
  void (*parse)(std::string_view input);
  std::vector<std::string> seeds;
};

/// Parsers that share one run of libFuzzer.
struct FuzzTarget {
  std::string name;
  std::vector<Parser> parsers;
};

std::vector<FuzzTarget> fuzz_targets();

/// Of what comes over the network, and of the files that the server reads.
std::vector<Parser> monitor_parsers();

/// The path of a file in memory that holds `content`, until the next call.
std::string as_file(std::string_view content);

}  // namespace sonde::test
