#include "report/monitor.hpp"

#include <fmt/core.h>

#include <cmath>

#include "io/text.hpp"
#include "io/times.hpp"
#include "report/json.hpp"
#include "report/text_table.hpp"

namespace sonde::report {
namespace {

constexpr auto kLeft = TextTable::Align::kLeft;

/// A value from the server, safe for a terminal; "" for null.
std::string text(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_number_unsigned()) return io::with_commas(value.get<std::size_t>());
  return io::printable(value.is_string() ? value.get<std::string>() : value.dump());
}

std::string to_the_second(const Json& time) { return text(time).substr(0, 19) + "Z"; }

std::string latency_text(const Json& seconds) {
  return seconds.is_null() ? "" : fmt::format("{:.1f} ms", 1e3 * seconds.get<double>());
}

std::string size_text(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

std::string mesh_table(const Json& meshes) {
  TextTable table({{"mesh", kLeft},
                   {"round"},
                   {"pairs"},
                   {"probes"},
                   {"ok"},
                   {"failing"},
                   {"unknown"},
                   {"silent"},
                   {"audit right"}});
  for (const Json& mesh : meshes) {
    const Json& last = mesh.at("last_round");
    const auto of_last = [&](const char* pointer) {
      return last.is_null() ? "-" : text(last.at(Json::json_pointer(pointer)));
    };
    const std::size_t audited = mesh.at("audit").at("probes");
    const std::size_t wrong = mesh.at("audit").at("wrong");
    table.add_row({text(mesh.at("name")), of_last("/number"), text(mesh.at("pairs")),
                   of_last("/probes"), of_last("/verdicts/ok"), of_last("/verdicts/fail"),
                   of_last("/verdicts/unknown"), io::with_commas(mesh.at("silent").size()),
                   audited == 0 ? "-"
                                : fmt::format("{} of {}", io::with_commas(audited - wrong),
                                              io::with_commas(audited))});
  }
  return table.render();
}

std::string incident_table(const Json& incidents) {
  if (incidents.empty()) return "No open incidents.\n";
  TextTable table(
      {{"state", kLeft}, {"mesh", kLeft}, {"kind", kLeft}, {"since", kLeft}, {"what", kLeft}});
  for (const Json& incident : incidents) {
    std::string state = text(incident.at("state"));
    for (const char* const mark : {"stale", "flapping", "suppressed", "quiet"}) {
      if (incident.value(mark, false)) state += fmt::format(", {}", mark);
    }
    table.add_row({state, text(incident.at("mesh")), text(incident.at("kind")),
                   to_the_second(incident.at("since")), text(incident.at("summary"))});
  }
  return table.render();
}

std::string troubles(const Json& status) {
  std::string lines;
  const auto add = [&](const std::string& what, const Json& problem) {
    if (!problem.is_null()) lines += fmt::format("Warning: {}: {}\n", what, text(problem));
  };
  add("cannot write history", status.at("history").at("problem"));
  for (const Json& receiver : status.at("receivers"))
    add("cannot alert " + text(receiver.at("receiver")), receiver.at("problem"));
  for (const Json& mesh : status.at("meshes")) {
    for (const Json& problem : mesh.at("discovery_problems"))
      add("cannot discover members", problem);
  }
  return lines;
}

std::string probe_table(const std::string& title, const Json& probes) {
  constexpr std::size_t kShown = 5;
  if (probes.empty()) return "";
  TextTable table(
      {{"time", kLeft}, {"source", kLeft}, {"target", kLeft}, {"result", kLeft}, {"latency"}});
  for (std::size_t at = 0; at < std::min(kShown, probes.size()); ++at) {
    const Json& probe = probes[at];
    table.add_row({to_the_second(probe.at("time")), text(probe.at("source")),
                   text(probe.at("target")),
                   probe.at("reason").is_null() ? "ok" : "fail: " + text(probe.at("reason")),
                   latency_text(probe.at("latency"))});
  }
  return fmt::format("\n{}:\n{}", title, table.render());
}

std::string basis_of(const Json& pair) {
  if (pair.at("verdict") == "unknown") {
    return pair.at("source_silent").get<bool>() ? "its source is silent"
                                                : "nothing recent bears on it";
  }
  if (pair.at("measured").get<bool>()) return "measured in this round";
  const Json& age = pair.at("age_rounds");
  return fmt::format(
      "inferred, {:.1f}% likely to fail; {}", 100 * pair.at("probability").get<double>(),
      age.is_null() ? "never probed" : fmt::format("probed {} ago", io::counted(age, "round")));
}

}  // namespace

std::string outlook_text(const monitor::Outlook& outlook) {
  TextTable table({{"mesh", kLeft},
                   {"sources"},
                   {"targets"},
                   {"pairs"},
                   {"round"},
                   {"probes per round"},
                   {"batches"},
                   {"longest revisit"},
                   {"disk per day"}});
  for (const monitor::Outlook::Mesh& mesh : outlook.meshes) {
    table.add_row({mesh.name, io::with_commas(mesh.sources), io::with_commas(mesh.targets),
                   io::with_commas(mesh.pairs), io::format_duration(mesh.round),
                   io::with_commas(mesh.probes), io::with_commas(mesh.batches),
                   io::format_duration(mesh.revisit_seconds), size_text(mesh.bytes_per_day)});
  }
  return fmt::format("{}\nThe configuration is valid. History will go back about {:.3g} days.\n",
                     table.render(), outlook.days_kept);
}

std::string outlook_json(const monitor::Outlook& outlook) {
  Json meshes = Json::array();
  for (const monitor::Outlook::Mesh& mesh : outlook.meshes) {
    meshes.push_back({{"name", mesh.name},
                      {"sources", mesh.sources},
                      {"targets", mesh.targets},
                      {"pairs", mesh.pairs},
                      {"round_seconds", mesh.round},
                      {"probes_per_round", mesh.probes},
                      {"batches", mesh.batches},
                      {"revisit_seconds", mesh.revisit_seconds},
                      {"bytes_per_day", std::llround(mesh.bytes_per_day)}});
  }
  return json_line(
      {{"meshes", meshes}, {"days_kept", outlook.days_kept}, {"warnings", outlook.warnings}});
}

std::string demo_text(const monitor::DemoScore& score) {
  return fmt::format(
      "\nFound {} of {}, with {}. It took {} in {}; probing every pair would have taken {}.\n",
      score.found, io::counted(score.injected, "fault"),
      io::counted(score.false_incidents, "false incident"), io::counted(score.probes, "probe"),
      io::counted(score.rounds, "round"), io::with_commas(score.pairs * score.rounds));
}

std::string demo_json(const monitor::DemoScore& score) {
  return json_line({{"injected", score.injected},
                    {"found", score.found},
                    {"false_incidents", score.false_incidents},
                    {"probes", score.probes},
                    {"pairs", score.pairs},
                    {"rounds", score.rounds}});
}

std::string status_text(const std::string& json) {
  const Json status = Json::parse(json);
  return fmt::format("{}\n{}{}", mesh_table(status.at("meshes")),
                     incident_table(status.at("incidents")), troubles(status));
}

std::string explanation_text(const std::string& json) {
  const Json pair = Json::parse(json);
  std::string out =
      fmt::format("{} -> {} in {}: {} ({})\n", text(pair.at("source")), text(pair.at("target")),
                  text(pair.at("mesh")), text(pair.at("verdict")), basis_of(pair));
  if (!pair.at("source_error").is_null())
    out += fmt::format("The source reports: {}\n", text(pair.at("source_error")));
  for (const Json& incident : pair.at("incidents")) {
    out += fmt::format("Confirmed since {}: {}\n", to_the_second(incident.at("confirmed_at")),
                       text(incident.at("summary")));
  }
  for (const Json& cause : pair.at("causes")) {
    const double probability = cause.at("probability");
    if (probability < 0.05) continue;
    out += fmt::format("Inferred to be at fault, {:.0f}% likely: {} {}\n", 100 * probability,
                       text(cause.at("kind")), text(cause.at("subject")));
  }
  if (pair.at("verdict") == "fail" && !pair.at("target_last_failure").is_null()) {
    out += fmt::format("The target's last failure: {}\n", text(pair.at("target_last_failure")));
  }
  return out + probe_table("This pair", pair.at("probes")) +
         probe_table("The target, from other sources", pair.at("target_probes")) +
         probe_table("The source, to other targets", pair.at("source_probes"));
}

std::string probe_text(const std::string& json) {
  const Json result = Json::parse(json);
  std::string out =
      fmt::format("{} -> {}: {}", text(result.at("source")), text(result.at("target")),
                  result.at("status") == "none" ? "no observation" : text(result.at("status")));
  for (const std::string& part :
       {text(result.at("reason")), text(result.at("detail")), latency_text(result.at("latency"))}) {
    if (!part.empty()) out += fmt::format(", {}", part);
  }
  return out + '\n';
}

}  // namespace sonde::report
