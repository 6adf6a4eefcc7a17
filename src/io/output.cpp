#include "io/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "base/errors.hpp"
#include "io/pieces.hpp"
#include "io/text.hpp"

namespace sonde::io {

namespace fs = std::filesystem;

namespace {

/// CSV keeps names as they are, and a terminal would obey the control characters in them.
void spell_out_controls(fmt::memory_buffer& buffer) {
  std::string safe;
  for_each_piece({buffer.data(), buffer.size()}, '\n',
                 [&](std::string_view line) { safe.append(printable(line)).push_back('\n'); });
  safe.pop_back();
  buffer.clear();
  buffer.append(safe);
}

}  // namespace

Output::Output(const std::string& path) : path_(path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (path == "-" || path == "/dev/stdout") {
    path_ = "standard output";
    descriptor_ = ::dup(STDOUT_FILENO);
  } else if (fs::exists(status) && !fs::is_regular_file(status)) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    // A file that is replaced keeps its permissions, and a link to it stays a link.
    const bool replaces = fs::exists(status);
    if (replaces) path_ = fs::canonical(path);
    draft_ = fmt::format("{}.{}.part", path_, ::getpid());
    descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC,
                         replaces ? static_cast<mode_t>(status.permissions()) : 0666);
  }
  if (descriptor_ < 0) refuse("cannot write {}: {}", path, std::strerror(errno));
}

Output::~Output() {
  ::close(descriptor_);
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void Output::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

void Output::flush() {
  if (::isatty(descriptor_) == 1) spell_out_controls(buffer_);
  for (std::size_t done = 0; done < buffer_.size();) {
    const ssize_t count = ::write(descriptor_, buffer_.data() + done, buffer_.size() - done);
    if (count < 0 && errno != EINTR) fail();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  buffer_.clear();
}

void Output::commit() {
  flush();
  if (draft_.empty()) return;
  if (::fsync(descriptor_) != 0 || ::rename(draft_.c_str(), path_.c_str()) != 0) fail();
  draft_.clear();
}

void refuse_overwriting(const std::string& output, const std::string& input) {
  std::error_code ignored;
  if (fs::equivalent(output, input, ignored)) {
    refuse("{} is an input too; write to another file", output);
  }
}

}  // namespace sonde::io
