#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "io/text.hpp"
#include "probe/kinds.hpp"

namespace sonde::probe {
namespace {

/// An IPv6 address has many spellings, and a name may have capitals or a final dot.
bool is_same_host(const std::string& answer, const std::string& expected) {
  const auto one = net::SocketAddress::of(answer, 0);
  const auto other = net::SocketAddress::of(expected, 0);
  if (one && other) {
    return one->size() == other->size() && std::memcmp(one->get(), other->get(), one->size()) == 0;
  }
  return absl::EqualsIgnoreCase(answer, absl::StripSuffix(expected, "."));
}

/// The target is a name server. It must answer the query with at least one record.
class DnsProbe : public HostProbe {
 public:
  DnsProbe(Context& context, const Job& job, Done done)
      : HostProbe(context, std::move(done)), spec_(job.spec) {}

 private:
  void probe(std::vector<net::HostPort> addresses) override {
    servers_ = std::move(addresses);
    ask(0);
  }

  void ask(std::size_t server) {
    const auto answered = [this, server](const net::DnsAnswer& answer) {
      if (answer.reason == Reason::kRefused && server + 1 < servers_.size()) {
        ask(server + 1);
      } else {
        finish(judge(answer));
      }
    };
    query_ = net::query_dns(loop(), spec_.query, spec_.record, servers_[server], answered);
  }

  Outcome judge(const net::DnsAnswer& answer) const {
    if (answer.reason != Reason::kNone) return {answer.reason, answer.error};
    const auto is_expected = [&](const net::HostPort& record) {
      return is_same_host(record.host, spec_.expect);
    };
    if (spec_.expect.empty() || std::ranges::any_of(answer.records, is_expected)) return {};
    return {Reason::kContent, "the answer lacks " + io::quoted(spec_.expect)};
  }

  Spec spec_;
  std::vector<net::HostPort> servers_;
  net::Pending query_;
};

}  // namespace

net::Pending start_dns(Context& context, const Job& job, Done done) {
  return start_host_probe<DnsProbe>(context, job, std::move(done));
}

}  // namespace sonde::probe
