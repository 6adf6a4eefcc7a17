#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "net/address.hpp"
#include "net/loop.hpp"

namespace sonde::net {

struct Request {
  std::string method;
  std::string path;
  std::map<std::string, std::string> query;    ///< decoded
  std::map<std::string, std::string> headers;  ///< by lower-case name
  std::string body;

  /// These give "" for what is absent.
  std::string parameter(const std::string& name) const;
  std::string header(const std::string& name) const;
  /// A parameter that must be a whole number, if it is given.
  std::uint64_t count(const std::string& name, std::uint64_t fallback = 0) const;
};

struct Response {
  int status = 200;
  std::string body{};
  std::string content_type = "application/json";
};

/// A response of the form {"error": message}.
Response error_response(int status, const std::string& message);

/// Sends the response, now or later, once. It does nothing if the client has gone.
using Reply = std::function<void(const Response&)>;

struct TlsFiles {
  std::string certificate;
  std::string key;
};

/// Refuses files that a server could not use.
void check_tls_files(const TlsFiles& files);

struct ServerOptions {
  HostPort listen{"127.0.0.1", 0};
  std::optional<TlsFiles> tls{};
  std::size_t max_connections = 16384;
  std::size_t max_header_bytes = 16U << 10U;
  std::size_t max_body_bytes = 4U << 20U;
  double header_seconds = 10;  ///< for a new connection's handshake and first header
  double idle_seconds = 90;    ///< for each later step: a body, a response, the next header
};

/// An HTTP/1.1 server on one loop.
class HttpServer {
 public:
  /// Called once, now or later. A response refuses the request and ends the connection.
  using Decide = std::function<void(const std::optional<Response>&)>;
  /// Sees a request's head. Its body is not read until it is decided on.
  using Admit = std::function<void(const Request&, const Decide&)>;
  using Serve = std::function<void(const Request&, const Reply&)>;

  HttpServer(Loop& loop, const ServerOptions& options, Serve serve, Admit admit = nullptr);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  std::uint16_t port() const;
  /// Where to reach it, such as "https://127.0.0.1:9470".
  std::string url() const;
  /// New connections get this certificate.
  void use_certificate(const TlsFiles& files);

 private:
  struct Listener;
  class Connection;
  std::shared_ptr<Listener> listener_;
};

}  // namespace sonde::net
