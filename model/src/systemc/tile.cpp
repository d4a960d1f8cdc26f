#include "tilesim/model/tile.hpp"

#include <limits>
#include <vector>

#include "core/tile_store.hpp"
#include "systemc/contexts.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

/// What a tile on its own needs, and a chip would otherwise provide.
struct Surroundings {
  explicit Surroundings(const Target& oneTile) : target(oneTile), store(oneTile) {}

  Target target;
  TileStore store;
  std::optional<Code> code;
  ComputeRecord record;  // Of the last run.
  Cycles cycles = 0;
};

/// GCC takes a function that only prefetches for one that does nothing, unless it is inlined first.
[[gnu::always_inline]] inline void prefetch(const void* object, std::size_t bytes) {
  const char* first = static_cast<const char*>(object);
  for (std::size_t offset = 0; offset < bytes; offset += 64) __builtin_prefetch(first + offset);
  __builtin_prefetch(first + bytes - 1);
}

Target withOneTile(Target target) {
  target.tiles = 1;
  target.validate();
  return target;
}

}  // namespace

struct Tile::Parts {
  Parts(Tile& tile, unsigned workerCount, TileView ownState) : state(ownState) {
    for (unsigned i = 0; i < workerCount; ++i) {
      workers[i].emplace(("worker" + std::to_string(i)).c_str(), workerId(i));
      workers[i]->prng(tile.prng);
      workers[i]->rmask(tile.rmask);
      workers[i]->rounding(tile.rounding);
      workers[i]->matrix(tile.matrix);
    }
  }

  bool probing = true;
  bool running = false;
  std::optional<Core> core;
  TileView state;
  Supervisor supervisor{"supervisor"};
  std::array<std::optional<Worker>, kMaxWorkers> workers;
  std::unique_ptr<Surroundings> alone;
};

Tile::Tile(const sc_core::sc_module_name& name, const Target& target, TileView state,
           std::pmr::memory_resource& arena)
    : sc_module(name),
      prng("prng", target.units.generator),
      rmask("rmask", target.units.rmask),
      rounding("rounding", target.units.rounding),
      parts_(std::allocate_shared<Parts>(std::pmr::polymorphic_allocator<>(&arena), *this,
                                         target.workers, state)) {
  socket.bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
}

Tile::Tile(const sc_core::sc_module_name& name, const Target& target)
    : Tile(name, withOneTile(target), {}, *std::pmr::new_delete_resource()) {
  parts_->alone = std::make_unique<Surroundings>(withOneTile(target));
  parts_->state = parts_->alone->store.view(TileId{0});
  SC_METHOD(tickAlone);
  sensitive << clock.pos();
  dont_initialize();
}

Tile::~Tile() = default;

void Tile::load(std::shared_ptr<const Program> program) {
  if (isRunning()) throw Error("a tile cannot load a program while it runs");
  parts_->alone->code.emplace(std::move(program), parts_->alone->target).loadData(view());
}

void Tile::start(Address entry, Address argument) {
  Surroundings& alone = *parts_->alone;
  if (!alone.code) throw Error("a tile cannot start before it has loaded a program");
  if (isRunning()) throw Error("the tile is already running");
  const Lane lane{.group = &alone.store.groupOf(TileId{0}),
                  .origin = cycles(),
                  .deadline = std::numeric_limits<Cycles>::max()};
  alone.record = {};
  lane.start(argument);
  start(Core(lane, *alone.code, entry, alone.record));
}

void Tile::start(const Core& core) {
  parts_->core = core;
  parts_->running = true;
  prng.setProbing(false);  // The states only move in. No instruction writes them.
  for (unsigned i = 0; i < kMaxWorkers; ++i) {
    prng.setState(workerId(i), view().generator(workerId(i)));
  }
  prng.setProbing(parts_->probing);
}

void Tile::setProbing(bool on) {
  parts_->probing = on;
  for (Probed* module :
       std::initializer_list<Probed*>{&prng, &rmask, &rounding, &matrix, &parts_->supervisor}) {
    module->setProbing(on);
  }
  for (std::optional<Worker>& worker : parts_->workers) {
    if (worker) worker->setProbing(on);
  }
}

void Tile::tick() {
  const std::optional<ContextId> context = isRunning() ? parts_->core->issuer() : std::nullopt;
  if (parts_->probing) {
    issuer = context ? indexOf(*context) : kNoIssuer;
    if (context) pc = parts_->core->pc(*context);
  }
  if (!isRunning()) return;

  Core& core = *parts_->core;
  if (!context) {
    core.idle();
  } else if (*context == ContextId::Supervisor) {
    parts_->supervisor.issue(core);
  } else {
    parts_->workers[indexOf(*context)]->issue(core);
  }
  if (!core.isRunning()) stop();
}

void Tile::tickAlone() {
  const DefaultFloatMode hostMode;
  tick();
}

/// A tile's state is a chain of pointers. Its links are fetched some tiles ahead, on the guess that
/// the same worker issues there.
void Tile::tickAll(std::span<Tile* const> tiles) {
  constexpr std::size_t kAhead = 2;
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    if (i + 2 * kAhead < tiles.size()) {
      const unsigned worker = tiles[i]->parts_->core->position();
      const Tile& next = *tiles[i + kAhead];
      prefetch(&tiles[i + 2 * kAhead]->parts_, 1);
      prefetch(next.parts_.get(), 256);  // As far as the cursors in the core's control.
      prefetch(static_cast<const Datapath*>(&*next.parts_->workers[worker]), 48);
      prefetch(static_cast<const PrngInterface*>(&next.prng), 48 + 16 * worker);
      prefetch(static_cast<const RmaskInterface*>(&next.rmask), 40);
    }
    tiles[i]->tick();
  }
}

void Tile::stop() {
  for (unsigned i = 0; i < kMaxWorkers; ++i) {
    view().setGenerator(workerId(i), prng.state(workerId(i)));
  }
  if (parts_->alone) parts_->alone->cycles = parts_->alone->record.arrivals.back().cycle;
  parts_->running = false;
  stopped_.notify(sc_core::SC_ZERO_TIME);
}

bool Tile::isRunning() const { return parts_->running; }

Cycles Tile::cycles() const { return parts_->alone->cycles; }

std::optional<FaultReport> Tile::fault() const {
  const std::vector<FaultReport>& faults = parts_->alone->record.faults;
  return faults.empty() ? std::nullopt : std::optional(faults.front());
}

TileView Tile::view() const { return parts_->state; }

}  // namespace tilesim
