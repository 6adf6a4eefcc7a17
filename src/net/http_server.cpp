#include "net/http_server.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <unordered_map>

#include "base/errors.hpp"
#include "io/numbers.hpp"
#include "net/json_text.hpp"
#include "net/log.hpp"

namespace sonde::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

std::string value_or_empty(const std::map<std::string, std::string>& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? "" : found->second;
}

std::unique_ptr<asio::ssl::context> tls_context(const TlsFiles& files) {
  auto context = std::make_unique<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX* const native = context->native_handle();
  SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION);
  if (SSL_CTX_use_certificate_chain_file(native, files.certificate.c_str()) != 1) {
    refuse("{} is not a readable PEM certificate", files.certificate);
  }
  if (SSL_CTX_use_PrivateKey_file(native, files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(native) != 1) {
    refuse("{} is not a readable PEM key for that certificate", files.key);
  }
  return context;
}

Request read_head(const http::request<http::string_body>& message) {
  Request request;
  request.method = std::string(message.method_string());
  const std::string target(message.target());
  const std::size_t mark = target.find('?');
  request.path = target.substr(0, mark);
  if (mark != std::string::npos) {
    const std::vector<std::string> parts = absl::StrSplit(target.substr(mark + 1), '&');
    for (const std::string& part : parts) {
      const std::size_t equals = std::min(part.find('='), part.size());
      request.query[url_decoded(part.substr(0, equals))] =
          url_decoded(part.substr(std::min(equals + 1, part.size())));
    }
  }
  for (const auto& field : message) {
    request.headers[absl::AsciiStrToLower(std::string(field.name_string()))] =
        std::string(field.value());
  }
  return request;
}

}  // namespace

std::string Request::parameter(const std::string& name) const {
  return value_or_empty(query, name);
}

std::string Request::header(const std::string& name) const { return value_or_empty(headers, name); }

std::uint64_t Request::count(const std::string& name, std::uint64_t fallback) const {
  if (parameter(name).empty()) return fallback;
  const double number = io::parse_plain_number(parameter(name)).value_or(-1);
  if (number >= 0 && number < 0x1p53) return static_cast<std::uint64_t>(number);
  refuse("\"{}\" must be a whole number", name);
}

Response error_response(int status, const std::string& message) {
  return {status, fmt::format("{{\"error\":{}}}\n", json_string(message))};
}

void check_tls_files(const TlsFiles& files) { tls_context(files); }

struct HttpServer::Listener : std::enable_shared_from_this<Listener> {
  Listener(Loop& owner, ServerOptions settings, Serve on_request, Admit on_head)
      : loop(owner),
        options(std::move(settings)),
        serve(std::move(on_request)),
        admit(std::move(on_head)),
        acceptor(owner.context()),
        pause(owner) {}

  void accept();

  Loop& loop;
  ServerOptions options;
  Serve serve;
  Admit admit;
  tcp::acceptor acceptor;
  Timer pause;
  std::unique_ptr<asio::ssl::context> tls;
  std::unordered_map<Connection*, std::shared_ptr<Connection>> connections;
};

