#include "cli/command.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "cli/terminal.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/times.hpp"

namespace sonde::cli {

Option& Option::required() {
  option_->required()->default_str("");
  return *this;
}

Option& Option::value_name(const std::string& name) {
  option_->type_name(name);
  return *this;
}

Option& Option::shown_default(const std::string& text) {
  option_->default_str(text);
  return *this;
}

Option& Option::group(const std::string& heading) {
  option_->group(heading);
  return *this;
}

Command Command::subcommand(const std::string& name, const std::string& summary) {
  return Command(app_->add_subcommand(name, summary));
}

Command Command::family(const std::string& name, const std::string& summary) {
  return Command(app_->add_subcommand(name, summary)->require_subcommand(1));
}

Command Command::hidden(const std::string& name, const std::string& summary) {
  return Command(app_->add_subcommand(name, summary)->group(""));
}

Syntax Command::syntax() const {
  Syntax syntax{app_->get_name(), app_->get_description(), app_->get_footer()};
  for (const CLI::Option* option : app_->get_options()) {
    if (option == app_->get_help_ptr() || option->get_group().empty()) continue;
    const bool is_flag = option->get_items_expected_max() == 0;
    const bool is_main = option->get_group() == app_->option_defaults()->get_group();
    syntax.options.push_back({.name = option->get_positional()
                                          ? absl::AsciiStrToUpper(option->get_name())
                                          : option->get_name(),
                              .value_name = is_flag ? "" : option->get_type_name(),
                              .shown_default = is_flag ? "" : option->get_default_str(),
                              .help = option->get_description(),
                              .heading = is_main ? "" : option->get_group(),
                              .required = option->get_required(),
                              .repeats = option->get_items_expected_max() > 1});
  }
  const auto is_shown = [](const CLI::App* command) { return !command->get_group().empty(); };
  for (CLI::App* command : app_->get_subcommands(is_shown)) {
    syntax.commands.push_back(Command(command).syntax());
  }
  return syntax;
}

void Command::action(std::function<void()> run) { app_->callback(std::move(run)); }

void Command::footer(const std::string& text) { app_->footer(text); }

Option Command::flag(const std::string& name, bool& target, const std::string& help) {
  return Option(app_->add_flag(name, target, help));
}

Option Command::text(const std::string& name, std::string& target, const std::string& help) {
  return Option(app_->add_option(name, target, help)).shown_default(target);
}

Option Command::texts(const std::string& name, std::vector<std::string>& target,
                      const std::string& help) {
  // A named option takes one value each time, or it would swallow the arguments after it.
  return Option(app_->add_option(name, target, help)->allow_extra_args(!name.starts_with('-')));
}

Option Command::parsed(const std::string& name, std::function<void(const std::string&)> parse,
                       const std::string& help) {
  const auto parse_or_explain = [name, parse = std::move(parse)](const std::string& value) {
    try {
      parse(value);
    } catch (const InputError& error) {
      refuse("{} {}: {}", name, io::quoted(value), error.what());
    }
  };
  return Option(app_->add_option_function<std::string>(name, parse_or_explain, help));
}

Option Command::duration(const std::string& name, double& target, const std::string& help) {
  const auto parse = [&target](const std::string& value) {
    target = io::parse_duration(value).value_or(0);
    if (target <= 0) refuse("expected a length of time, such as 90s, 2h or 1d");
  };
  const bool has_default = target > 0 && std::isfinite(target);
  return parsed(name, parse, help)
      .value_name("TIME")
      .shown_default(has_default ? io::format_duration(target) : "");
}

Option Command::moment(const std::string& name, double& target, const std::string& help) {
  const auto parse = [&target](const std::string& value) {
    std::optional<double> time = io::parse_moment(value);
    const std::optional<double> number = io::parse_plain_number(value);
    // A year alone is a mistake, and no moment of 1970.
    if (!time && number && (*number < 1900 || *number > 2200)) time = io::unix_seconds(*number);
    if (!time || !(std::abs(*time) < 1e11)) {
      refuse("expected a time such as 2030-01-31 or 2030-01-31T22:00:00Z, or a Unix time");
    }
    target = *time;
  };
  return parsed(name, parse, help).value_name("DATE");
}

Option Command::number(const std::string& name, double& target, double least, double most,
                       const std::string& help) {
  const auto parse = [&target, least, most](const std::string& value) {
    const std::optional<double> number = io::parse_number(value, '.');
    if (!number || !std::isfinite(*number)) refuse("expected a number");
    if (*number < least || *number > most) refuse("expected {:g} to {:g}", least, most);
    target = *number;
  };
  const bool has_default = target >= least && target <= most;
  return parsed(name, parse, help)
      .value_name("X")
      .shown_default(has_default ? fmt::format("{:g}", target) : "");
}

std::uint64_t Command::parse_integer(std::string_view text, std::uint64_t least,
                                     std::uint64_t most) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || stop != text.end() || value < least || value > most) {
    refuse("expected a whole number from {} to {}", least, io::with_commas(most));
  }
  return value;
}

