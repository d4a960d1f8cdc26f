#include "support/output_file.hpp"

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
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

void InputPaths::add(const fs::path& path, FileKind kind) {
  const std::scoped_lock lock(mutex_);
  inputs_.emplace(path, kind);
}

void InputPaths::protectFrom(const fs::path& output, FileKind kind) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [input, inputKind] : inputs_) {
    if (kind == inputKind && kind != FileKind::Other) continue;
    if (std::error_code absent; !fs::equivalent(output, input, absent)) continue;
    throw Error(fmt::format("{} is an input, so it cannot be an output{}", input.string(),
                            input == output ? "" : " under the name " + output.string()));
  }
}

OutputFile::OutputFile(fs::path path, FileKind kind) : path_(std::move(path)), kind_(kind) {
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
  if (part_ >= 0) ::close(part_);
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
  std::ignore = publishedBytes_ ? ftruncate(part_, *publishedBytes_) : unlink(draft_.c_str());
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
  if (!publishedBytes_) placePart();
  publishedBytes_ = ftello(file_);
}

void OutputFile::placePart() {
  part_ = fcntl(fileno(file_), F_DUPFD_CLOEXEC, 0);
  flock(part_, LOCK_EX);
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  if (File(std::fopen(destination_.c_str(), "wxe"), std::fclose)) return renameDraft(destination_);
  for (unsigned number = 1;; ++number) {
    const fs::path name = destination_.parent_path() /
                          fmt::format("partial-{}{}", number == 1 ? "" : fmt::format("{}-", number),
                                      destination_.filename().string());
    const File earlier(std::fopen(name.c_str(), "ae"), std::fclose);
    if (!earlier) fail(errno);
    const int claim = fileno(earlier.get());
    if (flock(claim, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) continue;
    // Another run may have put its part there since the name was opened.
    if (struct stat now{}; stat(name.c_str(), &now) == 0 && isOpenAs(now, claim)) {
      return renameDraft(name);
    }
  }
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

OutputFile& OutputFiles::open(const fs::path& path, FileKind kind) {
  OutputFile& added = files_.emplace_back(path, kind);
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

void OutputFiles::protect(const InputPaths& inputs) const {
  for (const OutputFile& file : files_) inputs.protectFrom(file.path(), file.kind());
}

void OutputFiles::close() {
  for (OutputFile& file : files_) file.close();
}

void OutputFiles::commit() {
  close();
  for (OutputFile& file : files_) file.commit();
}

}  // namespace tilesim
