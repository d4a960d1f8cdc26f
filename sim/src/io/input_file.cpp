#include "io/input_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <sys/stat.h>

#include "tilesim/isa/error.hpp"

namespace tilesim {

InputFile::InputFile(const std::filesystem::path& path)
    : path_(path), file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
  if (!file_) fail();
}

std::size_t InputFile::read(std::span<std::byte> bytes) {
  const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail();
  return count;
}

std::string InputFile::readText(std::size_t maxBytes) {
  std::string text;
  std::array<char, 4096> chunk{};
  while (text.size() < maxBytes && std::feof(file_.get()) == 0) {
    const std::span wanted(chunk.data(), std::min(chunk.size(), maxBytes - text.size()));
    text.append(chunk.data(), read(std::as_writable_bytes(wanted)));
  }
  return text;
}

std::optional<std::uint64_t> InputFile::remaining() const {
  struct stat status{};
  if (fstat(fileno(file_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size - std::ftell(file_.get());
}

void InputFile::fail() const {
  const std::string reason = std::generic_category().message(errno);
  throw Error(fmt::format("cannot read {}: {}", path_.string(), reason));
}

std::string readTextFile(const std::filesystem::path& path, std::size_t maxBytes) {
  std::string text = InputFile(path).readText(maxBytes + 1);
  if (text.size() > maxBytes) {
    throw Error(fmt::format("{}: the file is past the limit of {} bytes", path.string(), maxBytes));
  }
  return text;
}

}  // namespace tilesim
