#include "io/process.hpp"

#include <array>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tilesim/isa/error.hpp"

namespace tilesim {
namespace {

class ChildPipe {
 public:
  ChildPipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category());
  }
  ChildPipe(const ChildPipe&) = delete;
  ChildPipe& operator=(const ChildPipe&) = delete;
  ~ChildPipe() {
    closeReadEnd();
    closeWriteEnd();
  }

  int readEnd() const { return ends_[0]; }
  int writeEnd() const { return ends_[1]; }
  void closeReadEnd() { closeEnd(ends_[0]); }
  void closeWriteEnd() { closeEnd(ends_[1]); }

  /// Takes what is waiting, and closes the read end once the writer has gone.
  void appendTo(std::string& text) {
    std::array<char, 16384> chunk;
    const ssize_t count = read(readEnd(), chunk.data(), chunk.size());
    if (count > 0) text.append(chunk.data(), count);
    if (count == 0) closeReadEnd();
  }

 private:
  static void closeEnd(int& end) {
    if (end >= 0) close(end);
    end = -1;
  }

  std::array<int, 2> ends_{};
};

pid_t spawn(std::vector<std::string>& command, ChildPipe& output, ChildPipe& errors) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.writeEnd(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.writeEnd(), STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw Error(
        fmt::format("cannot run {}: {}", command[0], std::generic_category().message(error)));
  }
  output.closeWriteEnd();
  errors.closeWriteEnd();
  return child;
}

}  // namespace

ProcessResult runProcess(std::vector<std::string> command, std::size_t maxBytes) {
  ChildPipe output;
  ChildPipe errors;
  const pid_t child = spawn(command, output, errors);

  ProcessResult result;
  const auto isTooLong = [&] { return result.output.size() + result.errors.size() > maxBytes; };
  while ((output.readEnd() >= 0 || errors.readEnd() >= 0) && !isTooLong()) {
    std::array<pollfd, 2> waiting = {
        {{output.readEnd(), POLLIN, 0}, {errors.readEnd(), POLLIN, 0}}};
    poll(waiting.data(), waiting.size(), -1);
    if (waiting[0].revents != 0) output.appendTo(result.output);
    if (waiting[1].revents != 0) errors.appendTo(result.errors);
  }
  // A child that is still printing ends at its next write.
  output.closeReadEnd();
  errors.closeReadEnd();
  int status = -1;
  waitpid(child, &status, 0);
  if (isTooLong()) {
    throw Error(
        fmt::format("the output of {} is past the limit of {} bytes", command[0], maxBytes));
  }
  result.succeeded = status == 0;
  return result;
}

}  // namespace tilesim
