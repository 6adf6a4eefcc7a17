#include <memory>

#include "cli/series_commands.hpp"
#include "report/series_csv.hpp"
#include "series/simulate.hpp"

namespace sonde::cli {

void add_simulate_series(Command& simulate) {
  struct Call {
    std::string example = "dyadic";
    std::size_t length = 1024;
    series::Noise noise = series::Noise::kNormal;
    std::uint64_t seed = 0;
    std::string breaks_path;
  };
  const auto call = std::make_shared<Call>();
  Command command = simulate.subcommand("series", "Write a series with known changes");
  report::Words<std::string> names;
  std::string footer = "Examples:";
  for (const series::Example& example : series::examples()) {
    names.emplace_back(example.name, example.name);
    footer += "\n  " + std::string(example.name) + ": " + std::string(example.summary);
  }
  command.choice("--example", call->example, names, "Which series");
  command.integer("--length", call->length, 4, 100'000'000, "Number of points");
  command.choice("--noise", call->noise,
                 {{"normal", series::Noise::kNormal}, {"t3", series::Noise::kStudent3}},
                 "The innovations; t3 has heavy tails");
  command.text("--breaks", call->breaks_path, "Also write the planted breaks").value_name("FILE");
  command.seed_option(call->seed);
  command.threads_option();
  command.footer(footer);
  command.action([call] {
    const auto [series, breaks] =
        make_example(call->example, call->length, call->seed, call->noise);
    if (!call->breaks_path.empty()) {
      report::write_series(call->breaks_path, {"break", {breaks.begin(), breaks.end()}});
    }
    report::write_series("-", series);
  });
}

}  // namespace sonde::cli
