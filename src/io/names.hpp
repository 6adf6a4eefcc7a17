#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sonde::io {

/// Numbers names in the order they first appear.
class NameIndex {
 public:
  std::uint32_t number(std::string_view name) {
    // Tables are mostly sorted, so the last name or the one after it usually saves the hashing.
    if (last_ < names_.size() && names_[last_] == name) return last_;
    if (++last_ >= names_.size()) last_ = 0;
    if (last_ < names_.size() && names_[last_] == name) return last_;
    const auto [entry, is_new] = numbers_.try_emplace(absl::string_view(name.data(), name.size()),
                                                      static_cast<std::uint32_t>(names_.size()));
    if (is_new) names_.emplace_back(name);
    return last_ = entry->second;
  }

  const std::vector<std::string>& names() const { return names_; }

 private:
  absl::flat_hash_map<std::string, std::uint32_t> numbers_;
  std::vector<std::string> names_;
  std::uint32_t last_ = 0;
};

}  // namespace sonde::io