Option Command::word(const std::string& name, const std::vector<std::string>& words,
                     std::function<void(std::size_t)> pick, const std::string& help) {
  const auto parse = [words, pick = std::move(pick)](const std::string& value) {
    const auto found = std::ranges::find_if(
        words, [&](const std::string& word) { return absl::EqualsIgnoreCase(word, value); });
    if (found == words.end()) refuse("expected one of {}", fmt::join(words, ", "));
    pick(found - words.begin());
  };
  return parsed(name, parse, help).value_name(fmt::format("{}", fmt::join(words, "|")));
}

void Command::json_option(bool& json) {
  flag("--json", json, "Print one JSON object in place of the table");
}

void Command::seed_option(std::uint64_t& seed) {
  integer("--seed", seed, 0, std::numeric_limits<std::uint64_t>::max(), "Seed of random choices");
}

void Command::unused_seed_option() {
  parsed("--seed", [](const std::string& /*value*/) {}, "").group("");
}

void Command::threads_option() {
  const auto parse = [](const std::string& value) { limit_threads(parse_integer(value, 0, 4096)); };
  parsed("--threads", parse, "Most threads to use (default: one per core)").value_name("N");
}

void Command::spelling_options(Spelling& spelling) {
  using Decimal = Spelling::Decimal;
  using DateOrder = Spelling::DateOrder;
  choice("--decimal", spelling.decimal, {{"point", Decimal::kPoint}, {"comma", Decimal::kComma}},
         "Decimal mark, where the file does not show it")
      .group("Input");
  choice("--date-order", spelling.date_order,
         {{"day-first", DateOrder::kDayFirst}, {"month-first", DateOrder::kMonthFirst}},
         "How to read 01/02/2024, where the file does not show it")
      .group("Input");
  choice("--time-numbers", spelling.time_numbers,
         {{"seconds", Spelling::TimeNumbers::kSeconds},
          {"spreadsheet", Spelling::TimeNumbers::kSpreadsheet}},
         "Whether a time such as 45322.5 counts seconds, or days as a spreadsheet does")
      .group("Input");
  text("--timezone", spelling.timezone, "Zone of times that give no offset")
      .value_name("ZONE")
      .group("Input");
}

int run(int argc, char** argv, const std::function<void(Command&)>& declare) {
  constexpr int kWrongCall = 2;
  try {
    CLI::App app("Sonde finds what is broken now in a mesh, and when behaviour changed.", "sonde");
    app.set_version_flag("--version", "sonde " SONDE_VERSION);
    app.require_subcommand(0, 1);
    Command program(&app);
    declare(program);
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app.exit(request);
    } catch (const CLI::ParseError& error) {
      refuse("{}; see --help", error.what());
    }
    if (!app.get_subcommands().empty()) return EXIT_SUCCESS;
    fmt::print(stderr, "{}", app.help());
    return kWrongCall;
  } catch (const InputError& error) {
    tell_user(error.what());
    return kWrongCall;
  } catch (const std::bad_alloc&) {
    tell_user("out of memory");
  } catch (const std::exception& error) {
    tell_user(error.what());
  }
  return EXIT_FAILURE;
}

}  // namespace sonde::cli
