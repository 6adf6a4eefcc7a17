// What comes over the network, and the files that the server reads.

#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "base/errors.hpp"
#include "fuzz/targets.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "monitor/blocks.hpp"
#include "monitor/credentials.hpp"
#include "monitor/discovery.hpp"
#include "probe/kinds.hpp"
#include "probe/protocol.hpp"
#include "prometheus/client.hpp"
#include "sonde/estimator.hpp"

namespace sonde::test {
namespace {

void parse_option(std::string_view text) {
  prometheus::is_plain_selector(text);
  if (const auto seconds = io::parse_duration(text)) {
    expect(*seconds >= 0 && std::isfinite(*seconds), "a duration is finite and not negative");
  }
}

void parse_budget(std::string_view text) {
  expect(Budget::parse(text).allowance(1000) <= 1000, "an allowance is within the offer");
}

void parse_address(std::string_view text) {
  if (const auto place = net::parse_host_port(text)) {
    expect(net::parse_host_port(place->text()) == place, "an address reads back");
  }
  if (const auto url = net::parse_url(std::string(text))) {
    expect(url->server.port.has_value(), "a URL has a port");
  }
  net::without_secrets(text);
  net::url_decoded(text);
  expect(net::url_decoded(net::url_encoded(text)) == text, "a query's value reads back");
}

void parse_probe_output(std::string_view text) {
  probe::judge_blackbox({.status = 200, .body = std::string(text)}, 5);
  const std::string detail = probe::judge_plugin(2, text, false).detail;
  expect(detail.find_first_of("|\n") == std::string::npos, "a plugin's detail is its first words");
}

void parse_call(std::string_view text) {
  const probe::Call call = probe::read_call(text);
  expect(probe::read_call(probe::write_call(call)).reports.size() == call.reports.size(),
         "a call reads back");
}

void parse_answer(std::string_view text) {
  const probe::Answer answer = probe::read_answer(text);
  expect(probe::read_answer(probe::write_answer(answer)).tasks.size() == answer.tasks.size(),
         "an answer reads back");
}

void parse_posting(std::string_view text) {
  const probe::Posting posting = probe::read_posting(text);
  expect(posting.ids.size() == posting.reports.size(), "each result has an id");
}

void parse_query_reply(std::string_view text) {
  prometheus::Client client({"http://127.0.0.1:1"});  // is asked nothing
  for (const prometheus::TimeSeries& series : client.parse(std::string(text), 0, 9000)) {
    expect(!series.samples.empty(), "a series has samples");
  }
}

void parse_discovery(std::string_view text) {
  for (const char* name_from : {"address", "host", "site"}) {
    monitor::read_groups({.name_from = name_from}, std::string(text));
  }
}

void parse_config(std::string_view text) {
  // These keys name files to open, which the fuzzer must not choose.
  if (text.find("tokens") != std::string_view::npos || text.find("tls") != std::string_view::npos)
    return;
  for (const monitor::MeshConfig& mesh : monitor::read_config(as_file(text)).meshes) {
    expect(mesh.round > 0 && mesh.probe.timeout <= mesh.round, "a probe fits in its round");
  }
}

void parse_tokens(std::string_view text) {
  expect(!monitor::Tokens(as_file(text)).find(""), "no token is no access");
}

// A block of cells with none before it is only compressed. Going through that takes the fuzzer past
// Zstandard's checksum.
std::string compressed(std::string_view bytes) {
  return monitor::pack_cells({reinterpret_cast<const monitor::Cell*>(bytes.data()), bytes.size()},
                             {});
}

std::string expanded(std::string_view block) {
  std::vector<monitor::Cell> cells;
  monitor::apply_cells(block, cells);
  return {reinterpret_cast<const char*>(cells.data()), cells.size()};
}

template <auto Unpack, bool Compresses = true>
void parse_block(std::string_view bytes) try {
  Unpack(Compresses ? compressed(bytes) : std::string(bytes));
} catch (const std::runtime_error& damage) {
  refuse("{}", damage.what());
}

std::string checkpoint(Estimator& estimator) {
  std::ostringstream out;
  estimator.save(out);
  return std::move(out).str();
}

/// The methods differ only in which fields they list, so the one with the least state stands for
/// all.
void parse_checkpoint(std::string_view bytes) {
  std::istringstream in{std::string(bytes)};
  restore_estimator(in, {.method = "sweep"});
}

std::vector<Parser> message_parsers() {
  const std::string results =
      R"("results":[{"id":"1","mesh":"m","target":"t","status":"fail","reason":"timeout",)"
      R"("detail":"http://u:p@h/?k=1","age":0.5,"latency":2e-3}])";
  return {
      {parse_option, {"1h30m", R"(up{a="}\"", b=`c`})"}},
      {parse_budget, {"12.5%", "300"}},
      {parse_address, {"[::1]:80", "see https://user:secret@host.test:8443/a%20b?key=1#top"}},
      {parse_probe_output,
       {"# TYPE probe_success gauge\nprobe_duration_seconds 4.9\nprobe_ip_protocol 4\n"
        "probe_failed_due_to_regex 0\nprobe_http_status_code 503\nprobe_success 0\n",
        "DISK CRITICAL - free space: / 3%|/=97%;80;90\nmore"}},
      {parse_call,
       {fmt::format(R"({{"source":"a","session":"s","oldest":1,"first":2,"wait":1,{}}})",
                    results)}},
      {parse_posting, {fmt::format(R"({{"source":"a",{}}})", results)}},
      {parse_answer,
       {R"({"received":1,"stored":1,"interval":0.5,"probes":{"m":{"kind":"http","timeout":5,)"
        R"("family":1,"record":2,"verify":false,"statuses":[200],"headers":["A: b"]}},)"
        R"("tasks":[{"mesh":"m","target":"t","address":"a:1","delay":0,"expires":9}]})"}},
      {parse_query_reply,
       {R"({"warnings":["w"],"data":{"result":[{"metric":{"a":"b"},)"
        R"("values":[[1.5,"1"],[2,"NaN"],[3,"+Inf"]]}]}})"}},
  };
}

std::vector<Parser> file_parsers() {
  const Endpoints endpoints{{{"a", {{"site", "x"}}}, {"b"}}, {{"t"}, {"u"}}};
  const auto estimator = make_estimator({.method = "sweep"});
  estimator->set_endpoints(endpoints);
  estimator->begin_round(PairSet::between(endpoints), 0);
  estimator->end_round();
  const std::string samples = monitor::pack_samples(
      {{{0, 1}, 2.5F, 0.01F}, {{3, 200}, -1, -1, net::Reason::kTimeout, true}});
  return {
      {parse_config,
       {"listen: 127.0.0.1:9470\nretention: {age: 2w, size: 1.5GiB}\nwebhooks: [http://h/]\n"
        "commands: {c: [ls, '{address}']}\nmeshes:\n  - name: m\n    round: 1m30s\n"
        "    budget: 10%\n    probe: {kind: exec, command: c, timeout: 5s, warning: ok}\n"
        "    sources: &s\n      - {name: a, via: local, labels: {site: x}}\n"
        "      - {file_sd: f, via: agent, intermittent: yes}\n    targets: [{name: t}]\n"
        "    never: {source: '*', target: {site: x}}\n"
        "    maintenance: {from: 2030-01-01, until: 2030-01-31T22:00:00Z}\n",
        "meshes:\n  name: m\n  probe: {kind: http, statuses: [200], headers: {A: b}, verify: no}\n"
        "  sources: {name: b, via: blackbox, url: 'http://h:9115', module: m}\n"
        "  targets:\n  - {name: t, address: \"https://h/\"}\n"
        "  - {dns_sd: n, record: srv, port: 80, server: '[::1]:53', name_from: host}\n"}},
      {parse_discovery,
       {R"([{"targets":["h:80","http://u:p@h/"],"labels":{"site":"x","__meta":"y"}}])"}},
      {parse_tokens, {fmt::format("# tokens\n{0:064} admin\n{1:064} agent a b\n", 0, 1)}},
      {parse_block<monitor::unpack_samples>, {expanded(samples)}},
      {parse_block<monitor::unpack_endpoints>, {expanded(monitor::pack_endpoints(endpoints))}},
      {parse_block<expanded, false>, {samples}},
      {parse_checkpoint, {checkpoint(*estimator)}},
  };
}

}  // namespace

std::vector<Parser> monitor_parsers() {
  std::vector<Parser> parsers = message_parsers();
  for (Parser& parser : file_parsers()) parsers.push_back(std::move(parser));
  return parsers;
}

}  // namespace sonde::test
