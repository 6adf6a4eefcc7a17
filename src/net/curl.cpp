#include "net/curl.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace sonde::net {
namespace {

void* or_throw(void* found) {
  if (found == nullptr) throw std::runtime_error(dlerror());
  return found;
}

}  // namespace

void* Curl::load() { return or_throw(dlopen("libcurl.so.4", RTLD_LAZY)); }

void* Curl::find(const char* name) const { return or_throw(dlsym(library_, name)); }

const Curl& curl() {
  static const Curl functions;
  return functions;
}

}  // namespace sonde::net
