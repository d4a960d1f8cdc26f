#include "core/stepper.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/datapaths.hpp"
#include "core/services.hpp"

namespace tilesim {
namespace {

std::shared_ptr<const Code> emptyCodeForOneTile(Target target) {
  target.tiles = 1;
  target.validate();
  return std::make_shared<const Code>(std::make_shared<const Program>(), target);
}

/// Those of a worker's CSRs that are just one of its registers.
std::optional<Register> storageOfWorkerCsr(unsigned index) {
  switch (index) {
    case csr::kVertexBase: return reg::kVertexBase;
    case csr::kWorkerBase: return reg::kWorkerBase;
    case csr::kRepeatCount: return reg::kRepeatCount;
    case csr::kFpStatus: return reg::kFpStatus;
    case csr::kFpControl: return reg::kFpControl;
    case csr::kTas: return reg::kTas;
    case csr::kFpFormats: return reg::kFpFormats;
    case csr::kFpScale: return reg::kFpScale;
    default: return std::nullopt;
  }
}

constexpr std::array kDerivedSupervisorCsrs = {csr::kCountLow, csr::kCountHigh, csr::kDebugBreakId,
                                               csr::kTileId, csr::kContextStatus};

/// Gives the injected bits in place of the next draw.
class InjectingDatapath final : public Datapath {
 public:
  InjectingDatapath(Datapath& inner, std::optional<Draw>& injected)
      : inner_(inner), injected_(injected) {}

  Draw draw() override { return std::exchange(injected_, std::nullopt).value_or(inner_.draw()); }
  GeneratorState generator() const override { return inner_.generator(); }
  void setGenerator(GeneratorState state) override { inner_.setGenerator(state); }
  std::uint64_t mask(const MaskRequest& request, const Draw& bits) override {
    return inner_.mask(request, bits);
  }
  RoundingResult round(const RoundingRequest& request, const Draw& bits) override {
    return inner_.round(request, bits);
  }

