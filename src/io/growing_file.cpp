#include "io/growing_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "io/lines.hpp"

namespace sonde::io {
namespace {

class GrowingFile : public Input {
 public:
  explicit GrowingFile(std::string path) : path_(std::move(path)) { open(); }

  std::size_t read(std::span<char> into) override {
    // Only whole lines are passed on, lest one that was cut short run into the next file's first.
    while (whole_ == 0) {
      const std::string_view fresh(into.data(), read_more(into));
      held_ += fresh;
      if (const std::size_t last = fresh.find_last_of("\r\n"); last != std::string_view::npos)
        whole_ = held_.size() - fresh.size() + last + 1;
      if (held_.size() > kMaxLineBytes) whole_ = held_.size();  // for the reader to refuse
    }
    const std::size_t count = held_.copy(into.data(), std::min(whole_, into.size()));
    held_.erase(0, count);
    whole_ -= count;
    return count;
  }

 private:
  std::size_t read_more(std::span<char> into) {
    while (true) {
      // Looked at first, so that what the old file got before it was replaced is still read.
      const bool is_replaced = was_replaced();
      if (const std::size_t count = file_->read(into); count > 0) {
        position_ += count;
        return count;
      }
      if (is_replaced) open();
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }

  void open() {
    file_ = open_plain_input(path_);
    ::stat(path_.c_str(), &opened_);
    position_ = 0;
    held_.clear();
  }

  bool was_replaced() const {
    struct stat now{};
    return ::stat(path_.c_str(), &now) == 0 && S_ISREG(now.st_mode) &&
           (now.st_ino != opened_.st_ino || std::cmp_less(now.st_size, position_));
  }

  std::string path_;
  std::unique_ptr<Input> file_;
  struct stat opened_{};
  std::size_t position_ = 0;
  std::string held_;
  std::size_t whole_ = 0;  // how much of it is whole lines
};

}  // namespace

std::unique_ptr<Input> open_growing_file(const std::string& path) {
  return std::make_unique<GrowingFile>(path);
}

}  // namespace sonde::io
