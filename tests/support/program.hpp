#pragma once

#include <string>
#include <vector>

namespace sonde::test {

struct Outcome {
  int status;  ///< the exit status, or 128 + the signal
  std::string out;
  std::string err;
};

/// Runs a program from PATH, with no shell, to its end.
Outcome run_program(std::vector<std::string> command, const std::string& input = "");

/// The path of the `sonde` binary of this build.
std::string sonde_binary();

/// Runs that binary.
Outcome run_sonde(std::vector<std::string> arguments, const std::string& input = "");

}  // namespace sonde::test
