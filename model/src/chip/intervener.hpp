#pragma once

#include "core/control.hpp"
#include "tilesim/model/observer.hpp"

namespace tilesim {

/// An observer that may also hold the chip still, and change its tiles: a debugger. It is attached
/// as any other is, and a chip has at most one.
class Intervener : public Observer {
 public:
  /// The superstep's exchange is over, and any tiles that it launches start in that cycle. This may
  /// block for as long as it likes, since other chips can run meanwhile.
  virtual void beforeCompute(const Superstep& step, Cycles origin) = 0;

  /// Asked of each tile that is then launched. One that is to be changed follows the clock.
  virtual bool willChange(TileId tile) const = 0;
  /// Comes before each cycle of every tile that follows the clock.
  virtual void beforeCycle(TileId tile, Control& control) = 0;
};

}  // namespace tilesim
