#pragma once

#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "core/core.hpp"
#include "core/tile_store.hpp"
#include "systemc/exchange.hpp"

namespace tilesim {

/// The tiles of a chip that are elaborated as modules.
///
/// One cycle of a thousand of them touches more than the host's cache and TLB hold. So they lie in
/// huge pages.
class ClockedTiles {
 public:
  /// Call this while the chip is being elaborated. A testbench's tiles always drive their signals.
  ClockedTiles(std::span<const TileId> ids, const Target& target, TileStore& store,
               sc_core::sc_signal_in_if<bool>& clock, Exchange& exchange, bool inTestbench);
  ~ClockedTiles();

  bool has(TileId tile) const { return tiles_.contains(tile); }

  /// Throws an `Error` if the tile is not clocked.
  Tile& at(TileId id) const;
  std::vector<const Tile*> all() const;

  /// Chooses the tiles to sample.
  void probe(std::span<const TileId> ids);
  /// Reads those signals. Call it once they have settled, after the tick of that cycle.
  void sample(Cycles cycle, const Code& code,
              const std::function<void(const SignalEvent&)>& listener) const;

  void start(TileId id, const Core& core);
  /// Of the tiles that have been started in this phase.
  void forEachCore(const std::function<void(Core&)>& visit) const;
  bool anyRunning();
  /// For a run that fails in the middle of a phase.
  void stopAll();

 private:
  struct Destroy {
    void operator()(Tile* tile) const { tile->~Tile(); }
  };

  bool inTestbench_;
  LazyMemory memory_;
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<sc_core::sc_signal<bool>> spareSignals_;  // For the destructor.
  std::map<TileId, std::unique_ptr<Tile, Destroy>> tiles_;
  std::vector<Tile*> started_;
  std::map<TileId, Tile*> probed_;
};

}  // namespace tilesim
