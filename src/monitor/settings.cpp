#include "monitor/settings.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <sstream>

#include "base/errors.hpp"
#include "io/lines.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "monitor/yaml_mistakes.hpp"

namespace sonde::monitor {

namespace {

/// At a comma outside any brackets, yaml-cpp starts empty documents for ever, and LoadAll keeps
/// them all. This goes through the text first, and throws when two start at one place.
class StrayCommaFinder final : public YAML::EventHandler {
 public:
  void search(const std::string& text) {
    std::istringstream stream(text);
    for (YAML::Parser parser(stream); parser.HandleNextDocument(*this);) {
    }
  }

 private:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(Mark mark) override {
    if (std::exchange(last_start_, mark.pos) != mark.pos) return;
    throw YAML::ParserException(mark, "a comma or another mark stands outside any value");
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark /*mark*/, Anchor /*anchor*/) override {}
  void OnAlias(Mark /*mark*/, Anchor /*anchor*/) override {}
  void OnScalar(Mark /*mark*/, Text /*tag*/, Anchor /*anchor*/, Text /*value*/) override {}
  void OnSequenceStart(Mark /*mark*/, Text /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark /*mark*/, Text /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}
  void OnMapEnd() override {}

  int last_start_ = -1;
};

}  // namespace

struct Setting::File {
  std::string path;
  /// Aliases can make a small file huge, or endless.
  std::size_t visits_left = 20'000'000;
};

std::string read_text_file(const std::string& path) {
  constexpr std::size_t kMaxBytes = 64U << 20U;
  io::LineReader lines(path);
  std::string text;
  for (std::string_view line; lines.next(line); text.append(line).push_back('\n')) {
    if (text.size() > kMaxBytes) refuse("{} is larger than 64 MB", path);
  }
  return text;
}

Setting::Setting(std::shared_ptr<File> file, std::shared_ptr<const YAML::Node> node,
                 std::string key, int line)
    : file_(std::move(file)), node_(std::move(node)), key_(std::move(key)), line_(line) {}

Setting Setting::load(const std::string& path) {
  const std::string text = read_text_file(path);
  try {
    StrayCommaFinder().search(text);
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    const Setting file(std::make_shared<File>(File{path}), nullptr, "", 1);
    if (documents.size() > 1) file.child(documents[1], "").refuse("only one document is read");
    return documents.empty() ? file : file.child(documents[0], "");
  } catch (const YAML::Exception& error) {
    const auto [line, cause] =
        explain_yaml_error(text, {static_cast<std::size_t>(error.mark.line + 1), error.msg});
    sonde::refuse("{}:{}: {}", io::input_name(path), line, cause);
  }
}

Setting Setting::child(const YAML::Node& node, std::string key) const {
  if (--file_->visits_left == 0) refuse("the file expands to too many values");
  if (node.IsNull()) return {file_, nullptr, std::move(key), line_};
  return {file_, std::make_shared<YAML::Node>(node), std::move(key), node.Mark().line + 1};
}

Setting::operator bool() const { return node_ != nullptr; }
bool Setting::is_map() const { return node_ && node_->IsMap(); }

std::string Setting::place() const {
  return fmt::format("{}:{}", io::input_name(file_->path), line_);
}

void Setting::refuse(std::string_view problem) const {
  sonde::refuse("{}: {}{}{}", place(), io::printable(key_), key_.empty() ? "" : ": ", problem);
}

std::vector<std::pair<std::string, Setting>> Setting::entries() const {
  std::vector<std::pair<std::string, Setting>> found;
  if (!node_) return found;
  if (!is_map()) refuse("expected keys with values");
  std::set<std::string> seen;
  for (const auto& entry : *node_) {
    const Setting name = child(entry.first, "");
    const std::string key = name.text();
    if (key == "<<") name.refuse("merge keys are not supported; use a plain alias");
    if (!seen.insert(key).second) name.refuse(fmt::format("{} is given twice", io::quoted(key)));
    Setting value = name.child(entry.second, key);
    value.line_ = name.line_;
    found.emplace_back(key, std::move(value));
  }
  return found;
}

Setting Setting::operator[](const std::string& key) const {
  if (!node_) return {file_, nullptr, key, line_};
  if (!is_map()) refuse("expected keys with values");
  const YAML::Node value = (*node_)[key];
  return value.IsDefined() ? child(value, key) : Setting(file_, nullptr, key, line_);
}

Setting Setting::required(const std::string& key) const {
  Setting value = (*this)[key];
  if (!value) refuse(fmt::format("{} is missing", io::quoted(key)));
  return value;
}

void Setting::allow(const std::vector<std::string_view>& keys) const {
  for (const auto& [key, value] : entries()) {
    if (std::ranges::count(keys, key) == 0) {
      value.refuse(fmt::format("unknown key; expected one of {}", fmt::join(keys, ", ")));
    }
  }
}

std::vector<Setting> Setting::items() const {
  if (!node_) return {};
  if (!node_->IsSequence()) return {*this};
  std::vector<Setting> found;
  for (const auto& item : *node_) found.push_back(child(item, key_));
  return found;
}

std::string Setting::text() const {
  if (!node_ || !node_->IsScalar()) refuse("expected one value");
  return node_->Scalar();
}

std::string Setting::path() const {
  if (!node_) return "";
  return (std::filesystem::path(file_->path).parent_path() / text()).lexically_normal();
}

std::size_t Setting::choice(std::initializer_list<std::string_view> words) const {
  if (!node_) return 0;
  const auto* const found = std::ranges::find(words, absl::AsciiStrToLower(text()));
  if (found == words.end()) {
    refuse(fmt::format("{} is not one of {}", io::quoted(text()), fmt::join(words, ", ")));
  }
  return found - words.begin();
}

bool Setting::flag(bool fallback) const {
  return node_ ? choice({"true", "false", "yes", "no"}) % 2 == 0 : fallback;
}

double Setting::duration(double fallback) const {
  constexpr double kCentury = 3.2e9;
  const double seconds = node_ ? io::parse_duration(text()).value_or(0) : fallback;
  if (node_ && (seconds < 0.001 || seconds > kCentury)) {
    refuse(fmt::format("{} is not a length of time, such as 500ms, 90s or 2h", io::quoted(text())));
  }
  return seconds;
}

std::size_t Setting::whole(std::size_t least, std::size_t most, std::size_t fallback) const {
  if (!node_) return fallback;
  const double number = io::parse_plain_number(text()).value_or(-1);
  if (number != std::floor(number) || number < static_cast<double>(least) ||
      number > static_cast<double>(most)) {
    refuse(fmt::format("expected a whole number from {} to {}", least, io::with_commas(most)));
  }
  return static_cast<std::size_t>(number);
}

}  // namespace sonde::monitor
