#include "support/files.hpp"

#include <absl/strings/str_replace.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/errors.hpp"

namespace sonde::test {
namespace {

namespace fs = std::filesystem;

struct ScratchFolder {
  ScratchFolder() { expect(::mkdtemp(path.data()) != nullptr, "a scratch folder can be made"); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  std::string path = fs::temp_directory_path() / "sonde-test-XXXXXX";
};

}  // namespace

std::string scratch_path(const std::string& name) {
  static const ScratchFolder folder;
  return folder.path + "/" + name;
}

std::string write_file(const std::string& name, std::string_view content) {
  std::string path = scratch_path(name);
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

std::string read_file(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

std::string source_dir() { return SONDE_SOURCE_DIR; }

std::string real_data(const std::string& name) {
  const char* const folder = std::getenv("SONDE_DATA");
  const fs::path path =
      fs::path(folder != nullptr ? folder : SONDE_SOURCE_DIR "/../shared/data") / name;
  return fs::exists(path) ? path.string() : "";
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return absl::StrReplaceAll(error.what(), {{scratch_path(""), ""}});
  }
  return "(nothing was refused)";
}

}  // namespace sonde::test
