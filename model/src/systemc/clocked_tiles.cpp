#include "systemc/clocked_tiles.hpp"

#include <algorithm>
#include <string>

namespace tilesim {
namespace {

/// Enough for a tile and its parts. The arena would turn to the heap if it were not.
constexpr std::size_t kBytesForEach = std::size_t{24} * 1024;

constexpr std::ptrdiff_t kPrefetchDistance = 3;  // In tiles.
constexpr std::size_t kTilesInCache = 128;       // So few need no prefetching.

/// More signals than one tile has. The destructor says what they are for.
constexpr std::size_t kSpareSignals = 128;

}  // namespace

ClockedTiles::ClockedTiles(std::span<const TileId> ids, const Target& target, TileStore& store,
                           sc_core::sc_signal_in_if<bool>& clock, Exchange& exchange,
                           bool inTestbench)
    : inTestbench_(inTestbench),
      memory_((ids.size() + 1) * kBytesForEach),
      arena_(memory_.data(), memory_.size()),
      spareSignals_(ids.size() > kSpareSignals ? kSpareSignals : 0) {
  memory_.expectDenseUse(0, memory_.size());
  for (const TileId id : ids) {
    if (has(id)) continue;
    const TileView state = store.view(id);
    const std::string name = "tile" + std::to_string(indexOf(id));
    Tile* tile =
        new (arena_.allocate(sizeof(Tile))) Tile(name.c_str(), target, state, arena_, inTestbench);
    tiles_[id].reset(tile);
    tile->clock(clock);
    exchange.connect(id, *tile);
    tile->setProbing(inTestbench);
  }
}

/// Accellera's kernel finds a dying signal by searching a list from its start, and moves the newest
/// one into the gap. Once the spare signals are gone, the newest tile's are always near the start,
/// so this takes linear time.
ClockedTiles::~ClockedTiles() {
  spareSignals_.clear();
  while (!tiles_.empty()) tiles_.erase(std::prev(tiles_.end()));
}

Tile& ClockedTiles::at(TileId id) const {
  if (!has(id))
    throw Error("tile " + std::to_string(indexOf(id)) + " has no signals: it is not clocked");
  return *tiles_.at(id);
}

std::vector<const Tile*> ClockedTiles::all() const {
  std::vector<const Tile*> tiles;
  tiles.reserve(tiles_.size());
  for (const auto& [id, tile] : tiles_) tiles.push_back(tile.get());
  return tiles;
}

void ClockedTiles::probe(std::span<const TileId> ids) {
  for (const auto& [id, tile] : std::exchange(probed_, {})) tile->setProbing(inTestbench_);
  for (const TileId id : ids) {
    Tile& tile = at(id);
    tile.setProbing(true);
    probed_[id] = &tile;
  }
}

void ClockedTiles::sample(Cycles cycle, const Code& code,
                          const std::function<void(const SignalEvent&)>& listener) const {
  for (const auto& [id, tile] : probed_) {
    const bool issues = tile->issuer != Tile::kNoIssuer;
    std::array<ContextSignals, kMaxWorkers + 1> contexts{};
    for (unsigned i = 0; i <= tile->workerCount(); ++i) {
      const Context& context = i < tile->workerCount()
                                   ? static_cast<const Context&>(tile->worker(i))
                                   : tile->supervisor();
      contexts[i] = {static_cast<ContextActivity>(context.activity.read()), context.pc,
                     context.registers.read()};
    }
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
              .matrixTerm = tile->matrix.term,
              .contexts = std::span(contexts).first(tile->workerCount() + 1),
              .memoryPorts = {tile->load0, tile->load1, tile->store},
              .maskInputs = tile->rmask.inputs.read(),
              .maskRandomFields = tile->rmask.randomFields.read(),
              .maskResults = tile->rmask.results.read(),
              .roundingInputs = tile->rounding.inputs.read(),
              .roundingNoises = tile->rounding.noises.read(),
              .roundingResults = tile->rounding.results.read(),
              .matrixTerms = tile->matrix.terms.read()});
  }
}

void ClockedTiles::start(TileId id, const Core& core) {
  Tile& tile = *tiles_.at(id);
  // Accellera's kernel runs the processes of one edge from the newest to the oldest.
  const bool prefetches =
      tiles_.size() > kTilesInCache && std::ssize(started_) >= kPrefetchDistance;
  tile.start(core, prefetches ? started_.end()[-kPrefetchDistance] : nullptr);
  started_.push_back(&tile);
}

void ClockedTiles::forEachCore(const std::function<void(Core&)>& visit) const {
  for (Tile* tile : started_) visit(tile->core());
}

bool ClockedTiles::anyRunning() {
  while (!started_.empty() && !started_.back()->isRunning()) started_.pop_back();
  return !started_.empty();
}

void ClockedTiles::stopAll() {
  for (const auto& [id, tile] : tiles_) {
    if (tile->isRunning()) tile->stop();
  }
  started_.clear();
}

}  // namespace tilesim
