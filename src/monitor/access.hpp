#pragma once

#include <optional>
#include <string>

#include "monitor/credentials.hpp"
#include "net/http_server.hpp"

namespace sonde::monitor {

/// Decides who may do what. With no tokens the server is on loopback, and trusts its machine's
/// programs but not the web pages that its machine's browser shows.
class Access {
 public:
  /// "" for no tokens.
  explicit Access(const std::string& tokens_file);

  /// The refusal, if the request may not act in that role. An administrator may act in any.
  std::optional<net::Response> refusal(const net::Request& request, Role role) const;
  /// The same for speaking for a source, once the request has been admitted.
  std::optional<net::Response> refusal(const net::Request& request,
                                       const std::string& source) const;

 private:
  std::optional<Identity> identify(const net::Request& request) const;

  std::optional<Tokens> tokens_;
};

}  // namespace sonde::monitor
