#include "core/code.hpp"

#include <fmt/core.h>

#include "tilesim/isa/error.hpp"
#include "tilesim/isa/execute.hpp"

namespace tilesim {
namespace {

Decoded decode(const Bundle& bundle, const Target& target) {
  Decoded decoded{.bundle = &bundle, .next = bundle.end()};
  for (const auto* half : {&bundle.main, &bundle.aux}) {
    if (!*half) continue;
    const Opcode& opcode = *(*half)->opcode;
    const std::uint32_t slots = opcode.has(trait::kDraws)
                                    ? target.drawSlots
                                    : target.slots.at(static_cast<std::size_t>(opcode.latency));
    decoded.slots = std::max(decoded.slots, static_cast<std::uint8_t>(slots));
    ++decoded.instructions;
    decoded.usage |= {opcode.traitsOn(target.generation),
                      static_cast<std::uint16_t>(1U << static_cast<int>(opcode.latency))};
  }
  decoded.drawTakesTime =
      (target.drawInterval > 1 && decoded.usage.has(trait::kDraws | trait::kRounds)) ||
      (target.roundingSlots > decoded.slots && decoded.usage.has(trait::kRounds));
  if (bundle.aux) {
    decoded.matrixUnits = static_cast<std::uint8_t>(bundle.aux->matrixShape().units());
    decoded.macs = static_cast<std::uint8_t>(bundle.aux->matrixShape().macs());
  }
  const Instruction& first = bundle.first();
  decoded.reads = first.reads();
  decoded.writes = first.writes();
  decoded.serialises = first.opcode->has(trait::kSerialising);
  decoded.waitsForWorkers = first.opcode->has(trait::kWaitsForWorkers);
  decoded.onSupervisor = checkIssue(bundle, ContextKind::Supervisor, false).cause;
  decoded.onWorker = checkIssue(bundle, ContextKind::Worker, false).cause;
  decoded.inRepeatBody = checkIssue(bundle, ContextKind::Worker, true).cause;
  return decoded;
}

/// A repeat body is fetched whole, and may claim to run on beyond the last instruction.
Address lastFetched(const Bundle& bundle) {
  const Instruction& first = bundle.first();
  const std::uint32_t body =
      first.opcode->has(trait::kRepeats) ? repeatBodyBytes(first.operands[1].value) : 0;
  return std::max(bundle.address + fetchReach(ContextKind::Supervisor), bundle.end() + body);
}

}  // namespace

Code::Code(std::shared_ptr<const Program> program, const Target& target)
    : program_(std::move(program)), target_(target) {
  program_->requireRunsOn(target.generation);
  if (program_->end > target.memoryMap().end) {
    throw Error(fmt::format("the program needs {} bytes, and a tile has {}",
                            program_->end - kMemoryBase, target.memoryBytes));
  }
  const Address end = program_->bundles.empty() ? kMemoryBase : program_->bundles.back().end();
  lastIndex_ = (end - kMemoryBase) / kInstructionBytes;
  decoded_.resize(lastIndex_ + 1);
  for (const Bundle& bundle : program_->bundles) {
    decoded_[indexOf(bundle.address)] = decode(bundle, target);
    firstSafeAddress_ = std::max(firstSafeAddress_, endOfElement(lastFetched(bundle)));
  }
  firstSafeAddress_ = std::min(firstSafeAddress_, kInterleavedBase);
  for (std::uint32_t i = 0; i < decoded_.size(); ++i) decoded_[i].index = i;
}

void Code::loadData(TileView tile) const {
  for (const DataSegment& segment : program_->data) tile.write(segment.address, segment.bytes);
}

}  // namespace tilesim
