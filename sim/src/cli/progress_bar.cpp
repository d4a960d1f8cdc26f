#include "cli/progress_bar.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace tilesim::cli {
namespace {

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
