#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "tilesim/model/observer.hpp"

namespace tilesim {

/// The part of a run that a trace shows.
struct TraceFilter {
  /// Each kind of trace has its own default.
  std::optional<std::vector<TileId>> tiles;
  /// The cycles [begin, end).
  Cycles begin = 0;
  Cycles end = std::numeric_limits<Cycles>::max();
};

/// An observer that writes to a stream as the run goes. It may watch several runs of one chip.
class Trace : public Observer {
 public:
  /// Completes the text, whether the run ended, faulted or was interrupted. Call it once.
  virtual void finish() = 0;

  /// Says in a sentence what a size limit left out, if it left out anything.
  virtual std::optional<std::string> omission() const { return std::nullopt; }
};

}  // namespace tilesim
