#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace sonde::report {

using Json = nlohmann::ordered_json;

/// One line of JSON. Bytes that are not UTF-8 become U+FFFD, and NaN becomes null.
inline std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace sonde::report
