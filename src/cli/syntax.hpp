#pragma once

#include <string>
#include <vector>

namespace sonde::cli {

struct OptionSyntax {
  std::string name;        ///< "--seed", or "TABLE" for a positional argument
  std::string value_name;  ///< "N", or choices as "ar|arma"; empty for a flag
  std::string shown_default;
  std::string help;
  std::string heading;  ///< empty for a command's main options
  bool required = false;
  bool repeats = false;

  bool is_positional() const { return !name.starts_with('-'); }
  bool operator==(const OptionSyntax&) const = default;
};

/// What a command takes, as it was declared. The reference and shell completion are made from it.
struct Syntax {
  std::string name;
  std::string summary;
  std::string footer;
  std::vector<OptionSyntax> options = {};
  std::vector<Syntax> commands = {};
};

}  // namespace sonde::cli
