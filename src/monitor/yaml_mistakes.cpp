#include "monitor/yaml_mistakes.hpp"

#include <fmt/core.h>
#include <yaml-cpp/exceptions.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "io/pieces.hpp"
#include "io/text.hpp"

namespace sonde::monitor {
namespace {

namespace said = YAML::ErrorMsg;

struct Line {
  std::size_t number;
  std::string_view text;  // without its comment

  bool has(std::string_view part) const { return text.find(part) != std::string_view::npos; }
  std::ptrdiff_t count(char c) const { return std::ranges::count(text, c); }
};

/// The lines that hold anything, from `last` back to the first.
std::vector<Line> lines_back_from(std::size_t last, std::string_view text) {
  std::vector<Line> lines;
  std::size_t number = 0;
  io::for_each_piece(text, '\n', [&](std::string_view line) {
    const std::string_view words = io::trim(line);
    if (++number > last || words.empty() || words.starts_with('#')) return;
    lines.push_back({number, line.substr(0, line.find(" #"))});
  });
  std::ranges::reverse(lines);
  return lines;
}

std::optional<YamlMistake> find_unclosed(const std::vector<Line>& lines, char open, char close) {
  std::ptrdiff_t depth = 0;
  for (const Line& line : lines) {
    if (line.count('"') % 2 == 1) return {{line.number, "a quote opens here and never closes"}};
    depth += line.count(open) - line.count(close);
    if (depth <= 0) continue;
    return {{line.number, fmt::format("the {} here lacks its {}, or a comma, by line {}", open,
                                      close, lines.front().number)}};
  }
  return std::nullopt;
}

std::optional<YamlMistake> find_bad_indentation(const Line& line) {
  const std::string_view rest =
      line.text.substr(std::min(line.text.find_first_not_of(' '), line.text.size()));
  if (rest.starts_with('\t')) return {{line.number, "a tab is in the indentation; use spaces"}};
  if (rest.starts_with("\u00a0")) {
    return {{line.number, "a no-break space is in the indentation; use plain spaces"}};
  }
  return std::nullopt;
}

/// For a line that does not fit the block of keys or items above it.
YamlMistake explain_misfit(const Line& line, const Line& above) {
  for (const Line& suspect : {line, above}) {
    const std::string_view words = io::trim(suspect.text);
    if (words.starts_with('-') && !words.starts_with("--") && words.size() > 1 && words[1] != ' ') {
      return {suspect.number, "an item of a list needs a space after its dash"};
    }
    if (!words.starts_with('-') && !suspect.has(": ") && !words.ends_with(':')) {
      return {suspect.number, "expected key: value, with a space after the colon"};
    }
  }
  if (line.has("]:") || (!line.has("{") && line.text.find(": ") != line.text.rfind(": "))) {
    return {line.number, "a value with a colon like this needs quotes"};
  }
  return {line.number, "the indentation does not line up with the lines above"};
}

}  // namespace

YamlMistake explain_yaml_error(const std::string& text, const YamlMistake& error) {
  const std::vector<Line> lines = lines_back_from(error.line, text);
  const std::string& what = error.cause;
  if (lines.empty()) return {error.line, io::printable(what)};
  const Line& line = lines.front();
  const Line& above = lines[std::min<std::size_t>(1, lines.size() - 1)];

  std::optional<YamlMistake> found;
  if (what == said::END_OF_MAP_FLOW || what == said::EOF_IN_SCALAR) {
    found = find_unclosed(lines, '{', '}');
  } else if (what == said::END_OF_SEQ_FLOW) {
    found = find_unclosed(lines, '[', ']');
  } else if (what == said::FLOW_END) {
    found = {line.number, "a closing bracket matches no opening one"};
  } else if (what == said::BAD_FILE) {
    found = {line.number, "the values are nested too deeply"};
  } else if (what.starts_with(said::INVALID_ESCAPE)) {
    found = {line.number, "a backslash in double quotes starts an escape; use single quotes"};
  } else if (what == said::UNKNOWN_ANCHOR || what == said::ALIAS_NOT_FOUND) {
    found = {line.number, "* names no anchor; a value that starts with * needs quotes"};
  } else {
    found = find_bad_indentation(line);
    if (!found) found = find_bad_indentation(above);
    if (!found && what == said::UNKNOWN_TOKEN) {
      found = {line.number, "a value that starts with @, % or ` needs quotes"};
    }
    const bool is_misfit = what == said::MAP_VALUE || what == said::END_OF_MAP ||
                           what == said::END_OF_SEQ || what == said::BLOCK_ENTRY;
    if (!found && is_misfit) found = explain_misfit(line, above);
  }
  return found.value_or(YamlMistake{error.line, "this is not valid YAML: " + io::printable(what)});
}

}  // namespace sonde::monitor
