#include <netinet/icmp6.h>
#include <netinet/in.h>
#include <netinet/ip_icmp.h>
#include <sys/random.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "probe/kinds.hpp"

namespace sonde::probe {
namespace {

/// Type and code, checksum, identifier, sequence, and eight bytes that mark the reply as ours.
using Echo = std::array<std::uint16_t, 8>;
constexpr std::size_t kMarkBytes = 8;

Echo make_echo(bool ipv6) {
  Echo echo{};
  [[maybe_unused]] const auto filled = ::getrandom(&echo[2], sizeof echo - 4, 0);
  echo[0] = htons((ipv6 ? ICMP6_ECHO_REQUEST : ICMP_ECHO) << 8U);
  std::uint32_t sum = 0;
  for (const std::uint16_t word : echo) sum += word;
  while (sum > 0xffff) sum = (sum & 0xffffU) + (sum >> 16U);
  echo[1] = static_cast<std::uint16_t>(~sum);
  return echo;
}

/// One echo request, on an unprivileged ping socket where the system allows one, else a raw one.
class IcmpProbe : public HostProbe {
 public:
  IcmpProbe(Context& context, const Job& /*job*/, Done done)
      : HostProbe(context, std::move(done)) {}

 private:
  void probe(std::vector<net::HostPort> addresses) override {
    const net::SocketAddress address = net::SocketAddress::of(addresses[0].host, 0).value();
    ipv6_ = address.family() == AF_INET6;
    if (!open(address.family(), SOCK_DGRAM) && !open(address.family(), SOCK_RAW)) {
      const bool forbidden = errno == EPERM || errno == EACCES;
      finish({Reason::kLocal, forbidden ? "no ICMP privilege: add this user's group to the sysctl "
                                          "net.ipv4.ping_group_range, or grant CAP_NET_RAW"
                                        : std::strerror(errno)});
      return;
    }
    const int on = 1;  // hear of "host unreachable" at once, rather than by timing out
    ::setsockopt(socket_.get(), ipv6_ ? SOL_IPV6 : SOL_IP, ipv6_ ? IPV6_RECVERR : IP_RECVERR, &on,
                 sizeof on);
    echo_ = make_echo(ipv6_);
    if (::connect(socket_.get(), address.get(), address.size()) != 0 ||
        ::send(socket_.get(), echo_.data(), sizeof echo_, 0) < 0) {
      finish(outcome_of_errno(errno));
      return;
    }
    watch_.emplace(loop(), socket_.get(), [this](net::Watch::Ready /*read*/) { receive(); });
    watch_->want(true, false);
  }

  bool open(int family, int type) {
    const int protocol = ipv6_ ? int{IPPROTO_ICMPV6} : int{IPPROTO_ICMP};
    socket_ = net::Descriptor(::socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, protocol));
    return static_cast<bool>(socket_);
  }

  void receive() {
    std::array<unsigned char, 256> packet{};
    const ssize_t size = ::recv(socket_.get(), packet.data(), packet.size(), 0);
    if (size < 0 && errno != EAGAIN) finish(outcome_of_errno(errno));
    if (size < static_cast<ssize_t>(sizeof echo_)) return;
    // A raw socket also hears other echoes, and on IPv4 puts the IP header first.
    const unsigned char* const end = packet.data() + size;
    const bool is_reply = *(end - sizeof echo_) == (ipv6_ ? ICMP6_ECHO_REPLY : ICMP_ECHOREPLY);
    if (is_reply && std::memcmp(end - kMarkBytes, &echo_[4], kMarkBytes) == 0) finish({});
  }

  bool ipv6_ = false;
  Echo echo_{};
  net::Descriptor socket_;
  std::optional<net::Watch> watch_;
};

}  // namespace

net::Pending start_icmp(Context& context, const Job& job, Done done) {
  return start_host_probe<IcmpProbe>(context, job, std::move(done));
}

}  // namespace sonde::probe
