#include "io/input.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"

namespace sonde::io {
namespace {

class File final : public Input {
 public:
  explicit File(const std::string& path)
      : name_(input_name(path)),
        descriptor_(path == "-" ? ::dup(STDIN_FILENO)
                                : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) refuse("{}: {}", name_, std::strerror(errno));
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() override { ::close(descriptor_); }

  /// The first bytes, which `read` will still return: a pipe cannot be rewound.
  std::string_view peek(std::size_t count) {
    char byte = 0;
    while (peeked_.size() < count && read_descriptor({&byte, 1}) == 1) peeked_ += byte;
    return peeked_;
  }

  std::size_t read(std::span<char> into) override {
    if (peeked_.empty()) return read_descriptor(into);
    const std::size_t count = peeked_.copy(into.data(), into.size());
    peeked_.erase(0, count);
    return count;
  }

 private:
  std::size_t read_descriptor(std::span<char> into) const {
    while (true) {
      const ssize_t count = ::read(descriptor_, into.data(), into.size());
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) refuse("{}: {}", name_, std::strerror(errno));
    }
  }

  std::string name_;
  int descriptor_;
  std::string peeked_;
};

/// Feeds a decompressor, and notices an archive that stops in the middle of a frame.
class Archive : public Input {
 public:
  explicit Archive(std::unique_ptr<Input> file) : file_(std::move(file)) {}

  std::size_t read(std::span<char> into) final {
    while (true) {
      if (!unread_.empty() || !between_frames_) {
        const Step step = unpack(unread_, into);
        unread_ = unread_.subspan(step.consumed);
        between_frames_ = step.frame_ended;
        if (step.produced > 0) return step.produced;
      }
      if (!unread_.empty()) continue;
      unread_ = std::span(packed_).first(file_->read(packed_));
      if (!unread_.empty()) continue;
      if (between_frames_) return 0;
      throw DamagedArchive("the archive is truncated; expected more compressed data");
    }
  }

 protected:
  struct Step {
    std::size_t consumed;
    std::size_t produced;
    bool frame_ended;
  };
  virtual Step unpack(std::span<char> from, std::span<char> into) = 0;

  [[noreturn]] static void damaged(const char* why) {
    throw DamagedArchive(fmt::format("the archive is damaged: {}", why));
  }

 private:
  std::unique_ptr<Input> file_;
  std::vector<char> packed_ = std::vector<char>(std::size_t{1} << 17U);
  std::span<char> unread_;
  bool between_frames_ = true;
};

class Gzip final : public Archive {
 public:
  explicit Gzip(std::unique_ptr<Input> file) : Archive(std::move(file)) {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  Step unpack(std::span<char> from, std::span<char> into) override {
    stream_.next_in = reinterpret_cast<Bytef*>(from.data());
    stream_.avail_in = static_cast<uInt>(from.size());
    stream_.next_out = reinterpret_cast<Bytef*>(into.data());
    stream_.avail_out = static_cast<uInt>(into.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      damaged(stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    const Step step{from.size() - stream_.avail_in, into.size() - stream_.avail_out,
                    status == Z_STREAM_END};
    if (step.frame_ended) inflateReset(&stream_);  // `cat a.gz b.gz` is an archive too
    return step;
  }

  z_stream stream_{};
};

class Zstandard final : public Archive {
 public:
  using Archive::Archive;

 private:
  Step unpack(std::span<char> from, std::span<char> into) override {
    ZSTD_inBuffer packed{from.data(), from.size(), 0};
    ZSTD_outBuffer plain{into.data(), into.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_.get(), &plain, &packed);
    if (ZSTD_isError(status)) damaged(ZSTD_getErrorName(status));
    return {packed.pos, plain.pos, status == 0};
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<Input> open_input(const std::string& path) {
  auto file = std::make_unique<File>(path);
  const std::string_view magic = file->peek(4);
  if (magic.starts_with("\x1f\x8b")) return std::make_unique<Gzip>(std::move(file));
  if (magic == "\x28\xb5\x2f\xfd") return std::make_unique<Zstandard>(std::move(file));
  return file;
}

std::unique_ptr<Input> open_plain_input(const std::string& path) {
  return std::make_unique<File>(path);
}

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace sonde::io
