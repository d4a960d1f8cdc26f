#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tilesim {

/// A file by its name. One that is not on disk has `contents`, which must outlive its readers.
struct FileSource {
  std::filesystem::path path;
  std::optional<std::string_view> contents;
};

/// A file or pipe, read from the start. Failures are `Error`s that name it.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path) : InputFile(FileSource{path}) {}
  explicit InputFile(const FileSource& source);
  InputFile(const std::filesystem::path& name, std::string_view contents)
      : InputFile(FileSource{name, contents}) {}

  const std::filesystem::path& path() const { return path_; }

  /// Returns the number of bytes read, which is short only at the end of the file.
  std::size_t read(std::span<std::byte> bytes);
  std::string readText(std::size_t maxBytes);
  /// The rest of it. More than `maxBytes` is refused.
  std::string readAll(std::size_t maxBytes);

  /// A pipe cannot tell.
  std::optional<std::uint64_t> remaining() const;

  /// Not for a pipe.
  std::uint64_t position() const;
  void seek(std::uint64_t position);

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::optional<std::uint64_t> size_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// The whole file. One that is longer than `maxBytes` is refused.
std::string readTextFile(const std::filesystem::path& path, std::size_t maxBytes);

}  // namespace tilesim
