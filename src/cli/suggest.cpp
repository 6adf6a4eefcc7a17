// What the shells' completion scripts, in deploy/completion, ask on each Tab.

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <span>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace sonde::cli {
namespace {

template <typename Item>
const Item* named(const std::vector<Item>& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

/// The words that `typed` could become after `before`, a line each, with a tab and their help.
std::string suggestions(const Syntax& program, std::span<const std::string> before,
                        const std::string& typed) {
  const Syntax* command = &program;
  for (const std::string& word : before) {
    if (const Syntax* inner = named(command->commands, word)) command = inner;
  }
  std::string lines;
  const auto offer = [&](const std::string& word, const std::string& help) {
    if (word.starts_with(typed)) lines += fmt::format("{}\t{}\n", word, help);
  };

  const OptionSyntax* option = before.empty() ? nullptr : named(command->options, before.back());
  if (option != nullptr && !option->value_name.empty()) {
    const std::vector<std::string> choices = absl::StrSplit(option->value_name, '|');
    const auto is_placeholder = [](const std::string& word) { return std::isupper(word[0]) != 0; };
    for (const std::string& choice : choices) {
      if (!is_placeholder(choice)) offer(choice, "");
    }
  } else if (typed.starts_with('-')) {
    for (const OptionSyntax& each : command->options) offer(each.name, each.help);
    offer("--help", "Show the options");
  } else {
    for (const Syntax& each : command->commands) offer(each.name, each.summary);
  }
  return lines;
}

}  // namespace

void add_suggest(Command& program) {
  const auto words = std::make_shared<std::vector<std::string>>();
  Command command = program.hidden("suggest", "Suggest how the last of these words could end");
  command.texts("words", *words, "What follows `sonde` on the command line").required();
  command.action([words, program] {
    print_result(
        suggestions(program.syntax(), std::span(*words).first(words->size() - 1), words->back()));
  });
}

}  // namespace sonde::cli
