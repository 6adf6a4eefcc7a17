#pragma once

#include <cstddef>
#include <string>

namespace sonde::monitor {

struct YamlMistake {
  std::size_t line;  ///< from 1
  std::string cause;
};

/// yaml-cpp says what its scanner met, often a line late. This says what the writer of `text` most
/// likely did. It quotes nothing from the file, which may hold secrets.
YamlMistake explain_yaml_error(const std::string& text, const YamlMistake& error);

}  // namespace sonde::monitor
