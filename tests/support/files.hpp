#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace sonde::test {

/// A path in a folder of this process's own, which is removed when the tests end.
std::string scratch_path(const std::string& name);

/// Writes a file in that folder and returns its path.
std::string write_file(const std::string& name, std::string_view content);

std::string read_file(const std::string& path);

/// The root of the checkout.
std::string source_dir();

/// The path of a file of real data, kept outside the project; empty if it is not there.
/// The folder is $SONDE_DATA, or ../shared/data beside the checkout.
std::string real_data(const std::string& name);

/// The message of the InputError that `action` throws, with the scratch folder left out.
std::string refusal(const std::function<void()>& action);

}  // namespace sonde::test
