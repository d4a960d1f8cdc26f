#include "core/services.hpp"

namespace tilesim {
namespace {

/// The chip keeps 20 bits of these pointers. One more serves a target with more memory.
constexpr std::uint32_t kPointerBits = kAddressLimit - 1;

// What a 1 in each bit of $CR does.
constexpr std::uint32_t kClearExitStatus = 1;
constexpr std::uint32_t kSetExitStatus = 2;
constexpr std::uint32_t kZeroWeights = 4;

}  // namespace

std::optional<std::uint32_t> Services::readCsr(unsigned index) {
  const Cycles now = lane_.origin + control_.cycle();
  switch (index) {
    case csr::kPc: return control_.pc(context_);
    case csr::kCountLow: return static_cast<std::uint32_t>(now);
    case csr::kCountHigh: return static_cast<std::uint32_t>(now >> 32);
    case csr::kDebugData: return shared(TileRegister::DebugData);
    case csr::kDebugBreakId: return 0;
    default: break;
  }
  return context_ == ContextId::Supervisor ? readSupervisorCsr(index) : readWorkerCsr(index);
}

std::optional<std::uint32_t> Services::readWorkerCsr(unsigned index) const {
  const StridedWords own = registersOf(context_);
  switch (index) {
    case csr::kWorkerStatus: return indexOf(context_);
    case csr::kVertexBase: return own[reg::kVertexBase];
    case csr::kWorkerBase: return own[reg::kWorkerBase];
    case csr::kRepeatCount: return own[reg::kRepeatCount];
    case csr::kRepeatFirst: return own[reg::kRepeatFirst];
    case csr::kRepeatEnd: return own[reg::kRepeatEnd];
    default: return std::nullopt;
  }
}

std::optional<std::uint32_t> Services::readSupervisorCsr(unsigned index) const {
  const auto ifIpu21 = [&](std::uint32_t value) {
    const bool hasIt = control_.code().target().generation == Generation::Ipu21;
    return hasIt ? std::optional(value) : std::nullopt;
  };
  if (const auto worker = ownerOfBase(index)) return registersOf(*worker)[reg::kWorkerBase];
  switch (index) {
    case csr::kSupervisorStatus: return shared(TileRegister::ExitFailed) ^ 1;
    case csr::kControl: return 0;
    case csr::kTileId: return indexOf(lane_.tile());
    case csr::kFpInitialControl: return registersOf(context_)[reg::kFpControl];
    case csr::kFpInitialFormats: return ifIpu21(registersOf(context_)[reg::kFpFormats]);
    case csr::kFpInitialScale: return ifIpu21(registersOf(context_)[reg::kFpScale]);
    case csr::kWeightPointer: return shared(TileRegister::WeightPointer);
    case csr::kContextStatus: {
      std::uint32_t status = 1;  // Two bits a context, the supervisor's lowest.
      for (unsigned worker = 0; worker < workers(); ++worker) {
        if (control_.isActive(worker)) status |= 4U << 2 * worker;
      }
      return status;
    }
    default: return std::nullopt;
  }
}

Fault Services::writeCsr(unsigned index, std::uint32_t value) {
  if (!readCsr(index)) return {FaultCause::UnknownCsr, index};
  if (index == csr::kDebugData) shared(TileRegister::DebugData) = value;
  if (context_ != ContextId::Supervisor) return {};  // A worker's others are read-only.

  if (const auto worker = ownerOfBase(index)) {
    if (control_.isActive(indexOf(*worker))) return {FaultCause::WorkerActive};
    registersOf(*worker)[reg::kWorkerBase] = value & kPointerBits;
  } else if (index == csr::kSupervisorStatus) {
    shared(TileRegister::ExitFailed) = ~value & 1;
  } else if (index == csr::kFpInitialControl) {
    registersOf(context_)[reg::kFpControl] = value & kFpControlBits;
  } else if (index == csr::kFpInitialFormats) {
    registersOf(context_)[reg::kFpFormats] = value & (kFpWeightFormat | kFpOperandFormat);
  } else if (index == csr::kFpInitialScale) {
    registersOf(context_)[reg::kFpScale] = value & kFpScaleBits;
  } else if (index == csr::kControl) {
    writeControl(value);
  } else if (index == csr::kWeightPointer) {
    shared(TileRegister::WeightPointer) = value & kPointerBits;
  }
  return {};
}

void Services::writeControl(std::uint32_t value) const {
  if ((value & kClearExitStatus) != 0) shared(TileRegister::ExitFailed) = 1;
  if ((value & kSetExitStatus) != 0) shared(TileRegister::ExitFailed) = 0;
  if ((value & kZeroWeights) != 0) {
    for (unsigned i = 0; i < kWeightRegisters; ++i) shared(weightRegister(i)) = 0;
    ++shared(TileRegister::WeightVersion);
  }
}

std::optional<ContextId> Services::ownerOfBase(unsigned index) const {
  const unsigned worker = index - csr::kFirstWorkerBase;
  return worker < workers() ? std::optional(workerId(worker)) : std::nullopt;
}

void Services::prepareWorker(Address vertexBase) {
  prepare(workerId(control_.lowestIdleWorker()), vertexBase);
}

Fault Services::prepareAllWorkers(Address vertexBase, std::uint32_t stride) {
  if (control_.anyActive()) return {FaultCause::WorkerActive};
  for (unsigned worker = 0; worker < workers(); ++worker) {
    prepare(workerId(worker), vertexBase + worker * stride);
  }
  return {};
}

void Services::prepare(ContextId worker, Address vertexBase) const {
  const StridedWords registers = registersOf(worker);
  registers[reg::kVertexBase] = vertexBase & kPointerBits;
  registers[reg::kFpStatus] = 0;
  for (const Register mode : {reg::kFpControl, reg::kFpFormats, reg::kFpScale}) {
    registers[mode] = registersOf(ContextId::Supervisor)[mode];
  }
}

void Services::recordExit(bool status) { shared(TileRegister::ExitFailed) |= status ? 0 : 1; }

}  // namespace tilesim
