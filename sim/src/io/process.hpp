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

/// Runs a program from the PATH, with no shell, and waits for it. It is an `Error` if it cannot
/// start or prints more than `maxBytes`.
ProcessResult runProcess(std::vector<std::string> command, std::size_t maxBytes);

}  // namespace tilesim
