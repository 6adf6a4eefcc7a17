#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

namespace sonde::io {

constexpr std::size_t kMaxJsonDepth = 64;

/// Splits one line of JSON Lines, an object, into the cells of a table.
class JsonLineParser {
 public:
  struct Field {
    std::string_view key;
    std::string_view text;  ///< empty for null
  };

  JsonLineParser();
  ~JsonLineParser();

  /// Fills `fields`, which stay valid until the next call. Arrays and objects within are left out.
  /// Returns what is wrong with the line, or nothing.
  std::string_view split(std::string_view line, std::vector<Field>& fields);

 private:
  struct State;  // hides simdjson, which is slow to compile
  std::unique_ptr<State> state_;
};

}  // namespace sonde::io
