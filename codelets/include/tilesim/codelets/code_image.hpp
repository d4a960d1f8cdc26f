#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/codelets/codelet.hpp"
#include "tilesim/isa/program.hpp"

namespace tilesim {

/// What the code must know of the tile that it runs on.
struct TileParameters {
  unsigned workers = 0;
  std::uint32_t memoryBytes = 0;
  bool generatorIsLfsr = false;
  std::uint32_t workerStackBytes = 0;

  /// The top of memory holds each worker's stack and scratch, then the supervisor's stack, then
  /// `kMaxAlignment` bytes for the dispatch loop. It doubles as padding for read-ahead.
  Address stackOf(unsigned worker) const { return scratchOf(worker) - workerStackBytes; }
  Address scratchOf(unsigned worker) const;
  Address stackTop() const;
};

enum class DispatchAction : std::uint8_t {
  Run,     // Starts a `Vertex`. Its `state` counts from `kMemoryBase`.
  RunAll,  // Runs a `MultiVertex`. No worker may be active.
  Call,    // Runs a `SupervisorVertex`. No worker may be active.
  Wait,    // Waits until no worker is active.
  Finish,  // Goes to the chip's barrier. No worker may be active.
};

/// A row of a tile's vertex table, which the supervisor works through in one compute step.
struct DispatchRecord {
  Address action = 0;
  Address entry = 0;
  Address state = 0;
};

/// The code that all tiles share: the supervisor's dispatch loop, some codelets, and the run-time
/// routines that they call.
class CodeImage {
 public:
  /// Assembles them. Each codelet's name becomes a global symbol for its entry.
  CodeImage(std::span<const Codelet> codelets, const TileParameters& tile);

  const std::shared_ptr<const Program>& program() const { return program_; }

  /// Where the supervisor starts, with the address of a vertex table in $m0.
  Address dispatchEntry() const;
  Address addressOf(DispatchAction action) const;

  /// A label in the sources of the codelet with that index, or an `Error` that names both.
  Address label(std::size_t codelet, std::string_view name) const;

 private:
  struct Unit {
    std::string codelet;
    std::vector<std::size_t> sources;
  };

  std::shared_ptr<const Program> program_;
  std::vector<Unit> units_;
};

/// The codelet's sources and their run-time routines, with nothing else, and whatever its entry is.
Program assembleAlone(const Codelet& codelet, const TileParameters& tile);

}  // namespace tilesim
