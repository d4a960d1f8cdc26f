#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tilesim {

struct ProcessResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

struct ProcessLimits {
  std::size_t outputBytes;
  std::size_t memoryBytes;
  /// Not time on the clock, so that a busy host changes nothing.
  unsigned cpuSeconds;
};

/// Runs a program from the PATH, with no shell, and waits for it. It is an `Error` if it cannot
/// start, prints too much or runs too long. With too much memory, its allocations fail.
ProcessResult runProcess(std::vector<std::string> command, const ProcessLimits& limits);

}  // namespace tilesim
