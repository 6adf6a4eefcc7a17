#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace sonde::io {

/// An archive that ends early or fails its checks. Readers add the file and the line.
class DamagedArchive : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A stream of bytes.
class Input {
 public:
  virtual ~Input() = default;

  /// Reads what is at hand, waiting only if nothing is. Returns 0 at the end.
  virtual std::size_t read(std::span<char> into) = 0;
};

/// Opens a file, or standard input for "-". Gzip and Zstandard are unpacked, whatever the name.
std::unique_ptr<Input> open_input(const std::string& path);

/// The same without unpacking, and so without reading anything yet.
std::unique_ptr<Input> open_plain_input(const std::string& path);

/// What messages call that path.
std::string input_name(const std::string& path);

}  // namespace sonde::io
