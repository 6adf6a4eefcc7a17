#include "io/json_lines.hpp"

#include <fmt/compile.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <new>
#include <string>

namespace sonde::io {

namespace {

/// A short cut for what programs mostly write: one flat object, in ASCII, with no escape and no
/// exponent. The cells are then in the line as they stand. simdjson takes longer to set out on a
/// short line than this takes to finish it.
class PlainObject {
 public:
  explicit PlainObject(std::string_view line) : at_(line.data()), end_(at_ + line.size()) {}

  /// False for any other line, valid or not.
  bool split(std::vector<JsonLineParser::Field>& fields) {
    if (!take('{')) return false;
    do {
      JsonLineParser::Field& field = fields.emplace_back();
      if (!take('"') || !rest_of_string(field.key) || !take(':')) return false;
      if (!(take('"') ? rest_of_string(field.text) : literal(field.text))) return false;
    } while (take(','));
    return take('}') && at_ == end_;
  }

 private:
  bool take(char wanted) {
    while (at_ != end_ && *at_ == ' ') ++at_;
    if (at_ == end_ || *at_ != wanted) return false;
    ++at_;
    return true;
  }

  bool rest_of_string(std::string_view& text) {
    static constexpr auto kIsPlain = [] {
      std::array<bool, 256> is_plain{};
      for (std::size_t c = ' '; c <= '~'; ++c) is_plain[c] = c != '"' && c != '\\';
      return is_plain;
    }();
    const char* const stop = std::find_if(at_, end_, [](unsigned char c) { return !kIsPlain[c]; });
    text = {at_, stop};
    at_ = stop;
    return take('"');
  }

  bool take_digits() {
    const char* const start = at_;
    while (at_ != end_ && *at_ >= '0' && *at_ <= '9') ++at_;
    return at_ != start;
  }

  bool literal(std::string_view& text) {
    const char* const start = at_;
    if (at_ != end_ && *at_ == '-') ++at_;
    if (const char* const whole = at_; take_digits()) {
      if ((*whole == '0' && at_ - whole > 1) || at_ - whole > 18) return false;
      if (at_ != end_ && *at_ == '.') {
        ++at_;
        if (!take_digits()) return false;
      }
      text = {start, at_};
      return true;
    }
    for (const std::string_view word : {"true", "false", "null"}) {
      if (!std::string_view(start, end_).starts_with(word)) continue;
      at_ += word.size();
      text = word == "null" ? "" : word;
      return true;
    }
    return false;
  }

  const char* at_;
  const char* end_;
};

}  // namespace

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
  if (PlainObject(line).split(fields)) return {};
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
    free = fmt::format_to(free, FMT_COMPILE("{}"), number);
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
