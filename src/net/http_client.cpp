#include "net/http_client.hpp"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <map>

#include "net/curl.hpp"
#include "net/dns.hpp"

namespace sonde::net {
namespace {

using List = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

void append(List& list, const std::string& item) {
  list.reset(curl().slist_append(list.release(), item.c_str()));
}

Reason reason_of(CURLcode code, int system_error) {
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      return Reason::kTimeout;
    case CURLE_COULDNT_RESOLVE_HOST:
      return Reason::kDns;
    case CURLE_COULDNT_CONNECT:
      return reason_of_errno(system_error);
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_PEER_FAILED_VERIFICATION:
      return Reason::kTls;
    case CURLE_OUT_OF_MEMORY:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_URL_MALFORMAT:
    case CURLE_FAILED_INIT:
      return Reason::kLocal;
    default:
      return Reason::kProtocol;
  }
}

}  // namespace

std::string HttpReply::problem() const {
  if (reason != Reason::kNone) return without_secrets(error);
  return cut_short ? "the reply is too large" : fmt::format("HTTP status {}", status);
}

/// Joins curl's multi interface to the loop.
struct HttpClient::Engine {
  explicit Engine(Loop& owner) : loop(owner), timer(owner) {
    multi = curl().multi_init();
    curl().multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl().multi_setopt(multi, CURLMOPT_SOCKETDATA, this);
    curl().multi_setopt(multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl().multi_setopt(multi, CURLMOPT_TIMERDATA, this);
    curl().multi_setopt(multi, CURLMOPT_MAXCONNECTS, 256L);
  }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { curl().multi_cleanup(multi); }

  void act(curl_socket_t socket, int events) const;

  static int on_socket(CURL* /*easy*/, curl_socket_t socket, int what, void* data, void* /*own*/) {
    auto* const self = static_cast<Engine*>(data);
    if (what == CURL_POLL_REMOVE) {
      self->watches.erase(socket);
      return 0;
    }
    const auto handle = [self, socket](Watch::Ready ready) {
      self->act(socket, ready == Watch::Ready::kToRead ? CURL_CSELECT_IN : CURL_CSELECT_OUT);
    };
    self->watches.try_emplace(socket, self->loop, socket, handle)
        .first->second.want(what & CURL_POLL_IN, what & CURL_POLL_OUT);
    return 0;
  }

  static int on_timer(CURLM* /*multi*/, long milliseconds, void* data) {
    auto* const self = static_cast<Engine*>(data);
    if (milliseconds < 0) {
      self->timer.cancel();
    } else {
      self->timer.after(1e-3 * static_cast<double>(milliseconds),
                        [self] { self->act(CURL_SOCKET_TIMEOUT, 0); });
    }
    return 0;
  }

  Loop& loop;
  Timer timer;
  std::map<curl_socket_t, Watch> watches;
  CURLM* multi = nullptr;
};

class HttpClient::Transfer : public OperationOf<HttpReply> {
 public:
  Transfer(Engine& engine, HttpRequest request, Done done)
      : OperationOf(engine.loop, std::move(done)), engine_(engine), request_(std::move(request)) {
    const std::optional<Url> url = parse_url(request_.url);
    if (!url) {
      finish({Reason::kLocal, "not an http or https URL"});
      return;
    }
    set_deadline(request_.timeout, [this] {
      finish(easy_ ? HttpReply{Reason::kTimeout, "timed out"}
                   : HttpReply{Reason::kDns, "the name server did not answer in time"});
    });
    // Debian's curl resolves in threads that cannot be abandoned, so it is handed the addresses.
    lookup_ = resolve(engine.loop, url->server.host, request_.family,
                      [this, server = url->server](const DnsAnswer& answer) {
                        if (answer.reason == Reason::kNone) connect(server, answer.records);
                        if (answer.reason != Reason::kNone) finish({answer.reason, answer.error});
                      });
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() override {
    if (easy_ == nullptr) return;
    curl().multi_remove_handle(engine_.multi, easy_);
    curl().easy_cleanup(easy_);
  }

  void conclude(CURLcode code) {
    long number = 0;
    if (code != CURLE_OK && !reply_.cut_short) {
      curl().easy_getinfo(easy_, CURLINFO_OS_ERRNO, &number);
      const int system_error = static_cast<int>(number);
      std::string error = error_[0] ? error_.data() : curl().easy_strerror(code);
      if (code == CURLE_COULDNT_CONNECT && system_error != 0) error = std::strerror(system_error);
      finish({reason_of(code, system_error), error});
      return;
    }
    curl().easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &number);
    reply_.status = static_cast<int>(number);
    const char* type = nullptr;
    curl().easy_getinfo(easy_, CURLINFO_CONTENT_TYPE, &type);
    if (type != nullptr) reply_.content_type = type;
    finish(std::move(reply_));
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl().easy_setopt(easy_, option, value);
  }

