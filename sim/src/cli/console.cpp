#include "cli/console.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <string>
#include <system_error>

#include <fmt/core.h>

#include "tilesim/model/tile_fault.hpp"

namespace tilesim::cli {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<int> caughtSignal = 0;

void onSignal(int signal) {
  caughtSignal = signal;
  interrupted = true;
}

void printToErrors(const std::string& text) {
  if (caughtSignal == SIGPIPE) return;  // A reader such as `head` has simply had enough.
  std::fputs(("tilesim: " + text + '\n').c_str(), stderr);
}

std::string escapeControls(std::string_view text, bool keepsLines) {
  std::string escaped;
  for (const unsigned char c : text) {
    const bool isControl = (c < ' ' || c == '\x7F') && (c != '\n' || !keepsLines);
    escaped += isControl ? fmt::format("\\x{:02x}", c) : std::string(1, static_cast<char>(c));
  }
  return escaped;
}

}  // namespace

std::string harmless(std::string_view text) { return escapeControls(text, false); }

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void printMessage(std::string_view message) { printToErrors(harmless(message)); }

void printLines(std::string_view lines) { printToErrors(escapeControls(lines, true)); }

void printNote(std::string_view note) { printMessage(fmt::format("note: {}", note)); }

const std::atomic<bool>& catchInterrupts() {
  struct sigaction action{};  // Without SA_RESTART, so that a wait for a pipe ends too.
  action.sa_handler = onSignal;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);  // As under nohup.
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write fails instead.
  return interrupted;
}

void checkForInterrupt() {
  if (interrupted) throw Interrupted();
}

void passOnInterrupt() {
  if (!interrupted) return;
  std::signal(caughtSignal, SIG_DFL);
  std::raise(caughtSignal);
}

}  // namespace tilesim::cli
