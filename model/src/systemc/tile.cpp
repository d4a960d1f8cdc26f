#include "tilesim/model/tile.hpp"

#include <utility>

#include "core/stepper.hpp"
#include "systemc/elaboration.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

Target validated(Target target) {
  target.tiles = 1;
  target.validate();
  return target;
}

/// GCC takes a function that only prefetches for one that does nothing, unless it is inlined first.
[[gnu::always_inline]] inline void prefetch(const void* object, std::size_t bytes) {
  const char* first = static_cast<const char*>(object);
  for (std::size_t offset = 0; offset < bytes; offset += 64) __builtin_prefetch(first + offset);
  __builtin_prefetch(first + bytes - 1);
}

}  // namespace

struct Tile::Parts {
  Parts(Tile& tile, unsigned count, TileView ownState) : state(ownState), workerCount(count) {
    for (unsigned i = 0; i < count; ++i) {
      Worker& worker = workers[i].emplace(("worker" + std::to_string(i)).c_str(), workerId(i));
      worker.prng(tile.prngPort);
      worker.rmask(tile.rmaskPort);
      worker.rounding(tile.roundingPort);
      worker.matrix(tile.matrixPort);
    }
  }

  template <typename Function>
  void forEachContext(Function function) {
    function(supervisor);
    for (unsigned i = 0; i < workerCount; ++i) function(*workers[i]);
  }

  /// One cycle of a whole chip touches more than the host's cache holds. So each tile fetches for
  /// the one that is likely to run a little later, guessing that the same worker issues there.
  [[gnu::always_inline]] void prefetchUpcoming() const {
    const unsigned worker = core->position();
    const Control& control = upcoming.parts->inChip->control();
    prefetch(upcoming.process, sizeof(sc_core::sc_process_b));
    prefetch(&upcoming.tile->parts_, 1);
    prefetch(upcoming.parts, 192);  // As far as the cursors in the core's control.
    prefetch(&control.cursor(workerId(worker)), 1);
    prefetch(static_cast<const Datapath*>(&*upcoming.parts->workers[worker]), 40);
    prefetch(static_cast<const PrngInterface*>(&upcoming.tile->prng), 56);
    prefetch(static_cast<const RmaskInterface*>(&upcoming.tile->rmask), 24);
  }

  struct {
    const Tile* tile = nullptr;
    const Parts* parts = nullptr;
    const sc_core::sc_object* process = nullptr;
  } upcoming;
  bool probing = true;
  bool running = false;
  bool isAsleep = false;
  /// A `Simulation` sets the host's floating-point mode once, for all its tiles.
  bool setsFloatMode = true;
  Core* core = nullptr;  // The stepper's, or the one below.
  std::optional<Core> inChip;
  TileView state;
  unsigned workerCount;
  Supervisor supervisor{"supervisor"};
  std::array<std::optional<Worker>, kMaxWorkers> workers;
  std::unique_ptr<Stepper> stepper;  // For a tile on its own.
  sc_core::sc_event started;
  const sc_core::sc_object* process = nullptr;
};

Tile::Tile(const sc_core::sc_module_name& name, const Target& target, TileView state,
           std::pmr::memory_resource& arena, bool setsFloatMode)
    : sc_module(name),
      prng("prng", target.units.generator),
      rmask("rmask", target.units.rmask),
      rounding("rounding", target.units.rounding),
      parts_(std::allocate_shared<Parts>(std::pmr::polymorphic_allocator<>(&arena), *this,
                                         target.workers, state)) {
  parts_->setsFloatMode = setsFloatMode;
  prng.tile_ = state;
  socket.bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
}

Tile::Tile(const sc_core::sc_module_name& name, const Target& target)
    : Tile(name, validated(target), {}, *std::pmr::new_delete_resource(), true) {
  parts_->stepper = std::make_unique<Stepper>(target);
  parts_->core = &parts_->stepper->core();
  prng.tile_ = parts_->state = parts_->stepper->view();
}

Tile::~Tile() = default;

/// The process is made only now, so that those of a chip's tiles lie together in the host's memory.
void Tile::before_end_of_elaboration() {
  parts_->process = addMethod("on_clock", [this] { onClock(); }, &clock.pos());
  prngPort.bindUnlessBound(prng);
  rmaskPort.bindUnlessBound(rmask);
  roundingPort.bindUnlessBound(rounding);
  matrixPort.bindUnlessBound(matrix);
}

Stepper& Tile::alone() const {
  if (!parts_->stepper) throw Error("a tile that is part of a chip is run by the chip");
  return *parts_->stepper;
}

void Tile::load(std::shared_ptr<const Program> program) { alone().load(std::move(program)); }

void Tile::start(Address entry, Address argument) {
  alone().start(entry, argument);
  parts_->running = true;
}

