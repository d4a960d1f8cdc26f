#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "support/timing.hpp"
#include "tilesim/model/observer.hpp"

namespace tilesim::cli {

/// To standard output. A failed write is an `Error`.
void print(std::string_view text);

/// The same, except that a reader such as `head` may stop early.
void printUnlessReaderLeft(std::string_view text);
/// To standard error, as one line.
void printMessage(std::string_view message);
void printNote(std::string_view note);
/// The same for text that is already harmless, but for its line breaks.
void printLines(std::string_view lines);
std::string harmlessLines(std::string_view lines);

/// Makes them all print nothing: of several ranks, only one speaks.
void silence();

/// From now on Ctrl-C, and the other signals that ask a program to end, only set a flag, so that
/// the command can complete its traces and remove its drafts.
void catchInterrupts();
const std::atomic<bool>& interruptFlag();

/// Clears the flag if it was Ctrl-C that set it, and returns whether it was.
bool forgetCtrlC();

/// If one has come, ends the process by it, so that a shell loop stops too.
void passOnInterrupt();

/// Shows on standard error, if that is a terminal and the run is long. It leaves nothing behind.
class ProgressBar final : public Observer {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() override;

  void onStart(const Target& target, const Program& program) override;
  void onProgress(double fraction) override;

 private:
  static constexpr double kQuietSeconds = 0.5;

  bool isTerminal_;
  bool isShown_ = false;
  Stopwatch stopwatch_;
  double nextDraw_ = kQuietSeconds;  // In seconds.
};

}  // namespace tilesim::cli
