#include "probe/agent.hpp"

#include <algorithm>
#include <csignal>
#include <random>

#include "base/errors.hpp"
#include "net/http_server.hpp"
#include "net/log.hpp"

namespace sonde::probe {
namespace {

constexpr std::size_t kMaxHeld = 100'000;
constexpr double kLongestWait = 20;  // under the idle limits of common proxies and NAT
constexpr double kLongestBackoff = 3;
/// Of names and details in one call. JSON may take six bytes for each, and a body may have 4 MB.
constexpr std::size_t kMaxCallText = 500'000;

std::string make_secret() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", device(), device(), device(), device());
}

/// Answers every request with 200, for other agents to probe.
std::unique_ptr<net::HttpServer> start_beacon(net::Loop& loop, const std::string& address) {
  if (address.empty()) return nullptr;
  const auto place = net::parse_host_port(address);
  if (!place || !place->port || !net::SocketAddress::of(place->host, 0)) {
    refuse("--listen takes an IP address and a port, such as 10.0.0.7:9471");
  }
  return std::make_unique<net::HttpServer>(
      loop,
      net::ServerOptions{
          .listen = *place, .max_connections = 1024, .max_body_bytes = 0, .idle_seconds = 10},
      [](const net::Request&, const net::Reply& reply) { reply({200, "ok\n", "text/plain"}); });
}

}  // namespace

Agent::Agent(net::Loop& loop, AgentOptions options, Prober prober, Ended ended)
    : options_(std::move(options)),
      remote_(options_.server),
      ended_(std::move(ended)),
      random_(std::random_device()(), std::random_device()()),
      session_(fmt::format("{:016x}", random_.bits())),
      secret_(make_secret()),
      client_(loop),
      runner_(loop, std::move(prober), options_.concurrency),
      timer_(loop) {
  call();
}

bool Agent::out_of_patience() const {
  return options_.once && lots_.empty() && net::steady_now() > waiting_since_ + options_.patience;
}

/// How long the server may hold a call: until some mesh's last results are about to be ready.
double Agent::time_to_spare() const {
  if (lots_.empty()) {
    if (!options_.once) return kLongestWait;
    const double left = waiting_since_ + options_.patience - net::steady_now();
    return probes_ > 0 ? 0 : std::clamp(left, 0.0, kLongestWait);
  }
  double spare = kLongestWait;
  for (const auto& [mesh, lot] : lots_) spare = std::min(spare, lot.last_start - net::steady_now());
  return spare > 2 * interval_ ? spare - interval_ : 0;
}

void Agent::call() {
  timer_.cancel();
  Call call{options_.name, session_, oldest_, next_};
  const double now = net::steady_now();
  std::size_t at = next_ - oldest_;
  for (std::size_t text = 0;
       at < held_.size() && call.reports.size() < kMaxReports && text < kMaxCallText; ++at) {
    Report& report = call.reports.emplace_back(held_[at].report);
    report.age = now - held_[at].measured;
    text += report.mesh.size() + report.target.size() + report.outcome.detail.size();
  }
  call.wants_work = !options_.once || probes_ == 0;
  if (at == held_.size() && problem_.empty()) call.wait = time_to_spare();
  call_may_be_held_ = call.wait > 0;
  net::HttpRequest request = remote_.request(kExchangePath, write_call(call));
  request.headers.push_back(fmt::format("{}: {}", kSecretHeader, secret_));
  // The server holds a reply for a few intervals at most, so a dead path is noticed soon.
  request.timeout += std::min(call.wait, kHeldIntervals * interval_);
  call_ = client_.send(std::move(request), [this](const net::HttpReply& reply) {
    call_.reset();
    try {
      if (!reply.succeeded()) refuse("{}", remote_.problem(reply));
      take(read_answer(reply.body));
    } catch (const InputError& error) {
      retry(reply, error.what());
    }
  });
}

