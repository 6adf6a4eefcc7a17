#include <algorithm>

#include "io/text.hpp"
#include "probe/kinds.hpp"

namespace sonde::probe {
namespace {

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
    if (spec_.expect.empty() ||
        std::ranges::count(answer.records, spec_.expect, &net::HostPort::host) > 0) {
      return {};
    }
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
