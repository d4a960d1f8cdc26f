#include "support/input_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <sys/stat.h>

#include "tilesim/isa/error.hpp"

namespace tilesim {

InputFile::InputFile(const FileSource& source) : path_(source.path), file_(nullptr, std::fclose) {
  if (const std::optional<std::string_view>& bytes = source.contents) {
    size_ = bytes->size();
    file_.reset(fmemopen(const_cast<char*>(bytes->data()), bytes->size(), "rb"));
  } else {
    file_.reset(std::fopen(path_.c_str(), "rbe"));
  }
  if (!file_) fail();
  struct stat status{};
  if (fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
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
  if (!size_) return std::nullopt;
  return *size_ - position();
}

std::uint64_t InputFile::position() const { return std::ftell(file_.get()); }

void InputFile::seek(std::uint64_t position) {
  if (std::fseek(file_.get(), static_cast<long>(position), SEEK_SET) != 0) fail();
}

void InputFile::fail() const {
  const std::string reason = std::generic_category().message(errno);
  throw Error(fmt::format("cannot read {}: {}", path_.string(), reason));
}

std::string InputFile::readAll(std::size_t maxBytes) {
  const bool isTooLong = remaining() > maxBytes;
  std::string text = isTooLong ? "" : readText(maxBytes + 1);
  if (isTooLong || text.size() > maxBytes) {
    throw Error(
        fmt::format("{}: the file is past the limit of {} bytes", path_.string(), maxBytes));
  }
  return text;
}

std::string readTextFile(const std::filesystem::path& path, std::size_t maxBytes) {
  return InputFile(path).readAll(maxBytes);
}

}  // namespace tilesim
