#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sonde/error.hpp"

namespace YAML {
class Node;
}

namespace sonde::monitor {

/// A place in a YAML file, read strictly. Every refusal is "file:line: key: problem".
class Setting {
 public:
  static Setting load(const std::string& path);

  /// Whether the file gives a value here.
  explicit operator bool() const;
  bool is_map() const;

  /// A map's value, which may be absent.
  Setting operator[](const std::string& key) const;
  Setting required(const std::string& key) const;
  /// Refuses every other key.
  void allow(const std::vector<std::string_view>& keys) const;
  std::vector<std::pair<std::string, Setting>> entries() const;
  /// A list's items. A lone value is a list of one, and an absent one a list of none.
  std::vector<Setting> items() const;

  std::string text() const;
  std::string text(const std::string& fallback) const { return *this ? text() : fallback; }
  /// Relative to the file's folder; "" if absent.
  std::string path() const;
  /// One of several words, in any letter case; the first if absent.
  std::size_t choice(std::initializer_list<std::string_view> words) const;
  bool flag(bool fallback) const;
  double duration(double fallback) const;
  std::size_t whole(std::size_t least, std::size_t most, std::size_t fallback) const;

  /// "file:line".
  std::string place() const;
  [[noreturn]] void refuse(std::string_view problem) const;

  /// Gives a refusal by `action` this place.
  template <typename Action>
  auto blame(Action action) const {
    try {
      return action();
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }

 private:
  struct File;
  Setting(std::shared_ptr<File> file, std::shared_ptr<const YAML::Node> node, std::string key,
          int line);
  Setting child(const YAML::Node& node, std::string key) const;

  std::shared_ptr<File> file_;
  std::shared_ptr<const YAML::Node> node_;  // null if absent
  std::string key_;
  int line_;
};

/// A whole text file, with "\n" for its line endings. Refuses one of more than 64 MB.
std::string read_text_file(const std::string& path);

}  // namespace sonde::monitor
