#include "check/loads_in_flight.hpp"

#include <algorithm>
#include <bit>

namespace tilesim {
namespace {

void forEachRegister(RegisterSet set, auto&& visit) {
  for (; set != 0; set &= set - 1) visit(static_cast<Register>(std::countr_zero(set)));
}

/// Whether it does more than turn its operands into a result in the register files.
bool actsBeyondRegisters(const Instruction& instruction, const Effects& effects) {
  if (instruction.writes() == 0) return true;
  if (instruction.opcode->pipe == Pipe::Main) {
    return !effects.memory.empty() || instruction.opcode->has(trait::kNotInRepeat);
  }
  return std::ranges::any_of(effects.registers, [](const RegisterWrite& write) {
    return write.reg >= reg::accumulator(0) && write.reg < reg::accumulator(reg::kAccumulators);
  });
}

}  // namespace

std::span<const LoadedWord> LoadsInFlight::follow(const Bundle& bundle, const Effects& effects,
                                                  std::span<const std::optional<LoadedWord>> loads,
                                                  Interval scratch) {
  used_.clear();
  const RegisterSet parked = followIntoScratch(bundle, effects, scratch);
  if (holders_ != 0) {
    // Both halves read before either writes.
    const auto& [address, main, aux] = bundle;
    if (main)
      readOperands(main->reads() & ~parked, actsBeyondRegisters(*main, effects), mainResult_);
    if (aux) readOperands(aux->reads(), actsBeyondRegisters(*aux, effects), auxResult_);
    if (main) writeResults(*main, mainResult_);
    if (aux) writeResults(*aux, auxResult_);
  }
  if (std::ranges::any_of(loads, [](const auto& load) { return load.has_value(); })) {
    writeLoads(*bundle.main, loads);
  }
  return used_;
}

RegisterSet LoadsInFlight::followIntoScratch(const Bundle& bundle, const Effects& effects,
                                             Interval scratch) {
  if (effects.memory.end() - effects.memory.begin() != 1) return 0;
  const MemoryAccess& access = *effects.memory.begin();
  if (!access.isStore || access.address < scratch.begin || access.address >= scratch.end) return 0;
  const Operand& data = bundle.main->operands[0];
  RegisterSet stored = 0;
  for (unsigned i = 0; i < data.registers; ++i) {
    const auto source = static_cast<Register>(data.value + i);
    const bool holds = (holders_ >> source & 1) != 0;
    inScratch_[access.address + 4 * i] = holds ? origins_[source] : Origins();
    stored |= 1U << source;
  }
  return stored;
}

void LoadsInFlight::readOperands(RegisterSet operands, bool usesThem, Origins& result) {
  result.clear();
  const RegisterSet sources = operands & holders_;
  forEachRegister(sources, [&](Register source) {
    for (const LoadedWord& load : origins_[source]) {
      if (std::ranges::find(result, load) == result.end()) result.push_back(load);
    }
  });
  if (!usesThem && result.size() <= kMaxOrigins) return;
  used_.insert(used_.end(), result.begin(), result.end());
  result.clear();
  holders_ &= ~sources;
}

void LoadsInFlight::writeResults(const Instruction& instruction, const Origins& result) {
  const RegisterSet destinations = instruction.writes();
  holders_ &= ~destinations;
  if (result.empty()) return;
  forEachRegister(destinations, [&](Register destination) {
    if (!reg::isWritable(destination)) return;
    origins_[destination] = result;
    holders_ |= 1U << destination;
  });
}

/// The loaded words fill the leading operands, in order.
void LoadsInFlight::writeLoads(const Instruction& instruction,
                               std::span<const std::optional<LoadedWord>> loads) {
  auto load = loads.begin();
  for (const Operand& operand : instruction.operands) {
    for (unsigned i = 0; i < operand.registers && load != loads.end(); ++i, ++load) {
      const auto destination = static_cast<Register>(operand.value + i);
      if (!*load || !reg::isWritable(destination)) continue;
      const auto parked = inScratch_.find((*load)->word);
      origins_[destination] = parked == inScratch_.end() ? Origins{**load} : parked->second;
      holders_ |= 1U << destination;
    }
  }
}

}  // namespace tilesim
