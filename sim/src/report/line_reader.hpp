#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <zlib.h>

namespace tilesim {

/// The lines of a text file, which may be compressed, without their ends or a byte-order mark.
class LineReader {
 public:
  static constexpr std::size_t kMaxLineBytes = std::size_t{16} << 20;

  explicit LineReader(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  /// The next line, or none at the end.
  const std::optional<std::string>& peek() const { return line_; }
  /// Its number, from 1.
  std::size_t number() const { return number_; }
  void advance();

 private:
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::optional<std::string> line_;
  std::size_t number_ = 0;
};

}  // namespace tilesim
