#pragma once

#include <atomic>

#include "tilesim/model/tile_fault.hpp"

namespace tilesim {

/// Which tiles still matter once some have halted. A run reports its lowest halted tile, so higher
/// ones can be abandoned. Traced tiles run on, unless one below them never finishes: they would
/// most likely each take as long. The final answer does not depend on the order of the calls.
class Cutoff {
 public:
  void reset() { untraced_ = traced_ = kNone; }

  void note(const FaultReport& halt, bool isTraced) {
    lower(untraced_, halt.tile);
    if (isTraced && halt.fault.cause == FaultCause::CycleLimit) lower(traced_, halt.tile);
  }

  bool anyHalted() const { return untraced_ != kNone; }
  bool keeps(TileId tile, bool isTraced) const { return tile <= (isTraced ? traced_ : untraced_); }

 private:
  static constexpr TileId kNone{~0U};

  static void lower(std::atomic<TileId>& bound, TileId tile) {
    TileId seen = bound;
    while (tile < seen && !bound.compare_exchange_weak(seen, tile)) {
    }
  }

  std::atomic<TileId> untraced_ = kNone;
  std::atomic<TileId> traced_ = kNone;
};

}  // namespace tilesim
