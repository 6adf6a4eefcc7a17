#pragma once

#include <string>
#include <string_view>

#include "net/http_client.hpp"

namespace sonde::probe {

/// How to reach a server, as the user gives it.
struct RemoteOptions {
  std::string url = "http://127.0.0.1:9470";
  std::string token_file{};
  std::string ca_file{};

  bool operator==(const RemoteOptions&) const = default;
};

/// Makes the requests that agents and clients send to a server.
class Remote {
 public:
  /// Refuses a URL that is not one, and a token that would cross a network in the clear.
  explicit Remote(RemoteOptions options);

  /// The token is read anew each time, so it can be rotated.
  net::HttpRequest request(std::string_view path, std::string json = "") const;

  /// Why a request failed, in the server's words if it gave any.
  std::string problem(const net::HttpReply& reply) const;

  bool operator==(const Remote&) const = default;

 private:
  RemoteOptions options_;
};

}  // namespace sonde::probe
