#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "base/dispatch.hpp"

namespace sonde::test {

/// Runs a check with each instruction set that this processor has, the widest last.
inline void on_every_instruction_set(const std::function<void()>& check) {
  for (int level = 0; level <= static_cast<int>(widest_instruction_set()); ++level) {
    SCOPED_TRACE(testing::Message() << "instruction set " << level);
    instruction_set() = static_cast<InstructionSet>(level);
    check();
  }
}

}  // namespace sonde::test
