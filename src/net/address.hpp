#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sonde::net {

enum class Family { kAny, kIpv4, kIpv6 };

struct HostPort {
  std::string host;  ///< an IPv6 address has no brackets here
  std::optional<std::uint16_t> port;

  std::string text() const;
  bool operator==(const HostPort&) const = default;
};

/// Reads "host", "host:80", "[::1]:80", "[::1]" or "::1".
std::optional<HostPort> parse_host_port(std::string_view text);

struct Url {
  bool secure = false;
  HostPort server;  ///< always with a port
};

/// Reads an http or https URL.
std::optional<Url> parse_url(const std::string& text);

/// Percent-encodes a value for a query string.
std::string url_encoded(std::string_view text);
std::string url_decoded(std::string_view text);

/// `base` and a path that starts with a slash, with one slash between them.
std::string join_url(std::string_view base, std::string_view path);

/// The text with the user, password and query of each URL in it hidden.
std::string without_secrets(std::string_view text);

/// A numeric address with a port, as the socket calls take it.
class SocketAddress {
 public:
  /// Empty if `ip` is a name.
  static std::optional<SocketAddress> of(const std::string& ip, std::uint16_t port);

  int family() const { return storage_.ss_family; }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage_); }
  socklen_t size() const;

 private:
  sockaddr_storage storage_{};
};

/// Whether a host is "localhost" or a loopback address.
bool is_loopback(const std::string& host);

}  // namespace sonde::net
