#include "monitor/api.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "monitor/clock.hpp"
#include "net/json.hpp"

namespace sonde::monitor {
namespace {

using net::error_response;
using net::Reply;
using net::Request;

constexpr double kProbeGrace = 8;  // for a busy agent to call, and call again
constexpr double kLongestProbeWait = 80;
constexpr double kDiskCheck = 0.0005;  // how often, while a posting waits to be on disk

double time_parameter(const Request& request, const std::string& name, double fallback) {
  if (request.parameter(name).empty()) return fallback;
  const auto time = io::parse_moment(request.parameter(name));
  if (!time) refuse("\"{}\" must be a time, such as 2030-01-31T22:00:00Z", name);
  return *time;
}

}  // namespace

struct Api::Route {
  std::string_view method;
  std::string_view path;
  std::optional<Role> role;  // none for anyone
  void (*handle)(Api&, const Request&, const Reply&);
};

const Api::Route* Api::route_of(const Request& request) {
  static const std::vector<Route> routes = {
      {"GET", "/-/healthy", std::nullopt,
       [](Api&, const Request&, const Reply& reply) { reply({200, "ok\n", "text/plain"}); }},
      {"GET", "/metrics", Role::kReader,
       [](Api& api, const Request&, const Reply& reply) {
         reply({200, metrics_text(api.parts_, now()), "text/plain; version=0.0.4; charset=utf-8"});
       }},
      {"GET", "/api/v1/status", Role::kReader,
       [](Api& api, const Request&, const Reply& reply) {
         reply({200, status_json(api.parts_, now())});
       }},
      {"GET", "/api/v1/incidents", Role::kReader,
       [](Api& api, const Request& asked, const Reply& reply) {
         reply({200, incidents_json(api.parts_.monitor, asked.parameter("mesh"),
                                    asked.parameter("state"))});
       }},
      {"GET", "/api/v1/endpoints", Role::kReader,
       [](Api& api, const Request& asked, const Reply& reply) {
         reply({200, endpoints_json(api.mesh_of(asked), now())});
       }},
      {"GET", "/api/v1/explain", Role::kReader,
       [](Api& api, const Request& asked, const Reply& reply) {
         const auto [mesh, pair] = api.find_pair(asked.parameter("mesh"), asked.parameter("source"),
                                                 asked.parameter("target"));
         reply({200, explanation_json(*mesh, pair, now())});
       }},
      {"GET", "/api/v1/rounds", Role::kReader,
       [](Api& api, const Request& asked, const Reply& reply) {
         reply({200, rounds_json(api.parts_.monitor.history(), api.mesh_of(asked).config().name,
                                 time_parameter(asked, "from", 0),
                                 time_parameter(asked, "until", 1e18))});
       }},
      {"GET", "/api/v1/verdicts", Role::kReader,
       [](Api& api, const Request& asked, const Reply& reply) { reply(api.verdicts(asked)); }},
      {"GET", "/", std::nullopt,
       [](Api& api, const Request& asked, const Reply& reply) {
         const auto refusal = api.access_.refusal(asked, Role::kReader);
         reply(Page::document(refusal && refusal->status == 401));
       }},
      {"GET", "/page/overview", Role::kReader,
       [](Api& api, const Request&, const Reply& reply) { reply(api.page_.overview(now())); }},
      {"GET", "/page/endpoint", Role::kReader,
       [](Api& api, const Request& asked, const Reply& reply) {
         reply(Page::endpoint(api.mesh_of(asked), asked, now()));
       }},
      {"GET", "/page/map", Role::kReader,
       [](Api& api, const Request& asked, const Reply& reply) {
         api.page_.map(api.mesh_of(asked), asked, reply);
       }},
      {"POST", "/api/v1/probe", Role::kAdmin,
       [](Api& api, const Request& asked, const Reply& reply) { api.probe_now(asked, reply); }},
      {"POST", "/api/v1/results", Role::kAgent,
       [](Api& api, const Request& asked, const Reply& reply) { api.post_results(asked, reply); }},
      {"POST", probe::kExchangePath, Role::kAgent,
       [](Api& api, const Request& asked, const Reply& reply) { api.exchange(asked, reply); }},
  };
  const auto found = std::ranges::find(routes, request.path, &Route::path);
  return found == routes.end() ? nullptr : &*found;
}

Api::Api(net::Loop& loop, Parts parts, Access access, std::function<void()> has_work)
    : parts_(parts),
      page_(loop, parts),
      access_(std::move(access)),
      has_work_(std::move(has_work)),
      posting_timer_(loop) {}

void Api::admit(const Request& request, const net::HttpServer::Decide& decide) const {
  const Route* const route = route_of(request);
  if (route != nullptr && route->role == Role::kAgent) {
    access_.await(request, [this, request, decide] { decide(refusal_of(request)); });
  } else {
    decide(refusal_of(request));
  }
}

std::optional<net::Response> Api::refusal_of(const Request& request) const {
  const Route* const route = route_of(request);
  if (route == nullptr) return error_response(404, "no such path; try /api/v1/status");
  if (route->method != (request.method == "HEAD" ? "GET" : request.method)) {
    return error_response(405, fmt::format("use {}", route->method));
  }
  const std::string length = request.header("content-length");
  if (route->method == "GET" && !length.empty() && length != "0")
    return error_response(400, "a GET has no body");
  if (route->role) {
    if (auto refusal = access_.refusal(request, *route->role)) return refusal;
  }
  if (!is_ready_) return error_response(503, "the server is starting");
  return std::nullopt;
}

void Api::serve(const Request& request, const Reply& reply) {
  route_of(request)->handle(*this, request, reply);
}

const Mesh& Api::mesh_of(const Request& request) const {
  const std::string name = request.parameter("mesh");
  const std::vector<Mesh*> meshes = parts_.monitor.meshes();
  if (name.empty() && meshes.size() == 1) return *meshes[0];
  if (const Mesh* const mesh = parts_.monitor.find(name)) return *mesh;
  if (name.empty()) refuse("there are several meshes; say which");
  refuse("there is no mesh {}", io::quoted(name));
}

std::pair<Mesh*, Pair> Api::find_pair(const std::string& mesh, const std::string& source,
                                      const std::string& target) const {
  std::pair<Mesh*, Pair> found;
  for (Mesh* const candidate : parts_.monitor.meshes()) {
    const auto pair = candidate->roster().pair(source, target);
    if (!pair || (!mesh.empty() && candidate->config().name != mesh)) continue;
    if (found.first != nullptr) refuse("several meshes have that pair; say which mesh");
    found = {candidate, *pair};
  }
  if (found.first == nullptr) {
    refuse("no mesh{} has a pair from {} to {}", mesh.empty() ? "" : " of that name",
           io::quoted(source), io::quoted(target));
  }
  return found;
}

net::Response Api::verdicts(const Request& request) const {
  const Mesh& mesh = mesh_of(request);
  parts_.monitor.commit();
  parts_.monitor.store().flush(0.2);  // the round that has just closed may be on its way to disk
  const auto json =
      verdicts_json(parts_.monitor.history(), mesh.config().name,
                    request.count("round", mesh.round().number - 1), request.count("first_row"));
  return json ? net::Response{200, *json}
              : error_response(404, "the history has no verdicts for that round");
}

void Api::exchange(const Request& request, const Reply& reply) {
  probe::Call call = probe::read_call(request.body);
  std::optional<net::Response> refusal = access_.refusal(request, call.source);
  if (!refusal && !parts_.monitor.has_agent(call.source)) {
    refusal = error_response(
        404, fmt::format("no mesh has a source {} via an agent", io::quoted(call.source)));
  }
  if (refusal) {
    reply(*refusal);
    return;
  }
  const Moment time = now();
  parts_.monitor.take(call, time);
  const probe::Answer answer = parts_.monitor.answer(call, time);
  const bool must_go_back =
      answer.received + 1 < call.first + call.reports.size() && call.first > call.oldest;
  if (!answer.tasks.empty() || call.wait == 0 || must_go_back) {
    reply({200, probe::write_answer(answer)});
    return;
  }
  call.reports = {};
  const double until = time.steady + std::min(call.wait, probe::kHeldIntervals * answer.interval);
  calls_.push_front({std::move(call), reply, until});  // an older call of its source may be dead
}

void Api::offer_work() {
  const Moment time = now();
  std::erase_if(calls_, [&](const HeldCall& held) {
    const probe::Answer answer = parts_.monitor.answer(held.call, time);
    if (!answer.tasks.empty()) held.reply({200, probe::write_answer(answer)});
    return !answer.tasks.empty();
  });
}

void Api::post_results(const Request& request, const Reply& reply) {
  probe::Posting posting = probe::read_posting(request.body);
  if (const auto refusal = access_.refusal(request, posting.source)) {
    reply(*refusal);
  } else if (parts_.monitor.store().is_swamped()) {
    reply(error_response(503, "history cannot be written; send these again later"));
  } else {
    for (probe::Report& report : posting.reports) {
      if (!report.mesh.empty()) continue;
      report.mesh = find_pair("", posting.source, report.target).first->config().name;
    }
    const Monitor::Intake intake = parts_.monitor.take(posting, now());
    parts_.monitor.commit();
    postings_.push_back({parts_.monitor.store().next_ticket() - 1, intake, reply});
    release_postings();
  }
}

void Api::probe_now(const Request& request, const Reply& reply) {
  const net::Json body = net::parse_json(request.body);
  const std::string source = net::text_at(body, "source");
  const std::string target = net::text_at(body, "target");
  const auto [mesh, pair] = find_pair(net::text_at(body, "mesh", ""), source, target);
  if (mesh->config().sources[pair.source].via == Via::kPush)
    refuse("{} only posts results, and takes no work", io::quoted(source));
  if (!mesh->probe_now(pair, now())) {
    reply(error_response(429, "too many probes were asked for in this round"));
    return;
  }
  const double wait = std::min(mesh->config().probe.timeout + kProbeGrace, kLongestProbeWait);
  probes_.push_back({mesh->config().name, source, target, reply, net::steady_now() + wait});
  has_work_();
}

void Api::note_report(const std::string& source, const probe::Report& report) {
  std::erase_if(probes_, [&](const HeldProbe& held) {
    const bool is_it =
        held.target == report.target && held.source == source && held.mesh == report.mesh;
    if (is_it) held.reply({200, outcome_json(source, report)});
    return is_it;
  });
}

void Api::release() {
  const Moment time = now();
  std::erase_if(calls_, [&](HeldCall& held) {
    if (time.steady < held.until) return false;
    held.call.wants_work = false;
    held.reply({200, probe::write_answer(parts_.monitor.answer(held.call, time))});
    return true;
  });
  std::erase_if(probes_, [&](const HeldProbe& held) {
    if (time.steady >= held.until)
      held.reply(error_response(504, io::quoted(held.source) + " gave no result in time"));
    return time.steady >= held.until;
  });
}

void Api::release_postings() {
  const Store::Health store = parts_.monitor.store().health();
  std::erase_if(postings_, [&](const HeldPosting& held) {
    const auto [accepted, late, repeated] = held.intake;
    if (store.committed >= held.ticket) {
      held.reply({200, fmt::format("{{\"accepted\":{},\"late\":{},\"repeated\":{}}}\n", accepted,
                                   late, repeated)});
    } else if (!store.error.empty()) {
      held.reply(error_response(503, "history cannot be written; send these again later"));
    }
    return store.committed >= held.ticket || !store.error.empty();
  });
  if (!postings_.empty()) posting_timer_.after(kDiskCheck, [this] { release_postings(); });
}

}  // namespace sonde::monitor
