#include <sys/socket.h>

#include <list>

#include "probe/kinds.hpp"

namespace sonde::probe {
namespace {

/// Succeeds when any of the host's addresses accepts a connection. They are tried in a staggered
/// race, as browsers do, so one dead address family does not use up the timeout.
class TcpProbe : public HostProbe {
 public:
  TcpProbe(Context& context, const Job& job, Done done)
      : HostProbe(context, std::move(done)),
        stagger_seconds_(std::min(0.25, job.spec.timeout / 4)),
        stagger_(context.loop) {}

 private:
  struct Attempt {
    net::Descriptor socket;
    std::optional<net::Watch> watch;
  };

  void probe(std::vector<net::HostPort> addresses) override {
    addresses_ = std::move(addresses);
    try_next();
  }

  void try_next() {
    if (attempts_.size() == addresses_.size()) return;
    const net::HostPort& place = addresses_[attempts_.size()];
    const net::SocketAddress address = net::SocketAddress::of(place.host, *place.port).value();
    Attempt& attempt = attempts_.emplace_back();
    attempt.socket =
        net::Descriptor(::socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int socket = attempt.socket.get();
    if (socket < 0 ||
        (::connect(socket, address.get(), address.size()) != 0 && errno != EINPROGRESS)) {
      conclude(errno);
      return;
    }
    attempt.watch.emplace(loop(), socket, [this, &attempt, socket](net::Watch::Ready /*write*/) {
      int error = 0;
      socklen_t size = sizeof error;
      ::getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size);
      attempt.watch.reset();
      conclude(error);
    });
    attempt.watch->want(false, true);
    if (attempts_.size() < addresses_.size()) {
      stagger_.after(stagger_seconds_, [this] { try_next(); });
    }
  }

  void conclude(int error) {
    if (error == 0) {
      finish({});
      return;
    }
    // What an address said of the host matters more than that another could not be tried.
    if (!failure_.observed()) failure_ = outcome_of_errno(error);
    if (++failures_ == addresses_.size()) finish(failure_);
    try_next();
  }

  double stagger_seconds_;
  net::Timer stagger_;
  std::vector<net::HostPort> addresses_;
  std::list<Attempt> attempts_;
  std::size_t failures_ = 0;
  Outcome failure_{Reason::kLocal};
};

}  // namespace

net::Pending start_tcp(Context& context, const Job& job, Done done) {
  return start_host_probe<TcpProbe>(context, job, std::move(done));
}

}  // namespace sonde::probe
