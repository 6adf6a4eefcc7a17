#include "support/network.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <system_error>

#include "support/files.hpp"

namespace sonde::test {
namespace {

/// Binds a new socket to any loopback port, and says which.
net::Descriptor bind_any(int type, std::string& address) {
  net::Descriptor socket(::socket(AF_INET, type | SOCK_CLOEXEC, 0));
  if (socket.get() < 0) throw std::system_error(errno, std::generic_category(), "socket");
  const int on = 1;
  if (type == SOCK_STREAM) ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const net::SocketAddress any = *net::SocketAddress::of("127.0.0.1", 0);
  sockaddr_in bound{};
  socklen_t size = sizeof bound;
  if (::bind(socket.get(), any.get(), any.size()) != 0 ||
      ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "bind");
  }
  address = net::HostPort{"127.0.0.1", ntohs(bound.sin_port)}.text();
  return socket;
}

bool readable(const net::Descriptor& socket, double seconds) {
  pollfd wanted{socket.get(), POLLIN, 0};
  return ::poll(&wanted, 1, static_cast<int>(1000 * seconds)) > 0;
}

}  // namespace

bool eventually(const std::function<bool()>& holds, double seconds) {
  const double deadline = net::steady_now() + seconds;
  while (!holds()) {
    if (net::steady_now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
  }
  return true;
}

std::string free_address() {
  // A bound socket that does not listen refuses connections, keeps the port from being handed to
  // anyone else, and still lets a server that sets SO_REUSEADDR listen there.
  static std::vector<net::Descriptor> reserved;
  std::string address;
  reserved.push_back(bind_any(SOCK_STREAM, address));
  return address;
}

Tarpit::Tarpit() {
  socket_ = bind_any(SOCK_STREAM, address_);
  ::listen(socket_.get(), SOMAXCONN);
}

std::string raw_exchange(const std::string& address, const std::string& bytes, double quiet) {
  const net::HostPort place = *net::parse_host_port(address);
  const net::SocketAddress server = *net::SocketAddress::of(place.host, *place.port);
  const net::Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (::connect(socket.get(), server.get(), server.size()) != 0) return "(refused)";
  ::send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  std::string received;
  std::array<char, 4096> chunk{};
  while (readable(socket, quiet)) {
    const ssize_t size = ::recv(socket.get(), chunk.data(), chunk.size(), 0);
    if (size <= 0) return received;
    received.append(chunk.data(), size);
  }
  return received + "(still open)";
}

WebServer::WebServer(Answer answer, const net::ServerOptions& options) {
  net::prepare_process();
  const auto serve = [this, answer = std::move(answer)](const net::Request& request,
                                                        const net::Reply& reply) {
    const net::Response response = answer ? answer(request) : net::Response{200, "{}"};
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    reply(response);
  };
  server_ = std::make_unique<net::HttpServer>(loop_, options, serve);
  url_ = server_->url();
  thread_ = std::thread([this] { loop_.run(); });
}

WebServer::~WebServer() {
  loop_.stop();
  thread_.join();
}

std::vector<net::Request> WebServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

NameServer::NameServer(std::map<std::string, std::string> addresses)
    : addresses_(std::move(addresses)) {
  socket_ = bind_any(SOCK_DGRAM, address_);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (readable(socket_, 0.02)) answer_one();
    }
  });
}

void NameServer::answer_one() const {
  using namespace std::string_literals;
  constexpr std::size_t kHeader = 12;
  constexpr char kSrv = 33;
  std::string packet(512, '\0');
  sockaddr_in client{};
  socklen_t size = sizeof client;
  auto* const from = reinterpret_cast<sockaddr*>(&client);
  ::recvfrom(socket_.get(), packet.data(), packet.size(), 0, from, &size);
  std::string name;
  std::size_t at = kHeader;
  for (; packet[at] > 0; at += packet[at] + 1) {
    if (!name.empty()) name += '.';
    name += packet.substr(at + 1, packet[at]);
  }
  const char type = packet[at + 2];
  packet.resize(at + 5);
  const auto known = addresses_.find(name);
  const bool found = known != addresses_.end();
  packet.replace(2, 10, found ? "\x81\x80\0\1\0\1\0\0\0\0"s : "\x81\x83\0\1\0\0\0\0\0\0"s);
  if (found) {
    std::string data(4, '\0');
    ::inet_pton(AF_INET, known->second.c_str(), data.data());
    if (type == kSrv) data = "\0\0\0\0\x1f\x90\5node1\4test\0"s;
    packet += "\xc0\x0c\0"s + type + "\0\1\0\0\0\1\0"s + static_cast<char>(data.size()) + data;
  }
  ::sendto(socket_.get(), packet.data(), packet.size(), 0, from, size);
}

Daemon::Daemon(std::vector<std::string> command) {
  static int count = 0;
  log_ = write_file(std::to_string(++count) + ".log", "");
  const net::Descriptor log(::open(log_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  std::vector<char*> words(command.size() + 1);
  for (std::size_t at = 0; at < command.size(); ++at) words[at] = command[at].data();
  pid_ = ::fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), command[0]);
  if (pid_ > 0) return;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(log.get(), STDOUT_FILENO);
  ::dup2(log.get(), STDERR_FILENO);
  ::closefrom(STDERR_FILENO + 1);
  ::execvp(command[0].c_str(), words.data());
  ::_exit(127);
}

Daemon::~Daemon() { stop(SIGKILL); }

void Daemon::signal(int number) const {
  if (pid_ > 0) ::kill(pid_, number);
}

int Daemon::stop(int number) {
  if (pid_ == 0) return 0;
  signal(number);
  int status = 0;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string Daemon::output() const { return read_file(log_); }

}  // namespace sonde::test