void Tile::start(const Core& core, const Tile* upcoming) {
  parts_->upcoming = {};
  if (upcoming != nullptr) {
    parts_->upcoming = {upcoming, upcoming->parts_.get(), upcoming->parts_->process};
  }
  parts_->core = &parts_->inChip.emplace(core);
  parts_->running = true;
  if (parts_->isAsleep) parts_->started.notify(sc_core::SC_ZERO_TIME);
}

Core& Tile::core() { return *parts_->core; }

void Tile::setProbing(bool on) {
  parts_->probing = on;
  for (Probed* unit : std::initializer_list<Probed*>{&prng, &rmask, &rounding, &matrix}) {
    unit->setProbing(on);
  }
}

/// A chip's tile sleeps through the edges that only the others need.
void Tile::onClock() {
  Parts& parts = *parts_;
  if (std::exchange(parts.isAsleep, false)) return;
  if (!parts.running) {
    issuer = kNoIssuer;
    showMemoryPorts({});
    parts.isAsleep = !parts.stepper;
    if (parts.isAsleep) next_trigger(parts.started);
    return;
  }
  if (parts.upcoming.tile != nullptr) parts.prefetchUpcoming();
  std::optional<DefaultFloatMode> hostMode;
  if (parts.setsFloatMode) hostMode.emplace();
  parts.probing ? tickAndShow() : tick();
  if (!parts.core->isRunning()) stop();
}

inline Effects Tile::issue(ContextId context) {
  return context == ContextId::Supervisor
             ? parts_->core->issue(context)
             : parts_->core->issue(context, *parts_->workers[indexOf(context)]);
}

inline void Tile::tick() {
  if (const std::optional<ContextId> context = parts_->core->issuer()) {
    issue(*context);
  } else {
    parts_->core->idle();
  }
}

[[gnu::noinline]] void Tile::tickAndShow() {
  Core& core = *parts_->core;
  const std::optional<ContextId> context = core.issuer();
  issuer = context ? indexOf(*context) : kNoIssuer;
  if (context) pc = core.pc(*context);
  if (!context) core.idle();
  const Effects effects = context ? issue(*context) : Effects{};

  showMemoryPorts(effects);
  const bool changesAll = core.control().cycle() == 1 || !staysInContext(effects.flow);
  parts_->forEachContext([&](Context& each) {
    each.showPlace(core.control(), core.isRunning());
    if (changesAll || each.id() == context) each.showRegisters(parts_->state);
  });
}

[[gnu::noinline]] void Tile::showMemoryPorts(const Effects& effects) {
  std::array ports{load0.read(), load1.read(), store.read()};
  for (MemoryPortSignals& port : ports) port.bytes = 0;
  unsigned loads = 0;
  for (const MemoryAccess& access : effects.memory) {
    for (unsigned part = 0; 8 * part < access.bytes; ++part) {
      ports.at(access.isStore ? 2 : loads++) = {std::min<std::uint32_t>(access.bytes, 8),
                                                access.address + 8 * part, access.data[part]};
    }
  }
  load0 = ports[0];
  load1 = ports[1];
  store = ports[2];
}

void Tile::stop() {
  parts_->running = false;
  stopped_.notify(sc_core::SC_ZERO_TIME);
}

bool Tile::isRunning() const { return parts_->running; }

Cycles Tile::cycles() const {
  const Stepper& stepper = alone();
  return stepper.cycle() - (isRunning() ? parts_->core->control().cycle() : 0);
}

std::optional<FaultReport> Tile::fault() const { return alone().fault(); }

TileView Tile::view() const { return parts_->state; }

const Supervisor& Tile::supervisor() const { return parts_->supervisor; }

const Worker& Tile::worker(unsigned index) const {
  if (index >= workerCount()) throw Error("the tile has no worker " + std::to_string(index));
  return *parts_->workers[index];
}

unsigned Tile::workerCount() const { return parts_->workerCount; }

std::ostream& operator<<(std::ostream& out, const MemoryPortSignals& port) {
  return out << port.bytes << " bytes at " << port.address << ": " << port.data;
}

void sc_trace(sc_core::sc_trace_file* file, const MemoryPortSignals& port,
              const std::string& name) {
  sc_core::sc_trace(file, port.bytes, name + ".bytes");
  sc_core::sc_trace(file, port.address, name + ".address");
  sc_core::sc_trace(file, port.data, name + ".data");
}

void sc_trace(sc_core::sc_trace_file* file, const Tile& tile, const std::string& name) {
  traceAll(file, name, tile.issuer, tile.pc, tile.load0, tile.load1, tile.store, tile.prng,
           tile.rmask, tile.rounding, tile.matrix, tile.supervisor());
  for (unsigned i = 0; i < tile.workerCount(); ++i) traceAll(file, name, tile.worker(i));
}

}  // namespace tilesim
