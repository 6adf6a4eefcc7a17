#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <memory>

#include "base/errors.hpp"
#include "cli/mesh_commands.hpp"
#include "cli/terminal.hpp"
#include "mesh/trace/names.hpp"
#include "report/mesh_tables.hpp"
#include "sonde/mesh_simulator.hpp"

namespace sonde::cli {
namespace {

struct Arguments {
  MeshScenario scenario;
  std::size_t rounds = 100;
  std::string labels;
};

void run_simulation(const Arguments& arguments) {
  MeshSimulator simulator(arguments.scenario);
  if (!arguments.labels.empty()) {
    io::Output labels(arguments.labels);
    report::write_sites(labels, simulator.endpoints());
    labels.commit();
  }
  Progress progress("Simulating");
  io::Output out;
  report::TraceWriter writer(out, simulator.endpoints());
  for (std::size_t round = 0; round < arguments.rounds; ++round, simulator.next_round()) {
    writer.begin_round(simulator.time());
    simulator.offer().for_each(
        [&](Pair pair, std::size_t /*index*/) { writer.write(simulator.probe(pair)); });
    progress.update(static_cast<double>(round + 1) / static_cast<double>(arguments.rounds));
  }
  out.commit();
}

}  // namespace

void add_simulate_mesh(Command& simulate) {
  const auto arguments = std::make_shared<Arguments>();
  MeshScenario& scenario = arguments->scenario;
  Command command = simulate.subcommand("mesh", "Write the trace of a mesh with known faults");
  command.integer("--sources", scenario.sources, 1, mesh::kMaxEndpoints, "How many sources");
  command.integer("--targets", scenario.targets, 1, mesh::kMaxEndpoints, "How many targets");
  command.integer("--rounds", arguments->rounds, 1, 100'000'000, "How many rounds");
  command.integer("--sites", scenario.sites, 1, mesh::kMaxEndpoints, "How many sites they are in");
  command.text("--labels", arguments->labels, "Write each endpoint's site to this file")
      .value_name("FILE");
  command.seed_option(scenario.seed);
  command.threads_option();

  const auto rate = [&](const std::string& name, double& target, const std::string& help) {
    command.number(name, target, 0, 1, help).group("Faults, as shares at any one time");
  };
  rate("--dead", scenario.dead, "Endpoints that fail every probe");
  rate("--degraded", scenario.degraded, "Endpoints that fail some");
  rate("--site-links", scenario.site_links, "Links between sites that are down");
  rate("--lasting", scenario.lasting, "Pairs that are down by themselves, for 20 to 60 rounds");
  rate("--transient", scenario.transient, "Probes that fail by chance");
  rate("--silent", scenario.silent, "Sources that give no results");
  const auto parse_shifts = [&scenario](const std::string& text) {
    for (const auto word : absl::StrSplit(text, ',')) {
      if (!absl::SimpleAtoi(word, &scenario.shifts.emplace_back()))
        refuse("expected round numbers");
    }
  };
  command.parsed("--shift-at", parse_shifts, "Rounds at which all faults end and others begin")
      .value_name("ROUND,...");
  command.footer("Example: sonde simulate mesh --sources 100 --targets 100 | sonde replay -");
  command.action([arguments] { run_simulation(*arguments); });
}

}  // namespace sonde::cli
