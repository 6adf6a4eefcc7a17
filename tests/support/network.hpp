#pragma once

// Servers and processes for tests, all on loopback.

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "net/http_server.hpp"

namespace sonde::test {

/// Waits for a condition, for 30 seconds unless told otherwise, and says whether it came.
bool eventually(const std::function<bool()>& holds, double seconds = 30);

/// "127.0.0.1:port", for a port that nothing listens on and that stays reserved for this process.
std::string free_address();

/// A listener that completes connections and never answers.
class Tarpit {
 public:
  Tarpit();
  const std::string& address() const { return address_; }

 private:
  net::Descriptor socket_;
  std::string address_;
};

/// Sends bytes to a loopback port, and returns all that comes back until it closes or falls quiet.
std::string raw_exchange(const std::string& address, const std::string& bytes, double quiet = 5);

/// An HTTP server on a thread of its own, which keeps the requests that it gets.
class WebServer {
 public:
  using Answer = std::function<net::Response(const net::Request&)>;

  explicit WebServer(Answer answer = nullptr, const net::ServerOptions& options = {});
  ~WebServer();

  const std::string& url() const { return url_; }
  std::string address() const { return url_.substr(url_.find("//") + 2); }
  std::vector<net::Request> requests() const;

 private:
  net::Loop loop_;
  std::unique_ptr<net::HttpServer> server_;
  std::string url_;
  mutable std::mutex mutex_;
  std::vector<net::Request> requests_;
  std::thread thread_;
};

/// A name server over UDP that knows some IPv4 addresses. An SRV query for one of those names gets
/// a record for "node1.test", port 8080.
class NameServer {
 public:
  explicit NameServer(std::map<std::string, std::string> addresses);
  const std::string& address() const { return address_; }

 private:
  void answer_one() const;

  std::map<std::string, std::string> addresses_;
  net::Descriptor socket_;
  std::string address_;
  std::jthread thread_;
};

/// A program that runs beside a test, and is killed when this goes or the test program dies.
class Daemon {
 public:
  explicit Daemon(std::vector<std::string> command);
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  pid_t pid() const { return pid_; }
  void signal(int number) const;
  /// Sends a signal and returns the exit status, or 128 + the signal that ended it.
  int stop(int number);
  /// What it has written to either stream.
  std::string output() const;

 private:
  std::string log_;
  pid_t pid_ = 0;
};

}  // namespace sonde::test
