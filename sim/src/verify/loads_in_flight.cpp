#include "verify/loads_in_flight.hpp"

#include <algorithm>
#include <bit>

namespace tilesim {
namespace {

void forEachRegister(RegisterSet set, auto&& visit) {
  for (; set != 0; set &= set - 1) visit(static_cast<Register>(std::countr_zero(set)));
}

DataFlow::Half flowThrough(const Instruction& instruction) {
  const bool acts = instruction.opcode->pipe == Pipe::Main
                        ? instruction.opcode->has(trait::kNotInRepeat)
                        : instruction.opcode->has(trait::kSetsAccumulators);
  return {instruction.reads(), instruction.writes(), acts || instruction.writes() == 0};
}

}  // namespace

DataFlow::DataFlow(const Bundle& bundle) {
  if (bundle.aux) aux = flowThrough(*bundle.aux);
  if (!bundle.main) return;
  main = flowThrough(*bundle.main);
  for (std::size_t i = 0; i < bundle.main->form->size(); ++i) {
    const OperandForm& form = (*bundle.main->form)[i];
    // Of the registers that an instruction updates, only a sparse load's delta comes from memory.
    if (!form.written || (form.read && form.suffix != "@")) continue;
    const Operand& operand = bundle.main->operands[i];
    forEachRegister(((1U << operand.registers) - 1) << operand.value & main.writes,
                    [&](Register r) { destinations.push(r); });
  }
}

std::span<const LoadedWord> LoadsInFlight::follow(const GroupIssue& issue, const DataFlow& flow,
                                                  std::span<const std::optional<LoadedWord>> loads,
                                                  std::optional<Address> toScratch) {
  used_.clear();
  const RegisterSet parked =
      toScratch ? followIntoScratch(issue.bundle.main->operands[0], *toScratch) : 0;
  if (holders_ != 0) {
    // Both halves read before either writes.
    readOperands(flow.main.reads & ~parked, flow.main.usesOperands || !issue.accesses.empty(),
                 mainResult_);
    readOperands(flow.aux.reads, flow.aux.usesOperands, auxResult_);
    writeResults(flow.main.writes, mainResult_);
    writeResults(flow.aux.writes, auxResult_);
  }
  for (std::size_t i = 0; i < loads.size(); ++i) {
    if (loads[i]) writeLoad(flow.destinations.begin()[i], *loads[i]);
  }
  return used_;
}

RegisterSet LoadsInFlight::followIntoScratch(const Operand& data, Address address) {
  RegisterSet stored = 0;
  for (unsigned i = 0; i < data.registers; ++i) {
    const auto source = static_cast<Register>(data.value + i);
    const bool holds = (holders_ >> source & 1) != 0;
    inScratch_[address + 4 * i] = holds ? origins_[source] : Origins();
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

void LoadsInFlight::writeResults(RegisterSet destinations, const Origins& result) {
  holders_ &= ~destinations;
  if (result.empty()) return;
  forEachRegister(destinations, [&](Register destination) {
    if (!reg::isWritable(destination)) return;
    origins_[destination] = result;
    holders_ |= 1U << destination;
  });
}

void LoadsInFlight::writeLoad(Register destination, const LoadedWord& load) {
  if (!reg::isWritable(destination)) return;
  if (const auto parked = inScratch_.find(load.word); parked != inScratch_.end()) {
    origins_[destination] = parked->second;
  } else {
    origins_[destination].assign(1, load);
  }
  holders_ |= 1U << destination;
}

}  // namespace tilesim
