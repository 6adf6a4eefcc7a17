#include "io/lines.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"

namespace sonde::io {

LineReader::LineReader(std::string name, std::unique_ptr<Input> input)
    : name_(std::move(name)), input_(std::move(input)), buffer_(std::size_t{1} << 18U) {}

void LineReader::refuse_line(std::size_t line, std::string_view problem) const {
  refuse("{}:{}: {}", name_, line, problem);
}

std::string_view LineReader::peek() {
  while (unread_.size() < std::size_t{64} << 10U && !ended_) refill();
  return unread_;
}

bool LineReader::refill() {
  const std::size_t kept = unread_.size();
  if (kept >= kMaxLineBytes) {
    refuse_line(line_number_ + 1, fmt::format("the line is over {} MiB", kMaxLineBytes >> 20U));
  }
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  if (kept == buffer_.size()) buffer_.resize(2 * kept);

  std::size_t added = 0;
  try {
    added = input_->read(std::span(buffer_).subspan(kept));
  } catch (const DamagedArchive& error) {
    refuse_line(line_number_ + 1, error.what());
  }
  bytes_read_ += added;
  if (bytes_read_ > kMaxInputBytes) {
    refuse_line(line_number_ + 1, fmt::format("the input is over {} GiB", kMaxInputBytes >> 30U));
  }
  if (added == 0) {
    ended_ = true;
    unread_ = {buffer_.data(), kept};
    if (kept == 0 || unread_.back() == terminator_) return false;
    buffer_[kept] = terminator_;  // the last line may lack its ending
    added = 1;
  }
  unread_ = {buffer_.data(), kept + added};
  if (!inspected_) inspect_start();
  return true;
}

void LineReader::inspect_start() {
  const std::size_t end = unread_.find_first_of("\r\n");
  if (unread_.substr(0, end).find('\0') != std::string_view::npos ||
      unread_.starts_with("\xff\xfe") || unread_.starts_with("\xfe\xff")) {
    refuse_line(1, "this is not UTF-8 text; save it as UTF-8 (in a spreadsheet, \"CSV UTF-8\")");
  }
  // A carriage return is the whole line ending only if no line feed follows it.
  if (end == std::string_view::npos || unread_.substr(end) == "\r") return;
  if (unread_[end] == '\r' && unread_[end + 1] != '\n' && unread_.substr(end, 3) != "\r\r\n") {
    terminator_ = '\r';
  }
  if (unread_.starts_with(kByteOrderMark)) unread_.remove_prefix(kByteOrderMark.size());
  inspected_ = true;
}

}  // namespace sonde::io
