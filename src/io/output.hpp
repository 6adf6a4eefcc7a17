#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

namespace sonde::io {

/// A file that appears whole, on `commit`, or not at all. "-" is standard output.
class Output {
 public:
  explicit Output(const std::string& path = "-");
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view text) {
    buffer_.append(text);
    if (buffer_.size() >= kBufferBytes) flush();
  }

  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Args>(args)...);
    if (buffer_.size() >= kBufferBytes) flush();
  }

  void flush();
  void commit();

 private:
  static constexpr std::size_t kBufferBytes = 1U << 16U;

  [[noreturn]] void fail() const;

  std::string path_;
  std::string draft_;  // where the text goes until commit; empty for streams and devices
  int descriptor_ = -1;
  fmt::memory_buffer buffer_;
};

/// Refuses an output path that is one of the inputs, which writing would destroy.
void refuse_overwriting(const std::string& output, const std::string& input);

}  // namespace sonde::io
