#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "net/http_client.hpp"
#include "prometheus/selector.hpp"

namespace sonde::prometheus {

/// Since the Unix epoch, which is how Prometheus keeps time.
using Milliseconds = std::int64_t;
using Labels = std::map<std::string, std::string>;

struct Sample {
  Milliseconds time;
  double value;
};

struct TimeSeries {
  Labels labels;  ///< the metric's name is "__name__"
  std::vector<Sample> samples;
};

struct Server {
  std::string url;
  std::string token_file = {};
  std::string basic_auth_file = {};  ///< holds user:password
  std::string ca_file = {};
  double timeout = 120;
  double first_pause = 0.5;  ///< seconds before a retry, doubled for each of the three
};

struct Query {
  std::string expression;
  Milliseconds start = 0;  ///< both ends are included
  Milliseconds end = 0;
  Milliseconds step = 60'000;  ///< for an expression that is not a plain selector
};

/// Reads ranges of any length through Prometheus's HTTP API.
class Client {
 public:
  using Take = std::function<void(const std::vector<TimeSeries>& chunk, Milliseconds reached)>;

  /// Refuses a URL that is not one, and credentials that would cross a network in the clear.
  explicit Client(Server server);

  /// Calls `take` for consecutive stretches of time, one at a time, on another thread. A plain
  /// selector gives the stored samples: evaluating it at steps would repeat some of them and skip
  /// others.
  void fetch(const Query& query, const Take& take);

  /// The samples of a reply that lie from `first` to `last`.
  std::vector<TimeSeries> parse(const std::string& body, Milliseconds first, Milliseconds last);

  /// What the server warned of, such as partial data.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  net::HttpReply get(const std::string& path) const;
  [[noreturn]] void fail(const net::HttpReply& reply) const;

  Server server_;
  std::vector<std::string> headers_;
  std::vector<std::string> warnings_;
};

}  // namespace sonde::prometheus
