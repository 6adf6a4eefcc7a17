#pragma once

// The folder web/, as embed.cmake puts it into the binary.

#include <string>
#include <string_view>

namespace sonde::web {

struct Script {
  std::string_view code;
  std::string_view sha256;  ///< in hexadecimal
};

extern const std::string_view kStyle;
extern const Script kPageScript;
extern const Script kReportScript;

/// A whole HTML document, in which `script` draws `json`. It may run no other script and load
/// nothing; only the page may call its own server.
std::string document(const Script& script, std::string_view json);

}  // namespace sonde::web
