#include "net/json.hpp"

#include "base/errors.hpp"
#include "net/json_text.hpp"

namespace sonde::net {
namespace {

constexpr int kMaxDepth = 32;
constexpr int kMaxMembers = 1000;

/// Copying a value recurses, and an ordered object finds a key by searching, so both the depth and
/// the width of objects are bounded before parsing.
void refuse_hostile_shape(std::string_view text) {
  std::vector<int> members{0};  // of each open value, after a place for what is outside them all
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = text[at];
    if (next == '\\') ++at;
    if (next == '"') in_string = !in_string;
    if (in_string) continue;
    if (next == '[' || next == '{') members.push_back(0);
    if ((next == ']' || next == '}') && members.size() > 1) members.pop_back();
    if (members.size() - 1 > kMaxDepth) refuse("JSON may nest {} deep at most", kMaxDepth);
    if (next == ':' && ++members.back() > kMaxMembers) {
      refuse("a JSON object may have {} members at most", kMaxMembers);
    }
  }
}

const Json* member(const Json& object, const char* key) {
  if (!object.is_object()) refuse("expected a JSON object with \"{}\"", key);
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

}  // namespace

Json parse_json(std::string_view text) {
  refuse_hostile_shape(text);
  Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded()) refuse("not valid JSON");
  return json;
}

std::string dump_json(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string json_string(std::string_view text) { return dump_json(text); }

std::string text_at(const Json& object, const char* key,
                    const std::optional<std::string>& fallback) {
  const Json* const value = member(object, key);
  if (value == nullptr && fallback) return *fallback;
  if (value == nullptr || !value->is_string()) refuse("\"{}\" must be a string", key);
  return value->get<std::string>();
}

double number_at(const Json& object, const char* key, std::optional<double> fallback) {
  const Json* const value = member(object, key);
  if (value == nullptr && fallback) return *fallback;
  const double number = value != nullptr && value->is_number() ? value->get<double>() : -1;
  if (number < 0 || number > 0x1p53) refuse("\"{}\" must be a number, 0 or more", key);
  return number;
}

bool flag_at(const Json& object, const char* key, bool fallback) {
  const Json* const value = member(object, key);
  if (value != nullptr && !value->is_boolean()) refuse("\"{}\" must be true or false", key);
  return value == nullptr ? fallback : value->get<bool>();
}

const Json& array_at(const Json& object, const char* key) {
  static const Json empty = Json::array();
  const Json* const value = member(object, key);
  if (value != nullptr && !value->is_array()) refuse("\"{}\" must be an array", key);
  return value == nullptr ? empty : *value;
}

const Json& object_at(const Json& object, const char* key) {
  static const Json empty = Json::object();
  const Json* const value = member(object, key);
  if (value != nullptr && !value->is_object()) refuse("\"{}\" must be an object", key);
  return value == nullptr ? empty : *value;
}

}  // namespace sonde::net
