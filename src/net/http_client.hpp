#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "net/address.hpp"
#include "net/loop.hpp"
#include "net/reason.hpp"

namespace sonde::net {

struct HttpRequest {
  std::string url;
  std::vector<std::string> headers{};  ///< each as "Name: value"
  std::string json{};                  ///< if not empty, the request is a POST of this
  double timeout = 10;
  std::string ca_file{};  ///< empty for the system's authorities
  bool verify = true;
  Family family = Family::kAny;
  bool fresh_connection = false;  ///< neither reuse a connection nor keep this one
  std::size_t max_body = std::size_t{64} << 20U;
};

struct HttpReply {
  Reason reason = Reason::kNone;  ///< why no reply came; an error status is still a reply
  std::string error{};
  int status = 0;
  std::string content_type{};
  std::string body{};
  bool cut_short = false;  ///< the body was longer than `max_body`

  bool succeeded() const { return reason == Reason::kNone && status / 100 == 2 && !cut_short; }
  /// What went wrong, in a few words that hold no secret.
  std::string problem() const;
};

/// Makes requests on a loop. It follows no redirect and uses no proxy, so a request and its token
/// go only where they were addressed.
class HttpClient {
 public:
  explicit HttpClient(Loop& loop);
  ~HttpClient();

  /// The operation must not outlive the client.
  Pending send(HttpRequest request, std::function<void(HttpReply)> done);

 private:
  struct Engine;
  class Transfer;
  std::unique_ptr<Engine> engine_;
};

/// Makes one request and waits for its end.
HttpReply fetch(HttpRequest request);

}  // namespace sonde::net
