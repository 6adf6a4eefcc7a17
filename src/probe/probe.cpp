#include "probe/probe.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "probe/kinds.hpp"

namespace sonde::probe {
namespace {

bool is_host_and_port(const std::string& address) {
  const auto parsed = net::parse_host_port(address);
  return parsed && parsed->port.value_or(0) > 0;
}

bool is_host_alone(const std::string& address) {
  const auto parsed = net::parse_host_port(address);
  return parsed && !parsed->port;
}

bool is_host(const std::string& address) { return net::parse_host_port(address).has_value(); }

bool is_url_or_host(const std::string& address) {
  return net::parse_url(address) || is_host(address);
}

bool is_no_option(const std::string& address) {
  return !address.empty() && address[0] != '-' && io::printable(address) == address;
}

struct Kind {
  std::string_view name;
  net::Pending (*start)(Context&, const Job&, Done);
  bool (*accepts)(const std::string& address);
  std::string_view wants;
};

constexpr std::array<Kind, 6> kKinds = {{
    {"tcp", start_tcp, is_host_and_port, "a host and a port, such as se01:443 or [::1]:80"},
    {"http", start_http, is_url_or_host, "an http or https URL"},
    {"dns", start_dns, is_host, "a name server's host, with or without a port"},
    {"icmp", start_icmp, is_host_alone, "a host with no port"},
    {"exec", start_exec, is_no_option, "text that does not start with a dash"},
    {"blackbox", start_blackbox, is_no_option, "text that does not start with a dash"},
}};

const Kind& kind_named(const std::string& name) {
  const auto* const found = std::ranges::find(kKinds, name, &Kind::name);
  if (found == kKinds.end()) refuse("{} is not a kind of probe", io::quoted(name));
  return *found;
}

/// Times a probe of any kind, and applies what holds for all of them.
class Timed : public net::OperationOf<Outcome> {
 public:
  Timed(std::shared_ptr<Context> context, const Job& job, Done done)
      : OperationOf(context->loop, std::move(done)),
        context_(std::move(context)),
        max_latency_(job.spec.max_latency) {
    try {
      check_address(job.spec.kind, job.address);
      probe_ = kind_named(job.spec.kind).start(*context_, job, [this](Outcome outcome) {
        conclude(std::move(outcome));
      });
    } catch (const std::runtime_error& error) {
      conclude({Reason::kLocal, error.what()});
    }
  }

 private:
  void conclude(Outcome outcome) {
    if (outcome.latency < 0) outcome.latency = net::steady_now() - start_;
    if (outcome.ok() && max_latency_ > 0 && outcome.latency > max_latency_) {
      outcome.reason = Reason::kSlow;
      outcome.detail = "slower than " + io::format_duration(max_latency_);
    }
    outcome.detail = net::without_secrets(outcome.detail).substr(0, kMaxDetailBytes);
    finish(std::move(outcome));
  }

  std::shared_ptr<Context> context_;
  double max_latency_;
  double start_ = net::steady_now();
  net::Pending probe_;
};

}  // namespace

void HostProbe::start(const Job& job) {
  const net::HostPort place = net::parse_host_port(job.address).value();
  set_deadline(job.spec.timeout, [this] {
    finish(lookup_ ? Outcome{Reason::kDns, "the name server did not answer in time"}
                   : Outcome{Reason::kTimeout, "timed out"});
  });
  const auto resolved = [this, port = place.port](net::DnsAnswer answer) {
    lookup_.reset();
    for (net::HostPort& address : answer.records) address.port = port;
    if (answer.reason == Reason::kNone) {
      probe(std::move(answer.records));
    } else {
      finish({answer.reason, answer.error});
    }
  };
  lookup_ = net::resolve(loop_, place.host, job.spec.family, resolved);
}

Prober make_prober(net::Loop& loop, Commands commands) {
  const auto context = std::make_shared<Context>(loop, std::move(commands));
  return [context](const Job& job, Done done) -> net::Pending {
    return std::make_unique<Timed>(context, job, std::move(done));
  };
}

void check_address(const std::string& kind, const std::string& address) {
  const Kind& found = kind_named(kind);
  if (!found.accepts(address)) {
    refuse("{} cannot be probed by {}, which needs {}", io::quoted(net::without_secrets(address)),
           kind, found.wants);
  }
}

}  // namespace sonde::probe
