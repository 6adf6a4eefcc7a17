#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/syntax.hpp"
#include "sonde/spelling.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace sonde::cli {

/// A declared option, to be refined.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& required();
  /// What the help calls the value, such as "FILE".
  Option& value_name(const std::string& name);
  /// The default as the help shows it.
  Option& shown_default(const std::string& text);
  /// The heading that the help lists it under.
  Option& group(const std::string& heading);

 private:
  CLI::Option* option_;
};

/// A subcommand being declared. It hides CLI11, which costs half a minute in every file that
/// includes it. A name without dashes is a positional argument. Targets must outlive the parse:
/// keep them in a shared_ptr that the action holds.
class Command {
 public:
  explicit Command(CLI::App* app) : app_(app) {}

  Command subcommand(const std::string& name, const std::string& summary);
  /// A subcommand that only holds others.
  Command family(const std::string& name, const std::string& summary);
  /// A subcommand that the help and the reference leave out.
  Command hidden(const std::string& name, const std::string& summary);
  /// All that has been declared.
  Syntax syntax() const;
  /// What to do once the whole command line is read.
  void action(std::function<void()> run);
  /// Text at the foot of the help, such as an example.
  void footer(const std::string& text);

  Option flag(const std::string& name, bool& target, const std::string& help);
  Option text(const std::string& name, std::string& target, const std::string& help);
  Option texts(const std::string& name, std::vector<std::string>& target, const std::string& help);
  /// A length of time such as 90s or 2h, in seconds, above 0.
  Option duration(const std::string& name, double& target, const std::string& help);
  /// A date, or a Unix time, as seconds since the epoch.
  Option moment(const std::string& name, double& target, const std::string& help);
  /// A real number, or a percentage, from `least` to `most`.
  Option number(const std::string& name, double& target, double least, double most,
                const std::string& help);
  /// Any other value. `parse` throws InputError with what it expected.
  Option parsed(const std::string& name, std::function<void(const std::string&)> parse,
                const std::string& help);

  /// A whole number from `least` to `most`.
  template <typename Integer>
  Option integer(const std::string& name, Integer& target, std::uint64_t least, std::uint64_t most,
                 const std::string& help) {
    const auto parse = [&target, least, most](const std::string& value) {
      target = static_cast<Integer>(parse_integer(value, least, most));
    };
    Option option = parsed(name, parse, help).value_name("N");
    return std::cmp_less(target, least) ? option : option.shown_default(std::to_string(target));
  }

  /// One of several words, in any letter case.
  template <typename Value>
  Option choice(const std::string& name, Value& target,
                const std::vector<std::pair<std::string, Value>>& choices,
                const std::string& help) {
    std::vector<std::string> words;
    std::string current;
    for (const auto& [word, value] : choices) {
      words.push_back(word);
      if (value == target) current = word;
    }
    const auto pick = [&target, choices](std::size_t index) { target = choices[index].second; };
    return word(name, words, pick, help).shown_default(current);
  }

  // Options that mean the same in every command that has them.
  void json_option(bool& json);
  void seed_option(std::uint64_t& seed);
  /// For a command that draws nothing at random, so that a script can give every command a seed.
  void unused_seed_option();
  void threads_option();
  void spelling_options(Spelling& spelling);

 private:
  static std::uint64_t parse_integer(std::string_view text, std::uint64_t least,
                                     std::uint64_t most);
  Option word(const std::string& name, const std::vector<std::string>& words,
              std::function<void(std::size_t)> pick, const std::string& help);

  CLI::App* app_;
};

/// Declares the commands, runs the one that was called, and returns the exit status.
int run(int argc, char** argv, const std::function<void(Command& program)>& declare);

}  // namespace sonde::cli
