#include "net/dns.hpp"

#include <ares.h>
#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <netdb.h>

#include <array>
#include <map>

namespace sonde::net {
namespace {

HostPort host_at(int family, const void* address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  ::inet_ntop(family, address, text.data(), text.size());
  return {text.data(), std::nullopt};
}

int family_number(Family family) {
  if (family == Family::kAny) return AF_UNSPEC;
  return family == Family::kIpv4 ? AF_INET : AF_INET6;
}

/// A channel of its own for each lookup: abandoning the lookup closes its sockets, and a changed
/// resolv.conf is noticed.
class Lookup : public OperationOf<DnsAnswer> {
 public:
  Lookup(Loop& loop, Done done) : OperationOf(loop, std::move(done)), loop_(loop), retry_(loop) {}
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;
  ~Lookup() override {
    if (channel_ != nullptr) ares_destroy(channel_);
  }

  void resolve(const std::string& host, Family family) {
    ares_addrinfo_hints hints{};
    hints.ai_family = family_number(family);
    hints.ai_socktype = SOCK_STREAM;
    if (const auto numeric = SocketAddress::of(host, 0)) {
      if (family == Family::kAny || numeric->family() == hints.ai_family) {
        finish({Reason::kNone, "", {{host, std::nullopt}}});
      }
      finish({Reason::kLocal, "the address is not of the family asked for", {}});
    } else if (open(0)) {
      ares_getaddrinfo(channel_, host.c_str(), nullptr, &hints, on_addresses, this);
      await_retry();
    }
  }

  void query(const std::string& name, RecordType type, const std::optional<HostPort>& server) {
    // Without the flag, SERVFAIL and REFUSED replies read as a server that cannot be reached.
    if (!open(server ? ARES_FLAG_NOCHECKRESP : 0)) return;
    if (server) {
      const int status = ares_set_servers_ports_csv(channel_, server->text().c_str());
      if (status != ARES_SUCCESS) {
        finish({Reason::kLocal, ares_strerror(status), {}});
        return;
      }
    }
    type_ = type;
    constexpr std::array kTypes = {ns_t_a, ns_t_aaaa, ns_t_srv};
    ares_query(channel_, name.c_str(), ns_c_in, kTypes.at(static_cast<int>(type)), on_reply, this);
    await_retry();
  }

 private:
  bool open(int flags) {
    ares_options options{};
    options.flags = flags;
    options.timeout = 1000;  // milliseconds until the first retry
    options.sock_state_cb = on_socket;
    options.sock_state_cb_data = this;
    const int status = ares_init_options(
        &channel_, &options, ARES_OPT_FLAGS | ARES_OPT_TIMEOUTMS | ARES_OPT_SOCK_STATE_CB);
    if (status != ARES_SUCCESS) finish({Reason::kLocal, ares_strerror(status), {}});
    return status == ARES_SUCCESS;
  }

  void process(ares_socket_t readable, ares_socket_t writable) {
    ares_process_fd(channel_, readable, writable);
    await_retry();
  }

  void await_retry() {
    timeval wait{};
    if (ares_timeout(channel_, nullptr, &wait) == nullptr) return;
    retry_.after(static_cast<double>(wait.tv_sec) + 1e-6 * static_cast<double>(wait.tv_usec),
                 [this] { process(ARES_SOCKET_BAD, ARES_SOCKET_BAD); });
  }

  void conclude(int status, std::vector<HostPort> records) {
    if (status == ARES_EDESTRUCTION) return;
    if (status == ARES_SUCCESS && records.empty()) status = ARES_ENODATA;
    if (status == ARES_SUCCESS) finish({Reason::kNone, "", std::move(records)});
    Reason reason = Reason::kDns;
    if (status == ARES_ECONNREFUSED) reason = Reason::kRefused;
    if (status == ARES_ETIMEOUT) reason = Reason::kTimeout;
    if (status == ARES_ENOMEM) reason = Reason::kLocal;
    finish({reason, ares_strerror(status), {}});
  }

  static void on_socket(void* data, ares_socket_t socket, int read, int write) {
    auto* const self = static_cast<Lookup*>(data);
    if (!read && !write) {
      self->watches_.erase(socket);
      return;
    }
    const auto handle = [self, socket](Watch::Ready ready) {
      const bool readable = ready == Watch::Ready::kToRead;
      self->process(readable ? socket : ARES_SOCKET_BAD, readable ? ARES_SOCKET_BAD : socket);
    };
    self->watches_.try_emplace(socket, self->loop_, socket, handle).first->second.want(read, write);
  }

  static void on_addresses(void* data, int status, int /*timeouts*/, ares_addrinfo* found) {
    std::vector<HostPort> records;
    for (auto* node = found ? found->nodes : nullptr; node != nullptr; node = node->ai_next) {
      records.push_back(
          node->ai_family == AF_INET
              ? host_at(AF_INET, &reinterpret_cast<sockaddr_in*>(node->ai_addr)->sin_addr)
              : host_at(AF_INET6, &reinterpret_cast<sockaddr_in6*>(node->ai_addr)->sin6_addr));
    }
    if (found != nullptr) ares_freeaddrinfo(found);
    // The name server's silence is not the host's.
    const bool unanswered = status == ARES_ECONNREFUSED || status == ARES_ETIMEOUT;
    auto* const self = static_cast<Lookup*>(data);
    if (unanswered) self->finish({Reason::kDns, ares_strerror(status), {}});
    self->conclude(status, std::move(records));
  }

  static int read_servers(const unsigned char* reply, int size, std::vector<HostPort>& records) {
    ares_srv_reply* servers = nullptr;
    const int status = ares_parse_srv_reply(reply, size, &servers);
    for (const auto* server = servers; server != nullptr; server = server->next) {
      records.push_back({server->host, server->port});
    }
    ares_free_data(servers);
    return status;
  }

  int read_addresses(const unsigned char* reply, int size, std::vector<HostPort>& records) const {
    hostent* host = nullptr;
    const int status = type_ == RecordType::kA
                           ? ares_parse_a_reply(reply, size, &host, nullptr, nullptr)
                           : ares_parse_aaaa_reply(reply, size, &host, nullptr, nullptr);
    if (host == nullptr) return status;
    for (char** address = host->h_addr_list; *address != nullptr; ++address) {
      records.push_back(host_at(host->h_addrtype, *address));
    }
    ares_free_hostent(host);
    return status;
  }

  static void on_reply(void* data, int status, int /*timeouts*/, unsigned char* reply, int size) {
    auto* const self = static_cast<Lookup*>(data);
    std::vector<HostPort> records;
    if (status == ARES_SUCCESS) {
      status = self->type_ == RecordType::kSrv ? read_servers(reply, size, records)
                                               : self->read_addresses(reply, size, records);
    }
    self->conclude(status, std::move(records));
  }

  Loop& loop_;
  Timer retry_;
  std::map<ares_socket_t, Watch> watches_;
  ares_channel channel_ = nullptr;
  RecordType type_ = RecordType::kA;
};

}  // namespace

Pending resolve(Loop& loop, const std::string& host, Family family,
                std::function<void(DnsAnswer)> done) {
  auto lookup = std::make_unique<Lookup>(loop, std::move(done));
  lookup->resolve(host, family);
  return lookup;
}

Pending query_dns(Loop& loop, const std::string& name, RecordType type,
                  const std::optional<HostPort>& server, std::function<void(DnsAnswer)> done) {
  auto lookup = std::make_unique<Lookup>(loop, std::move(done));
  lookup->query(name, type, server);
  return lookup;
}

}  // namespace sonde::net
