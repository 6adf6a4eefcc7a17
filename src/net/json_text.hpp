#pragma once

#include <string>
#include <string_view>

namespace sonde::net {

/// Text as a JSON string, for files that need no more of JSON than this.
std::string json_string(std::string_view text);

}  // namespace sonde::net
