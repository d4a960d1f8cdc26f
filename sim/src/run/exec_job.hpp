#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/job.hpp"
#include "run/state.hpp"
#include "tilesim/sim/assembly_files.hpp"

namespace tilesim {

struct ExecBuffer {
  std::string name;
  Type type = Type::Float;
  Shape shape;
  /// Without them it starts as zeros.
  std::optional<HostArray> contents;
  /// Whether the caller wants it afterwards. If it also has no contents, it is the codelet's
  /// output, and is to be written in full.
  bool isResult = false;
  /// What a result must hold.
  std::optional<HostArray> expected;
};

/// A user's own codelet, run as one vertex on each tile that has a part of the buffers.
struct ExecJob : RunSettings {
  AssemblyFiles files;
  /// As `loadCodelet` takes it.
  std::string entry;
  VertexKind kind = VertexKind::MultiVertex;
  std::vector<ExecBuffer> buffers;
  std::vector<StateField> state;
  std::optional<std::uint32_t> stackBytes;
};

/// "vertex", "multi" or "supervisor".
std::string_view nameOf(VertexKind kind);
VertexKind parseVertexKind(std::string_view text);

struct ExecResult {
  /// The name of the entry, and of its step.
  std::string entry;
  /// How many tiles ran the vertex.
  unsigned tiles = 0;
  /// One for each of the job's buffers. Of one that every tile has whole, it is tile 0's.
  std::vector<HostArray> buffers;
  RunStatistics statistics;
  Activity activity;
  HostSeconds seconds;
  /// The first difference from what was expected, and the store that made it.
  std::optional<std::string> mismatch;
};

/// Throws `TileFault`, `Interrupted`, or another `Error` for a job that cannot be run.
ExecResult runExecJob(const ExecJob& job);

}  // namespace tilesim
