#include "compiler/header_directory.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "tilesim/codelets/builtins.hpp"

namespace tilesim {
namespace {

namespace fs = std::filesystem;

fs::path makeTemporaryDirectory() {
  std::string pattern = fs::temp_directory_path() / "tilesim-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  return pattern;
}

void writeHeader(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  std::ofstream file(path);
  if (!(file << text).flush()) throw std::system_error(errno, std::generic_category());
}

}  // namespace

HeaderDirectory::HeaderDirectory() {
  try {
    path_ = makeTemporaryDirectory();
    for (const Source& header : sdkHeaders()) writeHeader(path_ / header.name, header.text);
  } catch (const std::system_error& error) {
    remove();
    throw Error("cannot write the SDK headers to a temporary directory (see TMPDIR): " +
                error.code().message());
  }
}

HeaderDirectory::~HeaderDirectory() { remove(); }

void HeaderDirectory::remove() const noexcept {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace tilesim
