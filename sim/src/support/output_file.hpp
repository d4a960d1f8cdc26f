#pragma once

#include <cstdint>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>
#include <ostream>
#include <set>
#include <streambuf>
#include <string>
#include <utility>

namespace tilesim {

/// A result may replace the input that it follows from, if that is an array or generator states.
enum class FileKind : std::uint8_t { Array, GeneratorStates, Other };

/// The files that a command has read, on any of its threads.
class InputPaths {
 public:
  void add(const std::filesystem::path& path, FileKind kind = FileKind::Other);
  /// Throws if an output of that kind would destroy one of them.
  void protectFrom(const std::filesystem::path& output, FileKind kind) const;

 private:
  mutable std::mutex mutex_;
  std::set<std::pair<std::filesystem::path, FileKind>> inputs_;
};

/// A file that appears whole or not at all. It is written beside its destination, which stays as
/// it was until `commit`. A symbolic link is followed, and a replaced file keeps its permissions.
/// Devices, pipes and the standard streams cannot be replaced, so they are written directly.
class OutputFile : private std::streambuf {
 public:
  /// Throws an `Error` if the path cannot be written.
  explicit OutputFile(std::filesystem::path path, FileKind kind = FileKind::Other);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() override;

  const std::filesystem::path& path() const { return path_; }
  FileKind kind() const { return kind_; }
  bool isStandardOutput() const { return isStandardOutput_; }
  bool clashesWith(const OutputFile& other) const;

  /// A write that fails throws an `Error` that names the file and the cause.
  std::ostream& stream() { return stream_; }

  /// Keeps what has been written so far, even if `commit` never comes. The writing may go on. An
  /// earlier file is not given up for a part, which then goes beside it as partial-NAME, or as
  /// partial-2-NAME and so on while other runs are writing theirs.
  void publish();
  /// Says where that part is, if it is not at the path.
  std::optional<std::string> noteOnPart() const;
  /// Ends the writing. After this a full disk can no longer stop `commit`.
  void close();
  void commit();

 private:
  int openDescriptor();
  int createDraft();
  void placePart();
  void renameDraft(const std::filesystem::path& to);
  void dropUnpublished() noexcept;
  [[noreturn]] void fail(int error) const;

  std::streamsize xsputn(const char* text, std::streamsize count) override;
  int_type overflow(int_type c) override;

  std::filesystem::path path_;
  FileKind kind_;
  std::filesystem::path destination_;  // With no links in it.
  std::filesystem::path draft_;        // Empty if there is none.
  std::optional<off_t> publishedBytes_;
  int part_ = -1;  // The published file, locked so that no other run takes its name.
  bool isStandardOutput_ = false;
  std::FILE* file_ = nullptr;
  std::ostream stream_{this};
};

/// All the files that one command writes.
class OutputFiles {
 public:
  /// Refuses a path that leads to the same file as an earlier one.
  OutputFile& open(const std::filesystem::path& path, FileKind kind = FileKind::Other);

  bool usesStandardOutput() const;
  /// Throws if one of them would destroy one of the inputs.
  void protect(const InputPaths& inputs) const;

  void close();
  /// Replaces no destination until every file has been written out.
  void commit();

 private:
  std::deque<OutputFile> files_;
};

}  // namespace tilesim
