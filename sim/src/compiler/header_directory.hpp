#pragma once

#include <filesystem>

namespace tilesim {

/// A temporary directory that holds the built-in SDK headers, since `cpp` reads only files.
class HeaderDirectory {
 public:
  HeaderDirectory();
  HeaderDirectory(const HeaderDirectory&) = delete;
  HeaderDirectory& operator=(const HeaderDirectory&) = delete;
  ~HeaderDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  void remove() const noexcept;

  std::filesystem::path path_;
};

}  // namespace tilesim
