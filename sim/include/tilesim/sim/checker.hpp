#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/model/ids.hpp"

namespace tilesim {

class Engine;

/// Something that the chip lets through, but that a codelet must not do.
struct Finding {
  enum class Kind : std::uint8_t {
    WriteRace,        // Two contexts write one word, with no `sync` between.
    ReadRace,         // One uses a word that another writes.
    StrayStore,       // Outside the vertex's outputs, scratch and stack, and the code's data.
    StrayLoad,        // Outside all that it has, and beyond `kReadAheadBytes`.
    UnwrittenOutput,  // An output field has a word that was never stored.
    ZeroGenerator,    // A draw from the state that only ever gives zeros.
    UnsetValue,       // A register or scratch word that the vertex never set has a say.
    FailedExit,       // A worker exits with a false status.
    EarlySync,        // A supervisor vertex goes to the chip's barrier, and so never returns.
  };
  Kind kind;

  // Where it first happened. For an unwritten output: the vertex's first instruction. For an
  // unset value: where it was read.
  TileId tile;
  ContextId context;
  Cycles cycle;
  std::string source;  // "file:line"

  /// One line that says all of that, and what went wrong.
  std::string message;
  /// How often the same source lines did the same, on all tiles.
  std::uint64_t count;
  /// The other line of a race, or the one where an unset value is used.
  std::string otherSource = {};
};

/// "write race", "stray store", ...
std::string_view nameOf(Finding::Kind kind);

/// Watches every instruction of an engine's later runs, and must outlive them. Results and cycle
/// counts stay the same. Tiles that do the same are checked together, on all threads.
class Checker {
 public:
  explicit Checker(Engine& engine);
  ~Checker();

  /// So far, earliest first. After a `TileFault`, they are those that led up to it.
  std::vector<Finding> findings() const;

 private:
  class Watch;
  std::unique_ptr<Watch> watch_;
};

}  // namespace tilesim
