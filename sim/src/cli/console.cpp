#include "cli/console.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <system_error>

#include <fmt/core.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/text.hpp"
#include "tilesim/isa/error.hpp"

namespace tilesim::cli {
namespace {

std::atomic<bool> interrupted = false;
bool isSilent = false;
std::atomic<int> caughtSignal = 0;

void onSignal(int signal) {
  caughtSignal = signal;
  interrupted = true;
}

void printToErrors(const std::string& text) {
  if (isSilent) return;
  if (caughtSignal == SIGPIPE) return;  // A reader such as `head` has simply had enough.
  std::fputs(("tilesim: " + text + '\n').c_str(), stderr);
}

constexpr double kSecondsBetweenDraws = 0.1;
constexpr const char* kEraseLine = "\r\x1B[K";

bool canRedraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string lineFor(double fraction, double seconds) {
  constexpr int kWidth = 30;
  std::string line = fmt::format("{:3}% [{:{}}]", static_cast<int>(fraction * 100),
                                 std::string(static_cast<int>(fraction * kWidth), '#'), kWidth);
  if (fraction > 0) line += fmt::format(" {:.0f} s left", seconds * (1 - fraction) / fraction);
  // A line that wrapped could not be erased.
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col == 0 ? line : line.substr(0, size.ws_col - 1U);
}

}  // namespace

void print(std::string_view text) {
  if (isSilent) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void printUnlessReaderLeft(std::string_view text) {
  try {
    print(text);
  } catch (const Error&) {
    if (caughtSignal != SIGPIPE) throw;
  }
}

void printMessage(std::string_view message) { printToErrors(harmless(message)); }

void printLines(std::string_view lines) { printToErrors(std::string(lines)); }

void silence() { isSilent = true; }

std::string harmlessLines(std::string_view lines) {
  std::vector<std::string> parts;
  std::istringstream text{std::string(lines)};
  for (std::string line; std::getline(text, line);) parts.push_back(harmless(line));
  return fmt::to_string(fmt::join(parts, "\n"));
}

void printNote(std::string_view note) { printMessage(fmt::format("note: {}", note)); }

void catchInterrupts() {
  struct sigaction action{};  // Without SA_RESTART, so that a wait for a pipe ends too.
  action.sa_handler = onSignal;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);  // As under nohup.
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write fails instead.
}

const std::atomic<bool>& interruptFlag() { return interrupted; }

bool forgetCtrlC() {
  int signal = SIGINT;
  if (!caughtSignal.compare_exchange_strong(signal, 0)) return false;
  interrupted = false;
  return true;
}

void passOnInterrupt() {
  if (!interrupted) return;
  std::signal(caughtSignal, SIG_DFL);
  std::raise(caughtSignal);
}

ProgressBar::ProgressBar() : isTerminal_(canRedraw()) {}

ProgressBar::~ProgressBar() {
  if (isShown_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::onStart(const Target& /*target*/, const Program& /*program*/) { stopwatch_ = {}; }

void ProgressBar::onProgress(double fraction) {
  if (!isTerminal_) return;
  const double seconds = stopwatch_.seconds();
  if (seconds < nextDraw_) return;
  nextDraw_ = seconds + kSecondsBetweenDraws;
  isShown_ = true;
  std::fputs((kEraseLine + lineFor(std::clamp(fraction, 0.0, 1.0), seconds)).c_str(), stderr);
}

}  // namespace tilesim::cli
