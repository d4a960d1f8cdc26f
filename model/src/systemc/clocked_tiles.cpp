#include "systemc/clocked_tiles.hpp"

#include <algorithm>
#include <string>

namespace tilesim {
namespace {

/// Enough for a tile and its parts. The arena would turn to the heap if it were not.
constexpr std::size_t kBytesForEach = std::size_t{16} * 1024;

}  // namespace

ClockedTiles::ClockedTiles(std::span<const TileId> ids, const Target& target, TileStore& store,
                           sc_core::sc_signal_in_if<bool>& clock)
    : memory_((ids.size() + 1) * kBytesForEach), arena_(memory_.data(), memory_.size()) {
  memory_.expectDenseUse(0, memory_.size());
  for (const TileId id : ids) {
    if (has(id)) continue;
    const TileView state = store.view(id);
    const std::string name = "tile" + std::to_string(indexOf(id));
    Tile* tile = new (arena_.allocate(sizeof(Tile))) Tile(name.c_str(), target, state, arena_);
    tiles_[id].reset(tile);
    tile->clock(clock);
    tile->setProbing(false);
  }
}

void ClockedTiles::probe(std::span<const TileId> ids) {
  for (const auto& [id, tile] : std::exchange(probed_, {})) tile->setProbing(false);
  for (const TileId id : ids) {
    if (!has(id)) {
      throw Error("tile " + std::to_string(indexOf(id)) + " has no signals: it is not clocked");
    }
    probed_[id] = tiles_.at(id).get();
    probed_[id]->setProbing(true);
  }
}

void ClockedTiles::sample(Cycles cycle, const Code& code,
                          const std::function<void(const SignalEvent&)>& listener) const {
  for (const auto& [id, tile] : probed_) {
    const bool issues = tile->issuer != Tile::kNoIssuer;
    listener({.tile = id,
              .cycle = cycle,
              .issuer = issues ? std::optional(workerId(tile->issuer)) : std::nullopt,
              .pc = tile->pc,
              .bundle = issues ? code.at(tile->pc).bundle : nullptr,
              .draws = tile->prng.draws(),
              .draw = {tile->prng.r0, tile->prng.r1},
              .generator = {tile->prng.s0, tile->prng.s1},
              .maskLanes = tile->rmask.lanesSeen(),
              .maskProbability = tile->rmask.probability,
              .maskKept = tile->rmask.kept,
              .roundingLanes = tile->rounding.lanesSeen(),
              .roundingInput = tile->rounding.input,
              .roundingNoise = tile->rounding.noise,
              .roundingResult = tile->rounding.result,
              .macs = tile->matrix.macs(),
              .matrixInput = tile->matrix.input,
              .matrixWeights = tile->matrix.weights,
              .matrixTerm = tile->matrix.term});
  }
}

void ClockedTiles::start(TileId id, const Core& core) {
  Tile& tile = *tiles_.at(id);
  tile.start(core);
  if (!probed_.contains(id)) started_.push_back(&tile);
}

void ClockedTiles::tick() {
  Tile::tickAll(started_);
  for (const auto& [id, tile] : probed_) tile->tick();
}

bool ClockedTiles::anyRunning() {
  while (!started_.empty() && !started_.back()->isRunning()) started_.pop_back();
  return !started_.empty() ||
         std::ranges::any_of(probed_, [](const auto& entry) { return entry.second->isRunning(); });
}

void ClockedTiles::stopAll() {
  for (const auto& [id, tile] : tiles_) {
    if (tile->isRunning()) tile->stop();
  }
  started_.clear();
}

}  // namespace tilesim
