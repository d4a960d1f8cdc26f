#pragma once

#include <string>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include "support/scratch_directory.hpp"

namespace tilesim {

struct Outcome {
  int status = 0;  // As a shell gives it: 128 and up for a signal.
  std::string out;
  std::string err;
};

/// Runs the real program, in an empty directory.
class CommandLine : public testing::Test {
 protected:
  /// `arguments` is shell text, and so is `before`.
  pid_t start(const std::string& arguments, const std::string& before = "") const {
    const std::string script = "cd '" + directory.path().string() + "'; exec </dev/null >'" +
                               (streams / "out").string() + "' 2>'" + (streams / "err").string() +
                               "'; " + before + " exec '" TILESIM_PROGRAM "' " + arguments;
    const pid_t child = fork();
    if (child == 0) {
      signal(SIGINT, SIG_DFL);  // A test run in the background inherits it ignored.
      execl("/bin/sh", "sh", "-c", script.c_str(), nullptr);
      _exit(127);
    }
    return child;
  }

  Outcome finish(pid_t child) const {
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams.read("out"),
            streams.read("err")};
  }

  /// Any other command, as shell text.
  Outcome shell(const std::string& command) const { return finish(start("", command + "; exit;")); }

  bool isInstalled(const std::string& program) const {
    return shell("command -v " + program).status == 0;
  }

  Outcome tilesim(const std::string& arguments) const { return finish(start(arguments)); }

  /// The standard output of a command that must succeed.
  std::string outputOf(const std::string& arguments) const {
    const Outcome outcome = tilesim(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
    return outcome.out;
  }

  nlohmann::json summaryOf(const std::string& arguments) const {
    return nlohmann::json::parse(outputOf(arguments + " --json"));
  }

  /// One line on standard error, nothing on standard output, and no file left behind.
  void expectRefused(const std::string& arguments, const std::string& cause, int status = 2,
                     const std::string& before = "") const {
    SCOPED_TRACE(arguments);
    const std::set<std::string> files = directory.names();
    const Outcome outcome = finish(start(arguments, before));
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, testing::MatchesRegex("tilesim: [^\n]*" + cause + "[^\n]*\n"));
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(directory.names(), files);
  }

  ScratchDirectory directory;
  ScratchDirectory streams;
};

}  // namespace tilesim