void Agent::take(const Answer& answer) {
  if (!std::exchange(problem_, "").empty()) net::log("{} is connected", options_.name);
  if (dropped_ > 0) {
    net::log("{} were dropped while they could not be stored",
             io::counted(std::exchange(dropped_, 0), "result"));
  }
  backoff_ = 0;
  interval_ = std::clamp(answer.interval, 0.01, kLongestWait);
  for (; oldest_ <= answer.stored && !held_.empty(); ++oldest_) held_.pop_front();
  next_ = std::clamp(answer.received + 1, oldest_, oldest_ + held_.size());
  probes_ += answer.tasks.size();
  for (const Task& task : answer.tasks) {
    Lot& lot = lots_[task.mesh];
    lot = {lot.count + 1, std::max(lot.last_start, net::steady_now() + task.delay)};
    runner_.add(options_.name, task, [this, mesh = task.mesh, target = task.target](Outcome found) {
      hold({mesh, target, std::move(found)});
    });
  }
  plan_next_call(answer.tasks.empty() && call_may_be_held_);
}

void Agent::plan_next_call(bool at_once) {
  const bool has_worked = options_.once && probes_ > 0;
  if (!lots_.empty()) {
    timer_.after(at_once ? 0 : interval_, [this] { call(); });
  } else if (has_worked && held_.empty()) {
    net::log("{} delivered", io::counted(probes_, "result"));
    ended_("");
  } else if (out_of_patience()) {
    if (!has_worked) net::log("the server had no work for {}", options_.name);
    ended_(has_worked ? "the server did not store the results" : "");
  } else {
    timer_.after(has_worked && !has_unsent() ? 0.1 : 0, [this] { call(); });
  }
}

void Agent::hold(Report report) {
  if (!report.outcome.observed() && report.outcome.detail != local_error_) {
    local_error_ = report.outcome.detail;
    net::log("cannot probe {}: {}", report.target, local_error_);
  }
  const bool ends_lot = --lots_[report.mesh].count == 0;
  if (ends_lot) lots_.erase(report.mesh);
  waiting_since_ = net::steady_now();
  held_.push_back({std::move(report), waiting_since_});
  if (held_.size() > kMaxHeld) {
    held_.pop_front();
    next_ = std::max(next_, ++oldest_);
    ++dropped_;
  }
  // The next batch is chosen from these results, so the last one sends them off at once.
  if (ends_lot && !call_ && problem_.empty()) call();
}

void Agent::retry(const net::HttpReply& reply, const std::string& problem) {
  const bool is_refusal = reply.status / 100 == 4 && reply.status != 429;
  if (options_.once && (is_refusal || out_of_patience())) {
    ended_(problem);
    return;
  }
  if (std::exchange(problem_, problem) != problem) net::log("{}; trying again", problem);
  // A server that is swamped by a whole fleet's handshakes needs them spread over longer.
  const double longest = reply.reason == Reason::kTimeout
                             ? std::clamp(10 * interval_, kLongestBackoff, 30.0)
                             : kLongestBackoff;
  backoff_ =
      std::clamp(2 * backoff_, reply.reason == Reason::kTimeout ? longest / 2 : 0.1, longest);
  timer_.after(backoff_ * random_.uniform(0.5, 1), [this] { call(); });
}

void run_agent(const AgentOptions& options, Commands commands) {
  net::prepare_process();
  net::Loop loop;
  for (const int signal : {SIGINT, SIGTERM}) loop.on_signal(signal, [&] { loop.stop(); });
  std::string problem = options.once ? "stopped before its results were stored" : "";
  const auto beacon = start_beacon(loop, options.listen);
  const Agent agent(loop, options, make_prober(loop, std::move(commands)),
                    [&](const std::string& found) {
                      problem = found;
                      loop.stop();
                    });
  loop.run();
  if (!problem.empty()) throw std::runtime_error(problem);
}

}  // namespace sonde::probe
