#include "io/output_file.hpp"

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tilesim/isa/error.hpp"

namespace tilesim {
namespace {

namespace fs = std::filesystem;

bool isOpenAs(const struct stat& file, int descriptor) {
  struct stat other{};
  return fstat(descriptor, &other) == 0 && file.st_dev == other.st_dev &&
         file.st_ino == other.st_ino;
}

/// Unlike `weakly_canonical` alone, this follows a link to a file that does not exist yet.
fs::path resolve(fs::path path) {
  std::error_code ignored;  // Opening the file reports it.
  while (fs::is_symlink(path, ignored)) path = path.parent_path() / fs::read_symlink(path, ignored);
  const fs::path absolute = fs::absolute(path, ignored);
  return fs::weakly_canonical(absolute, ignored);
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  stream_.exceptions(std::ios::badbit);  // Lets the `Error` of a failed write through.
  const int descriptor = openDescriptor();
  if (descriptor < 0) fail(errno);
  file_ = fdopen(descriptor, "wb");
  if (file_ == nullptr) {
    const int error = errno;
    ::close(descriptor);
    dropUnpublished();
    fail(error);
  }
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  dropUnpublished();
}

int OutputFile::openDescriptor() {
  if (path_.empty()) throw Error("the name of an output file is empty");
  struct stat existing{};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) return -1;
  destination_ = resolve(path_);
  if (!exists) return createDraft();

  if (destination_ != "/dev/null") {
    // Sharing the descriptor keeps its position, and works for `>>` and sockets.
    isStandardOutput_ = isOpenAs(existing, STDOUT_FILENO);
    if (isStandardOutput_) return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (isOpenAs(existing, STDERR_FILENO)) return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  }
  if (!S_ISREG(existing.st_mode)) return open(path_.c_str(), O_WRONLY | O_CLOEXEC);

  if (access(path_.c_str(), W_OK) != 0) return -1;
  const int descriptor = createDraft();
  if (descriptor >= 0) fchmod(descriptor, existing.st_mode & ACCESSPERMS);
  return descriptor;
}

int OutputFile::createDraft() {
  // Not mkstemp, whose files ignore the umask.
  std::random_device random;
  draft_ = destination_.parent_path() / fmt::format(".tilesim-{:08x}{:08x}", random(), random());
  return open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
}

void OutputFile::dropUnpublished() noexcept {
  if (draft_.empty()) return;
  std::ignore =
      publishedBytes_ ? truncate(draft_.c_str(), *publishedBytes_) : unlink(draft_.c_str());
}

void OutputFile::fail(int error) const {
  throw Error(
      fmt::format("cannot write {}: {}", path_.string(), std::generic_category().message(error)));
}

bool OutputFile::clashesWith(const OutputFile& other) const {
  return destination_ == other.destination_ && destination_ != "/dev/null";
}

std::streamsize OutputFile::xsputn(const char* text, std::streamsize count) {
  if (std::cmp_not_equal(std::fwrite(text, 1, count, file_), count)) fail(errno);
  return count;
}

OutputFile::int_type OutputFile::overflow(int_type c) {
  if (std::fputc(c, file_) == EOF) fail(errno);
  return c;
}

void OutputFile::close() {
  if (file_ == nullptr) return;
  if (stream_.bad()) fail(EIO);
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail(errno);
}

void OutputFile::commit() {
  close();
  if (!draft_.empty()) renameDraft(destination_);
  draft_.clear();
}

void OutputFile::publish() {
  if (std::fflush(file_) != 0) fail(errno);
  if (draft_.empty()) return;
  if (!publishedBytes_) {
    const bool replaces = access(destination_.c_str(), F_OK) == 0;
    renameDraft(replaces
                    ? destination_.parent_path() / ("partial-" + destination_.filename().string())
                    : destination_);
  }
  publishedBytes_ = ftello(file_);
}

std::optional<std::string> OutputFile::noteOnPart() const {
  if (!publishedBytes_ || draft_.empty() || draft_ == destination_) return std::nullopt;
  return fmt::format("{} is as it was, and this run's part is in {}", path_.string(),
                     draft_.string());
}

void OutputFile::renameDraft(const fs::path& to) {
  if (std::rename(draft_.c_str(), to.c_str()) != 0) fail(errno);
  draft_ = to;
}

OutputFile& OutputFiles::open(const fs::path& path) {
  OutputFile& added = files_.emplace_back(path);
  const auto earlier = std::find_if(files_.begin(), files_.end() - 1, [&](const OutputFile& file) {
    return file.clashesWith(added);
  });
  if (&*earlier == &added) return added;
  const std::string first = earlier->path();
  files_.pop_back();
  throw Error(fmt::format("the outputs {} and {} are the same file", first, path.string()));
}

bool OutputFiles::usesStandardOutput() const {
  return std::ranges::any_of(files_, &OutputFile::isStandardOutput);
}

bool OutputFiles::wouldReplace(const fs::path& path) const {
  std::error_code absent;
  return std::ranges::any_of(
      files_, [&](const OutputFile& file) { return fs::equivalent(file.path(), path, absent); });
}

void OutputFiles::commit() {
  for (OutputFile& file : files_) file.close();
  for (OutputFile& file : files_) file.commit();
}

}  // namespace tilesim
