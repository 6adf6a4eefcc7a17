#include "net/address.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "net/curl.hpp"

namespace sonde::net {
namespace {

/// Takes over a string that curl allocated.
std::string adopt(char* text, std::size_t size = std::string::npos) {
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl().free);
  if (text == nullptr) return "";
  return size == std::string::npos ? std::string(text) : std::string(text, size);
}

bool is_host(const std::string& host) {
  if (host.find(':') != std::string::npos) return SocketAddress::of(host, 0).has_value();
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
  };
  return !host.empty() && host.size() <= 253 && host[0] != '-' &&
         std::ranges::all_of(host, allowed);
}

}  // namespace

std::string HostPort::text() const {
  const std::string shown = host.find(':') == std::string::npos ? host : "[" + host + "]";
  return port ? fmt::format("{}:{}", shown, *port) : shown;
}

std::optional<HostPort> parse_host_port(std::string_view text) {
  HostPort found;
  const std::size_t colon = text.rfind(':');
  const bool has_port = colon != std::string_view::npos && colon > 0 &&
                        (text[colon - 1] == ']' || text.find(':') == colon);
  if (has_port) {
    std::uint16_t port = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, port);
    if (error != std::errc() || stop != end) return std::nullopt;
    found.port = port;
    text = text.substr(0, colon);
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  found.host = text;
  if (!is_host(found.host)) return std::nullopt;
  return found;
}

std::optional<Url> parse_url(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl().url(), curl().url_cleanup);
  if (curl().url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl().url_get(url.get(), which, &value, CURLU_DEFAULT_PORT);
    return adopt(value);
  };
  const std::string scheme = part(CURLUPART_SCHEME);
  const auto server = parse_host_port(part(CURLUPART_HOST) + ":" + part(CURLUPART_PORT));
  if (!server || (scheme != "http" && scheme != "https")) return std::nullopt;
  return Url{scheme == "https", *server};
}

std::string url_encoded(std::string_view text) {
  const std::string whole(text);
  return adopt(curl().easy_escape(nullptr, whole.c_str(), static_cast<int>(whole.size())));
}

std::string url_decoded(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  int size = 0;
  char* const decoded = curl().easy_unescape(nullptr, spaced.c_str(), 0, &size);
  return adopt(decoded, size);
}

std::string join_url(std::string_view base, std::string_view path) {
  while (base.ends_with('/')) base.remove_suffix(1);
  return fmt::format("{}{}", base, path);
}

std::string without_secrets(std::string_view text) {
  std::string safe;
  for (std::size_t at = 0; (at = text.find("://")) != std::string_view::npos;) {
    safe += text.substr(0, at + 3);
    text.remove_prefix(at + 3);
    std::string_view url = text.substr(0, text.find_first_of(" \t\r\n"));
    text.remove_prefix(url.size());
    const std::size_t query = url.find('?');
    url = url.substr(0, query);
    if (const std::size_t user = url.rfind('@'); user != std::string_view::npos) {
      safe += "***";
      url.remove_prefix(user);
    }
    safe += url;
    if (query != std::string_view::npos) safe += "?***";
  }
  return safe += text;
}

std::optional<SocketAddress> SocketAddress::of(const std::string& ip, std::uint16_t port) {
  SocketAddress address;
  auto* const v4 = reinterpret_cast<sockaddr_in*>(&address.storage_);
  auto* const v6 = reinterpret_cast<sockaddr_in6*>(&address.storage_);
  if (::inet_pton(AF_INET, ip.c_str(), &v4->sin_addr) == 1) {
    v4->sin_family = AF_INET;
    v4->sin_port = htons(port);
  } else if (::inet_pton(AF_INET6, ip.c_str(), &v6->sin6_addr) == 1) {
    v6->sin6_family = AF_INET6;
    v6->sin6_port = htons(port);
  } else {
    return std::nullopt;
  }
  return address;
}

socklen_t SocketAddress::size() const {
  return family() == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
}

bool is_loopback(const std::string& host) {
  return absl::EqualsIgnoreCase(host, "localhost") || host == "::1" ||
         (host.starts_with("127.") && SocketAddress::of(host, 0));
}

}  // namespace sonde::net
