#include "cli/console.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <sstream>
#include <string>
#include <system_error>

#include <fmt/format.h>

#include "support/table.hpp"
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

void passOnInterrupt() {
  if (!interrupted) return;
  std::signal(caughtSignal, SIG_DFL);
  std::raise(caughtSignal);
}

}  // namespace tilesim::cli
