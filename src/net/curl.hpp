#pragma once

#include <curl/curl.h>

namespace sonde::net {

/// libcurl's functions. It brings thirty other libraries with it, which take 3 ms to load, so it is
/// loaded when first needed and commands that use no network start without it.
class Curl {
  // These come first, since the members are initialised in order.
  static void* load();
  void* find(const char* name) const;
  void* library_ = load();

 public:
  Curl() { global_init(CURL_GLOBAL_DEFAULT); }

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member
#define SONDE_CURL(name) \
  decltype(&curl_##name) name = reinterpret_cast<decltype(name)>(find("curl_" #name))
  // NOLINTEND(bugprone-macro-parentheses)
  SONDE_CURL(easy_cleanup);
  SONDE_CURL(easy_escape);
  SONDE_CURL(easy_getinfo);
  SONDE_CURL(easy_init);
  SONDE_CURL(easy_setopt);
  SONDE_CURL(easy_strerror);
  SONDE_CURL(easy_unescape);
  SONDE_CURL(free);
  SONDE_CURL(global_init);
  SONDE_CURL(multi_add_handle);
  SONDE_CURL(multi_cleanup);
  SONDE_CURL(multi_info_read);
  SONDE_CURL(multi_init);
  SONDE_CURL(multi_remove_handle);
  SONDE_CURL(multi_setopt);
  SONDE_CURL(multi_socket_action);
  SONDE_CURL(slist_append);
  SONDE_CURL(slist_free_all);
  SONDE_CURL(url);
  SONDE_CURL(url_cleanup);
  SONDE_CURL(url_get);
  SONDE_CURL(url_set);
#undef SONDE_CURL
};

const Curl& curl();

}  // namespace sonde::net
