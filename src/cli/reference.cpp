// The man page and docs/commands.md, written from the commands' own declarations.

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace sonde::cli {
namespace {

constexpr const char* kConventions =
    "A file named - is standard input, and .gz and .zst files are read as they are. Results go to "
    "standard output and messages to standard error. An output file appears whole or not at all. "
    "Times are written as RFC 3339 in UTC.";
constexpr const char* kExitStatus =
    "The exit status is 0 on success, 2 for a wrong call or bad input, and 1 otherwise.";

/// The commands that do something, under their whole names, such as "sonde simulate mesh".
std::vector<Syntax> leaves(const Syntax& program) {
  std::vector<Syntax> found;
  for (const Syntax& command : program.commands) {
    for (Syntax leaf : command.commands.empty() ? std::vector{command} : command.commands) {
      leaf.name =
          fmt::format("sonde {}{}", command.commands.empty() ? "" : command.name + " ", leaf.name);
      found.push_back(std::move(leaf));
    }
  }
  return found;
}

/// A command's options under one heading.
struct Section {
  std::string heading;
  std::vector<OptionSyntax> options = {};
  std::string same_as = {};  ///< an earlier command that has just these, so they are not repeated
};

std::vector<OptionSyntax> options_under(const std::string& heading, Syntax command) {
  std::erase_if(command.options, [&](const auto& option) { return option.heading != heading; });
  std::ranges::stable_partition(command.options, &OptionSyntax::is_positional);
  return std::move(command.options);
}

std::vector<Section> sections(const Syntax& command, const std::vector<Syntax>& all) {
  std::vector<Section> found{{"", options_under("", command)}};
  for (const OptionSyntax& option : command.options) {
    if (std::ranges::count(found, option.heading, &Section::heading) > 0) continue;
    Section section{option.heading, options_under(option.heading, command)};
    const Syntax& first = *std::ranges::find_if(all, [&](const Syntax& other) {
      return options_under(section.heading, other) == section.options;
    });
    found.push_back(first.name == command.name ? section : Section{option.heading, {}, first.name});
  }
  return found;
}

std::string spelt(const OptionSyntax& option) {
  if (option.is_positional()) return option.name + (option.repeats ? "..." : "");
  return option.value_name.empty() ? option.name : option.name + " " + option.value_name;
}

std::string usage(const Syntax& command) {
  std::string text = command.name;
  bool has_more = false;
  for (const OptionSyntax& option : command.options) {
    if (option.required) {
      text += fmt::format(" {}", spelt(option));
    } else if (option.is_positional()) {
      text += fmt::format(" [{}]", spelt(option));
    } else {
      has_more = true;
    }
  }
  return has_more ? text + " [OPTIONS]" : text;
}

std::string link(const std::string& command) {
  return fmt::format("[{}](#{})", command, absl::StrReplaceAll(command, {{" ", "-"}}));
}

std::string table(const Section& section) {
  if (!section.same_as.empty()) {
    return fmt::format("\n{}: as for {}.\n", section.heading, link(section.same_as));
  }
  std::string text = fmt::format("\n| {} | Default | |\n|---|---|---|\n",
                                 section.heading.empty() ? "Option" : section.heading);
  for (const OptionSyntax& option : section.options) {
    text += fmt::format("| `{}` | {} | {} |\n", absl::StrReplaceAll(spelt(option), {{"|", "\\|"}}),
                        option.shown_default, option.help);
  }
  return text;
}

std::string markdown(const Syntax& program) {
  std::string text = fmt::format(
      "# Commands\n\n<!-- Written by `sonde reference markdown`. -->\n\n{}\n\n{} The same is in "
      "`man sonde` and `sonde COMMAND --help`.\n\n| Command | |\n|---|---|\n",
      kConventions, kExitStatus);
  const std::vector<Syntax> commands = leaves(program);
  for (const Syntax& command : commands) {
    text += fmt::format("| {} | {} |\n", link(command.name), command.summary);
  }
  for (const Syntax& command : commands) {
    text += fmt::format("\n## {}\n\n`{}`\n", command.name, usage(command));
    for (const Section& section : sections(command, commands)) text += table(section);
    if (!command.footer.empty()) text += fmt::format("\n```text\n{}\n```\n", command.footer);
  }
  return text;
}

/// Text that roff shows as it is.
std::string roff(const std::string& text) {
  return std::string("\\&") + absl::StrReplaceAll(text, {{"\\", "\\e"},
                                                         {"-", "\\-"},
                                                         {"'", "\\(aq"},
                                                         {"`", "\\(ga"},
                                                         {"|", "|\\:"},
                                                         {"\n", "\n\\&"}});
}

std::string paragraphs(const Section& section) {
  std::string text;
  if (!section.heading.empty()) text = fmt::format(".PP\n.I {}:\n", roff(section.heading));
  if (!section.same_as.empty()) text += fmt::format("as for {}.\n", section.same_as);
  for (const OptionSyntax& option : section.options) {
    text += fmt::format(".TP\n.B {}\n{}\n", roff(spelt(option)), roff(option.help));
    if (!option.shown_default.empty()) {
      text += fmt::format("(default: {})\n", roff(option.shown_default));
    }
  }
  return text;
}

std::string man_page(const Syntax& program) {
  std::string text = fmt::format(
      ".TH SONDE 1\n.nh\n.ad l\n"
      ".SH NAME\nsonde \\- find what is broken now in a mesh, and when behaviour changed\n"
      ".SH SYNOPSIS\n.B sonde\n.I COMMAND\n.RI [ OPTIONS ]\n"
      ".SH DESCRIPTION\n{}\n.PP\n{}\n.SH COMMANDS\n",
      roff(program.summary), roff(kConventions));
  const std::vector<Syntax> commands = leaves(program);
  for (const Syntax& command : commands) {
    text += fmt::format(".SS {}\n{}.\n", roff(usage(command)), roff(command.summary));
    for (const Section& section : sections(command, commands)) text += paragraphs(section);
    if (!command.footer.empty()) text += fmt::format(".PP\n.nf\n{}\n.fi\n", roff(command.footer));
  }
  return text + fmt::format(
                    ".SH EXIT STATUS\n{}\n.SH FILES\n"
                    ".TP\n.I /etc/sonde\nThe settings of the services sonde\\-server and "
                    "sonde\\-agent.\n"
                    ".TP\n.I /var/lib/sonde\nThe server's history.\n"
                    ".TP\n.I /usr/share/doc/sonde/README.md\nThe manual.\n",
                    kExitStatus);
}

}  // namespace

void add_reference(Command& program) {
  using Writer = std::string (*)(const Syntax&);
  const auto write = std::make_shared<Writer>(markdown);
  Command command = program.hidden("reference", "Write the reference of all commands");
  command.choice<Writer>("format", *write, {{"markdown", markdown}, {"man", man_page}},
                         "What to write it as");
  command.action([write, program] { print_result((*write)(program.syntax())); });
}

}  // namespace sonde::cli
