#include "io/json_lines.hpp"

#include <simdjson.h>

#include <charconv>
#include <new>
#include <string>

namespace sonde::io {

struct JsonLineParser::State {
  simdjson::dom::parser parser;
  std::string numbers;  ///< spelt out again, since the parser keeps only their values
};

JsonLineParser::JsonLineParser() : state_(std::make_unique<State>()) {
  if (state_->parser.allocate(1024, kMaxJsonDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
}

JsonLineParser::~JsonLineParser() = default;

std::string_view JsonLineParser::split(std::string_view line, std::vector<Field>& fields) {
  using Type = simdjson::dom::element_type;
  constexpr std::size_t kLongestNumber = 24;
  fields.clear();
  simdjson::dom::object object;
  switch (state_->parser.parse(line.data(), line.size()).get(object)) {
    case simdjson::SUCCESS:
      break;
    case simdjson::DEPTH_ERROR:
      return "the JSON is nested too deeply";
    case simdjson::UTF8_ERROR:
      return "this is not UTF-8 text";
    default:
      return "this is not valid JSON Lines; expected one whole object on each line";
  }

  // A number and its key take at least five characters, so the buffer will not have to move.
  std::string& numbers = state_->numbers;
  numbers.resize(std::max(numbers.size(), (line.size() / 5 + 1) * kLongestNumber));
  char* free = numbers.data();
  const auto spell = [&](auto number) {
    const char* const start = free;
    free = std::to_chars(free, free + kLongestNumber, number).ptr;
    return std::string_view(start, free - start);
  };
  for (const auto [key, value] : object) {
    switch (value.type()) {
      case Type::STRING:
        fields.push_back({key, value.get_string().value_unsafe()});
        break;
      case Type::INT64:
        fields.push_back({key, spell(value.get_int64().value_unsafe())});
        break;
      case Type::UINT64:
        fields.push_back({key, spell(value.get_uint64().value_unsafe())});
        break;
      case Type::DOUBLE:
        fields.push_back({key, spell(value.get_double().value_unsafe())});
        break;
      case Type::BOOL:
        fields.push_back({key, value.get_bool().value_unsafe() ? "true" : "false"});
        break;
      case Type::NULL_VALUE:
        fields.push_back({key, ""});
        break;
      default:
        break;
    }
  }
  return {};
}

}  // namespace sonde::io