 private:
  Datapath& inner_;
  std::optional<Draw>& injected_;
};

}  // namespace

Stepper::Stepper(const Target& target, TileId tile)
    : code_(emptyCodeForOneTile(target)),
      store_(code_->target()),
      lane_{.group = &store_.groupOf(TileId{0})},
      core_(lane_, Control(*code_, kMemoryBase, record_.tally), false, record_) {
  lane_.group->firstTile = tile;
}

void Stepper::load(std::shared_ptr<const Program> program) {
  if (isRunning()) throw Error("a tile cannot load a program while it runs");
  rest(std::make_shared<const Code>(std::move(program), target()), cycle());
  code_->loadData(view());
}

void Stepper::become(TileId tile, const TileImage& image, std::shared_ptr<const Code> code,
                     Cycles cycle) {
  if (code->target().memoryBytes != target().memoryBytes) {
    throw Error("the chip's tiles have another size of memory");
  }
  rest(std::move(code), cycle);
  lane_.group->firstTile = tile;
  image.copyTo(view());
  injected_ = {};
}

void Stepper::waitUntil(Cycles cycle) {
  if (isRunning()) throw Error("a tile cannot wait while it runs");
  rest(code_, std::max(cycle, this->cycle()));
}

void Stepper::rest(std::shared_ptr<const Code> code, Cycles cycle) {
  code_ = std::move(code);
  lane_.origin = cycle;
  record_ = {};
  core_ = Core(lane_, Control(*code_, kMemoryBase, record_.tally), false, record_);
}

void Stepper::start(Address entry, Address argument, Cycles maxCycles) {
  if (code_->program().bundles.empty()) {
    throw Error("a tile cannot start before it has loaded a program");
  }
  if (isRunning()) throw Error("the tile is already running");
  rest(code_, cycle());
  lane_.deadline = lane_.origin + std::min(maxCycles, kNoLimit - lane_.origin);
  lane_.start(argument);
  core_ = Core(lane_, *code_, entry, record_);
}

std::optional<FaultReport> Stepper::fault() const {
  return record_.faults.empty() ? std::nullopt : std::optional(record_.faults.front());
}

Step Stepper::step() {
  requireRunning();
  const Cycles now = cycle();
  const std::optional<ContextId> issuer = core_.issuer();
  if (!issuer) {
    core_.idle();
    return {.cycle = now};
  }
  const Address address = pc(*issuer);
  const auto issue = [&] {
    if (*issuer == ContextId::Supervisor || !injected_[indexOf(*issuer)]) {
      return core_.issue(*issuer);
    }
    DirectDatapath units(lane_.group->context(*issuer), lane_.index, target().units);
    InjectingDatapath datapath(units, injected_[indexOf(*issuer)]);
    return core_.issue(*issuer, datapath);
  };
  return {now, issuer, address, code_->at(address).bundle, issue()};
}

Step Stepper::stepOutOfTurn(ContextId context) {
  requireActive(context);
  if (!core_.control().giveTurnTo(context)) {
    throw Error("the supervisor cannot issue until a worker has exited");
  }
  return step();
}

void Stepper::injectDraw(ContextId worker, const Draw& bits) {
  if (indexOf(worker) >= target().workers) throw Error("only a worker has a generator");
  injected_[indexOf(worker)] = bits;
}

bool Stepper::isActive(ContextId context) const {
  if (context == ContextId::Supervisor) return isRunning() || !record_.faults.empty();
  return core_.control().isActive(indexOf(context));
}

void Stepper::setPc(ContextId context, Address pc) {
  requireActive(context);
  if (pc % kInstructionBytes != 0 || code_->at(pc).bundle == nullptr) {
    throw Error(fmt::format("no bundle starts at {:#x}", pc));
  }
  core_.control().moveTo(context, pc);
}

std::optional<std::uint32_t> Stepper::readCsr(ContextId context, unsigned index) const {
  if (index < csr::kUpper) return Services(lane_, core_.control(), context).readCsr(index);
  if (context == ContextId::Supervisor) return std::nullopt;
  if (index - csr::kPrng < 4) return view().generator(context).word(index - csr::kPrng);
  if (index == csr::kFpClear || index == csr::kPrngSeed) return 0;
  if (index >= csr::kFpFormats && target().generation == Generation::Ipu2) return std::nullopt;
  const std::optional<Register> storage = storageOfWorkerCsr(index);
  return storage ? std::optional(view().reg(context, *storage)) : std::nullopt;
}

bool Stepper::writeCsr(ContextId context, unsigned index, std::uint32_t value) {
  if (!readCsr(context, index)) return false;
  if (index == csr::kPc) {
    setPc(context, value);
  } else if (context == ContextId::Supervisor || index == csr::kDebugData) {
    if (std::ranges::count(kDerivedSupervisorCsrs, index) != 0) return false;
    const Fault fault = Services(lane_, core_.control(), context).writeCsr(index, value);
    if (fault) throw Error(describe(fault));
  } else if (index - csr::kPrng < 4) {
    GeneratorState state = view().generator(context);
    state.setWord(index - csr::kPrng, value);
    view().setGenerator(context, state);
  } else if (const std::optional<Register> storage = storageOfWorkerCsr(index)) {
    view().reg(context, *storage) = value;
  } else {
    return false;
  }
  return true;
}

Stepper::Snapshot::Snapshot(const Stepper& stepper, const Snapshot* earlier)
    : code_(stepper.code_),
      image_(stepper.view(), stepper.target().memoryMap(),
             earlier != nullptr ? &earlier->image_ : nullptr),
      tile_(stepper.tile()),
      origin_(stepper.lane_.origin),
      deadline_(stepper.lane_.deadline),
      control_(stepper.core_.control()),
      isRunning_(stepper.isRunning()),
      faults_(stepper.record_.faults),
      injected_(stepper.injected_) {}

Stepper::Snapshot Stepper::snapshot(const Snapshot* earlier) const { return {*this, earlier}; }

void Stepper::restore(const Snapshot& snapshot) {
  if (snapshot.code_->target() != target()) throw Error("the snapshot is of another target");
  become(snapshot.tile_, snapshot.image_, snapshot.code_, snapshot.origin_);
  lane_.deadline = snapshot.deadline_;
  record_.faults = snapshot.faults_;
  injected_ = snapshot.injected_;
  core_ = Core(lane_, snapshot.control_, snapshot.isRunning_, record_);
}

void Stepper::requireRunning() const {
  if (!isRunning()) throw Error(fault() ? "the tile has halted" : "the tile is not running");
}

void Stepper::requireActive(ContextId context) const {
  requireRunning();
  if (!isActive(context)) throw Error(fmt::format("worker {} is not running", indexOf(context)));
}

}  // namespace tilesim
