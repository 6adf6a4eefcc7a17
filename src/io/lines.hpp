#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.hpp"

namespace sonde::io {

constexpr std::size_t kMaxLineBytes = std::size_t{16} << 20U;
constexpr std::size_t kMaxInputBytes = std::size_t{256} << 30U;  // once unpacked

/// The lines of a UTF-8 file, whatever their endings, without copying them.
class LineReader {
 public:
  explicit LineReader(const std::string& path) : LineReader(input_name(path), open_input(path)) {}
  LineReader(std::string name, std::unique_ptr<Input> input);

  /// Gives the next line without its ending, valid until the next call. False at the end.
  bool next(std::string_view& line) {
    std::size_t length = unread_.find(terminator_);
    while (length == std::string_view::npos) {
      if (!refill()) return false;
      length = unread_.find(terminator_);
    }
    line = unread_.substr(0, length);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());  // `cat a b`
    unread_.remove_prefix(length + 1);
    ++line_number_;
    return true;
  }

  /// The unread text, 64 KiB of it at least if there is that much, without consuming any.
  std::string_view peek();

  /// The number of the line that `next` gave last, from 1.
  std::size_t line_number() const { return line_number_; }
  const std::string& name() const { return name_; }

  /// Refuses the file: "name:line: problem".
  [[noreturn]] void refuse_line(std::size_t line, std::string_view problem) const;

 private:
  static constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

  bool refill();
  void inspect_start();

  std::string name_;
  std::unique_ptr<Input> input_;
  std::vector<char> buffer_;
  std::string_view unread_;
  char terminator_ = '\n';
  bool inspected_ = false;
  bool ended_ = false;
  std::size_t line_number_ = 0;
  std::size_t bytes_read_ = 0;
};

}  // namespace sonde::io
