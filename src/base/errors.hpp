#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "sonde/error.hpp"

namespace sonde {

/// Refuses the user's input, with a message that names the value and the rule.
template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

/// Guards an invariant or a precondition. A failure is a bug in the calling code.
inline void expect(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

}  // namespace sonde
