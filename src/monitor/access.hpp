#pragma once

#include <functional>
#include <optional>
#include <string>

#include "monitor/credentials.hpp"
#include "monitor/token_reviews.hpp"
#include "net/http_server.hpp"

namespace sonde::monitor {

/// Decides who may do what. With no tokens the server is on loopback, and trusts its machine's
/// programs but not the web pages that its machine's browser shows.
class Access {
 public:
  /// "" for no tokens.
  Access(const std::string& tokens_file, TokenReviews& reviews);

  /// Calls `then`, now or later, once a request that may come from an agent can be judged.
  void await(const net::Request& request, std::function<void()> then) const;
  /// The refusal, if the request may not act in that role. An administrator may act in any.
  std::optional<net::Response> refusal(const net::Request& request, Role role) const;
  /// The same for speaking for a source, once the request has been admitted.
  std::optional<net::Response> refusal(const net::Request& request,
                                       const std::string& source) const;

 private:
  std::optional<Identity> identify(const net::Request& request) const;

  std::optional<Tokens> tokens_;
  TokenReviews* reviews_;
};

}  // namespace sonde::monitor
