#pragma once

#include <string>

#include "monitor/demo.hpp"
#include "monitor/serve.hpp"

namespace sonde::report {

std::string outlook_text(const monitor::Outlook& outlook);
std::string outlook_json(const monitor::Outlook& outlook);

std::string demo_text(const monitor::DemoScore& score);
std::string demo_json(const monitor::DemoScore& score);

// These render what the server's API gave.
std::string status_text(const std::string& json);
std::string explanation_text(const std::string& json);
std::string probe_text(const std::string& json);

}  // namespace sonde::report
