#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <type_traits>
#include <vector>

#include "sonde/pairs.hpp"

namespace sonde::mesh {

/// Saves or restores state. One function lists the fields for both, so the two cannot drift apart:
/// `archive(round_, ages_, random_)`. Bytes are the machine's own, each field with a checksum, so
/// nothing damaged is ever handed back.
class Archive {
 public:
  explicit Archive(std::ostream& out) : out_(&out) {}
  explicit Archive(std::istream& in) : in_(&in) {}

  bool is_restoring() const { return in_ != nullptr; }

  template <typename... Fields>
  void operator()(Fields&... fields) {
    (field(fields), ...);
  }

 private:
  template <typename T>
    requires std::is_trivially_copyable_v<T>
  void field(T& value) {
    bytes(&value, sizeof value);
  }

  template <typename T>
  void field(std::vector<T>& items) {
    items.resize(size(items.size()));
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes(items.data(), items.size() * sizeof(T));
    } else {
      for (T& item : items) field(item);
    }
  }

  void field(std::string& text);
  void field(Endpoint& endpoint);
  void field(PairSet& pairs);

  std::size_t size(std::uint64_t count);
  void bytes(void* data, std::size_t count);

  std::ostream* out_ = nullptr;
  std::istream* in_ = nullptr;
  std::uint64_t checksum_ = 0;
};

}  // namespace sonde::mesh
