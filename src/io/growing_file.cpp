#include "io/growing_file.hpp"

#include <sys/stat.h>

#include <chrono>
#include <thread>
#include <utility>

namespace sonde::io {
namespace {

class GrowingFile : public Input {
 public:
  explicit GrowingFile(std::string path) : path_(std::move(path)) { open(); }

  std::size_t read(std::span<char> into) override {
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

 private:
  void open() {
    file_ = open_plain_input(path_);
    ::stat(path_.c_str(), &opened_);
    position_ = 0;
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
};

}  // namespace

std::unique_ptr<Input> open_growing_file(const std::string& path) {
  return std::make_unique<GrowingFile>(path);
}

}  // namespace sonde::io
