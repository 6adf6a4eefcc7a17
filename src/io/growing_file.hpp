#pragma once

#include <memory>
#include <string>

#include "io/input.hpp"

namespace sonde::io {

/// Opens a plain file that never ends: a read waits for it to grow. If the file is replaced or cut
/// short, as when a log is rotated, reading goes on from the start of what is there now.
std::unique_ptr<Input> open_growing_file(const std::string& path);

}  // namespace sonde::io