  void connect(const HostPort& server, const std::vector<HostPort>& addresses) {
    easy_ = curl().easy_init();
    if (!SocketAddress::of(server.host, 0)) {
      std::string entry =
          fmt::format("+{}:", server.text());  // the plus lets it leave curl's cache
      for (const HostPort& address : addresses) entry += address.text() + ",";
      entry.pop_back();
      append(addresses_, entry);
      set(CURLOPT_RESOLVE, addresses_.get());
    }
    for (const std::string& header : request_.headers) append(headers_, header);
    if (!request_.json.empty()) {
      append(headers_, "Content-Type: application/json");
      append(headers_, "Expect:");
      set(CURLOPT_POSTFIELDS, request_.json.c_str());
    }
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_PRIVATE, this);
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_WRITEFUNCTION, on_body);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_FRESH_CONNECT, static_cast<long>(request_.fresh_connection));
    set(CURLOPT_FORBID_REUSE, static_cast<long>(request_.fresh_connection));
    set(CURLOPT_SSL_VERIFYPEER, static_cast<long>(request_.verify));
    set(CURLOPT_SSL_VERIFYHOST, request_.verify ? 2L : 0L);
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));  // lets curl keep the parsed bundle
    if (!request_.ca_file.empty()) set(CURLOPT_CAINFO, request_.ca_file.c_str());
    curl().multi_add_handle(engine_.multi, easy_);
  }

  static std::size_t on_body(const char* data, std::size_t /*one*/, std::size_t size, void* own) {
    auto* const self = static_cast<Transfer*>(own);
    const std::size_t room = self->request_.max_body - self->reply_.body.size();
    self->reply_.body.append(data, std::min(size, room));
    self->reply_.cut_short = size > room;
    return size > room ? 0 : size;
  }

  Engine& engine_;
  HttpRequest request_;
  HttpReply reply_;
  Pending lookup_;
  List headers_{nullptr, curl().slist_free_all};
  List addresses_{nullptr, curl().slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_{};
  CURL* easy_ = nullptr;
};

void HttpClient::Engine::act(curl_socket_t socket, int events) const {
  int count = 0;
  curl().multi_socket_action(multi, socket, events, &count);
  while (const CURLMsg* const message = curl().multi_info_read(multi, &count)) {
    Transfer* transfer = nullptr;
    curl().easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
    transfer->conclude(message->data.result);
  }
}

HttpClient::HttpClient(Loop& loop) : engine_(std::make_unique<Engine>(loop)) {}
HttpClient::~HttpClient() = default;

Pending HttpClient::send(HttpRequest request, std::function<void(HttpReply)> done) {
  return std::make_unique<Transfer>(*engine_, std::move(request), std::move(done));
}

HttpReply fetch(HttpRequest request) {
  Loop loop;
  HttpClient client(loop);
  HttpReply reply;
  const Pending pending = client.send(std::move(request), [&](HttpReply received) {
    reply = std::move(received);
    loop.stop();
  });
  loop.run();
  return reply;
}

}  // namespace sonde::net
