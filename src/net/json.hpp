#pragma once

// JSON that comes from the network. Whatever is wrong with it is an InputError.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace sonde::net {

using Json = nlohmann::ordered_json;

Json parse_json(std::string_view text);

/// One line. Bytes that are not UTF-8 become U+FFFD.
std::string dump_json(const Json& json);

// An object's members. One that is absent or null takes the fallback, or is refused without one.
std::string text_at(const Json& object, const char* key,
                    const std::optional<std::string>& fallback = std::nullopt);
/// From 0 to 2^53.
double number_at(const Json& object, const char* key,
                 std::optional<double> fallback = std::nullopt);
bool flag_at(const Json& object, const char* key, bool fallback);
/// Empty if absent.
const Json& array_at(const Json& object, const char* key);
const Json& object_at(const Json& object, const char* key);

}  // namespace sonde::net
