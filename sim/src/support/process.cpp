#include "support/process.hpp"

#include <array>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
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

/// Forks, because posix_spawn cannot set limits.
pid_t spawn(std::vector<std::string>& command, const ProcessLimits& limits, ChildPipe& output,
            ChildPipe& errors) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  const rlimit memory = {limits.memoryBytes, limits.memoryBytes};
  const rlimit time = {limits.cpuSeconds, limits.cpuSeconds};

  ChildPipe failure;  // Carries the child's errno, or closes when the program starts.
  const pid_t child = fork();
  int error = child < 0 ? errno : 0;
  if (child == 0) {
    dup2(output.writeEnd(), STDOUT_FILENO);
    dup2(errors.writeEnd(), STDERR_FILENO);
    setrlimit(RLIMIT_AS, &memory);
    setrlimit(RLIMIT_CPU, &time);
    execvp(arguments[0], arguments.data());
    error = errno;
    _exit(write(failure.writeEnd(), &error, sizeof error) > 0 ? 1 : 2);
  }
  for (ChildPipe* pipe : {&output, &errors, &failure}) pipe->closeWriteEnd();
  if (child > 0 && read(failure.readEnd(), &error, sizeof error) > 0) waitpid(child, nullptr, 0);
  if (error != 0) {
    throw Error(
        fmt::format("cannot run {}: {}", command[0], std::generic_category().message(error)));
  }
  return child;
}

double secondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

ProcessResult runProcess(std::vector<std::string> command, const ProcessLimits& limits) {
  ChildPipe output;
  ChildPipe errors;
  const pid_t child = spawn(command, limits, output, errors);

  ProcessResult result;
  const auto isTooLong = [&] {
    return result.output.size() + result.errors.size() > limits.outputBytes;
  };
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
  rusage usage{};
  wait4(child, &status, 0, &usage);
  if (isTooLong()) {
    throw Error(fmt::format("the output of {} is past the limit of {} bytes", command[0],
                            limits.outputBytes));
  }
  // The kernel enforces the limit by its own coarser count.
  if (status != 0 &&
      secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime) > 0.8 * limits.cpuSeconds) {
    throw Error(fmt::format("{} is past the limit of {} s of processor time", command[0],
                            limits.cpuSeconds));
  }
  result.succeeded = status == 0;
  return result;
}

}  // namespace tilesim
