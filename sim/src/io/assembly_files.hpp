#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tilesim/isa/program.hpp"

namespace tilesim {

struct AssemblyFiles {
  std::vector<std::filesystem::path> paths;
  /// For `#include` and `.include`, after the directory of the file that asks.
  std::vector<std::filesystem::path> includeDirectories;
  /// Macros for the preprocessor: "NAME" or "NAME=VALUE".
  std::vector<std::string> definitions;
  /// The value of CTXT_WORKERS.
  unsigned workers = 0;
};

struct AssembledFiles {
  Program program;
  std::vector<std::string> warnings;  // The preprocessor's.
};

/// Passes each file through the system's C preprocessor, then assembles and links them.
AssembledFiles assembleFiles(const AssemblyFiles& files);

}  // namespace tilesim
