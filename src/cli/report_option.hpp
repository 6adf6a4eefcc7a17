#pragma once

#include <string>

#include "cli/command.hpp"
#include "report/html.hpp"

namespace sonde::cli {

inline void report_option(Command& command, std::string& path) {
  command.text("--report", path, "Also write a page of charts, which opens without a network")
      .value_name("FILE.html");
}

}  // namespace sonde::cli
