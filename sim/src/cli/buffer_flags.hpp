#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "exec/exec_job.hpp"

namespace tilesim::cli {

FlagGroup bufferFlags();

struct BufferFlags {
  std::vector<ExecBuffer> buffers;
  /// By the index of the buffer.
  std::map<std::size_t, std::filesystem::path> outputPaths;
  /// For the user.
  std::vector<std::string> notes;
};

/// Reads --buffer, --expect and --out.
BufferFlags readBuffers(const Arguments& arguments, const Target& target);

}  // namespace tilesim::cli