/// Only Beast's parser is used. Its streams and serialisers triple the compile time, and the reads
/// here are what enforces the limits.
class HttpServer::Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Listener& listener, tcp::socket socket)
      : listener_(listener), socket_(std::move(socket)), deadline_(listener.loop) {}

  void start() {
    const int on = 1;
    ::setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    expect_request(listener_.options.header_seconds);
    if (!listener_.tls) {
      read();
      return;
    }
    tls_.emplace(socket_, *listener_.tls);
    tls_->async_handshake(asio::ssl::stream_base::server,
                          then([this](std::size_t /*none*/) { read(); }));
  }

  /// Pending steps end, and let go of the connection.
  void hang_up() {
    error_code error;
    error = socket_.close(error);
    deadline_.cancel();
  }

 private:
  /// One handler type for every step, so that Asio's TLS code is instantiated once for each call.
  struct Step {
    std::shared_ptr<Connection> connection;
    std::function<void(std::size_t)> next;

    void operator()(error_code error, std::size_t bytes = 0) const {
      if (error) connection->close();
      if (connection->socket_.is_open()) next(bytes);
    }
  };

  void close() {
    if (!socket_.is_open()) return;
    hang_up();
    listener_.connections.erase(this);
  }

  Step then(std::function<void(std::size_t)> next) { return {shared_from_this(), std::move(next)}; }

  void allow(double seconds) {
    deadline_.after(seconds, [this] { close(); });
  }

  void expect_request(double seconds) {
    allow(seconds);
    request_.reset();
    parser_.emplace();
    parser_->header_limit(listener_.options.max_header_bytes);
    parser_->body_limit(listener_.options.max_body_bytes);
  }

  void read() {
    Step step = then([this](std::size_t bytes) {
      unparsed_.append(chunk_.data(), bytes);
      parse();
    });
    if (tls_) {
      tls_->async_read_some(asio::buffer(chunk_), std::move(step));
    } else {
      socket_.async_read_some(asio::buffer(chunk_), std::move(step));
    }
  }

  void write(std::string text, const std::function<void()>& next) {
    outgoing_ = std::move(text);
    Step step = then([this, next](std::size_t /*bytes*/) {
      std::string().swap(outgoing_);
      next();
    });
    if (tls_) {
      asio::async_write(*tls_, asio::buffer(outgoing_), std::move(step));
    } else {
      asio::async_write(socket_, asio::buffer(outgoing_), std::move(step));
    }
  }

  void parse() {
    while (!parser_->is_done()) {
      error_code error = http::error::need_more;
      if (!unparsed_.empty()) unparsed_.erase(0, parser_->put(asio::buffer(unparsed_), error));
      if (error == http::error::need_more) {
        read();
        return;
      }
      if (error) {
        respond(refusal_of(error), false);
        return;
      }
      if (!request_) {
        admit();
        return;
      }
    }
    serve();
  }

  void admit() {
    request_ = read_head(parser_->get());
    allow(listener_.options.idle_seconds);
    if (request_->headers.contains("transfer-encoding")) {
      decide(error_response(411, "send Content-Length, not Transfer-Encoding"));
    } else if (!listener_.admit) {
      decide(std::nullopt);
    } else {
      listener_.admit(*request_, [weak = weak_from_this()](const std::optional<Response>& refusal) {
        if (const auto self = weak.lock(); self && self->socket_.is_open()) self->decide(refusal);
      });
    }
  }

  void decide(const std::optional<Response>& refusal) {
    if (refusal) {
      respond(*refusal, false);
    } else if (!parser_->is_done() && request_->headers.contains("expect")) {
      write("HTTP/1.1 100 Continue\r\n\r\n", [this] { parse(); });
    } else {
      parse();
    }
  }

  Response refusal_of(error_code error) const {
    if (error == http::error::header_limit) return error_response(431, "the header is too large");
    if (error == http::error::body_limit) {
      return error_response(
          413, fmt::format("a body may hold {} bytes at most", listener_.options.max_body_bytes));
    }
    return error_response(400, "not an HTTP request");
  }

  void serve() {
    request_->body = std::move(parser_->get().body());
    const Reply reply = [weak = weak_from_this(),
                         keep_alive = parser_->keep_alive()](const Response& response) {
      if (const auto self = weak.lock()) self->respond(response, keep_alive);
    };
    try {
      listener_.serve(*request_, reply);
    } catch (const InputError& error) {
      reply(error_response(400, error.what()));
    } catch (const std::exception& error) {
      log("cannot answer {}: {}", request_->path, error.what());
      reply(error_response(500, "internal error; see the server's log"));
    }
    std::string().swap(request_->body);
  }

  void respond(const Response& response, bool keep_alive) {
    if (!socket_.is_open() || !outgoing_.empty()) return;
    std::string text = fmt::format(
        "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n"
        "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"
        "Cross-Origin-Resource-Policy: same-origin\r\nX-Frame-Options: SAMEORIGIN\r\n\r\n",
        response.status, std::string(http::obsolete_reason(http::int_to_status(response.status))),
        response.content_type, response.body.size(), keep_alive ? "keep-alive" : "close");
    if (!request_ || request_->method != "HEAD") text += response.body;
    allow(listener_.options.idle_seconds);
    write(std::move(text), [this, keep_alive] {
      if (keep_alive) {
        expect_request(listener_.options.idle_seconds);
        parse();
      } else {
        ::shutdown(socket_.native_handle(), SHUT_WR);
        allow(1);
        drain();
      }
    });
  }

  /// Closing with input unread would reset the connection, and the client would miss the refusal.
  void drain() {
    socket_.async_read_some(asio::buffer(chunk_), then([this](std::size_t /*bytes*/) { drain(); }));
  }

  Listener& listener_;
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  Timer deadline_;
  std::array<char, 4096> chunk_{};
  std::string unparsed_;
  std::string outgoing_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::optional<Request> request_;
};

void HttpServer::Listener::accept() {
  acceptor.async_accept([weak = weak_from_this()](error_code error, tcp::socket socket) {
    const auto self = weak.lock();
    if (!self) return;
    if (error) {  // out of descriptors, as a rule: trying again at once would spin
      self->pause.after(0.1, [listener = self.get()] { listener->accept(); });
      return;
    }
    if (self->connections.size() < self->options.max_connections) {
      const auto connection = std::make_shared<Connection>(*self, std::move(socket));
      self->connections.emplace(connection.get(), connection);
      connection->start();
    }
    self->accept();
  });
}

HttpServer::HttpServer(Loop& loop, const ServerOptions& options, Serve serve, Admit admit)
    : listener_(std::make_shared<Listener>(loop, options, std::move(serve), std::move(admit))) {
  if (options.tls) use_certificate(*options.tls);
  const std::string& host = options.listen.host;
  try {
    const tcp::endpoint where(asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host),
                              options.listen.port.value_or(0));
    listener_->acceptor = tcp::acceptor(loop.context(), where);
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot listen on {}: {}", options.listen.text(), error.code().message()));
  }
  listener_->accept();
}

HttpServer::~HttpServer() {
  for (const auto& [connection, owner] : listener_->connections) connection->hang_up();
}

std::uint16_t HttpServer::port() const { return listener_->acceptor.local_endpoint().port(); }

std::string HttpServer::url() const {
  return fmt::format("{}://{}", listener_->tls ? "https" : "http",
                     HostPort{listener_->options.listen.host, port()}.text());
}

void HttpServer::use_certificate(const TlsFiles& files) { listener_->tls = tls_context(files); }

}  // namespace sonde::net
