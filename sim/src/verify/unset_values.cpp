#include "verify/unset_values.hpp"

namespace tilesim {
namespace {

SlotSet slotsFrom(unsigned first, unsigned count) {
  return ~SlotSet() >> (slot::kCount - count) << first;
}

const SlotSet kAccumulatorSlots = slotsFrom(reg::accumulator(0), reg::kAccumulators);
const SlotSet kUnsetOnWorker = slotsFrom(reg::m(0), 12) | slotsFrom(reg::a(0), 8) |
                               kAccumulatorSlots | slotsFrom(reg::kTas, 1);
/// All but its state, its return address and its stack pointer.
const SlotSet kUnsetOnSupervisor = slotsFrom(reg::m(1), 9);

std::uint32_t bitsOfBytes(ByteMask bytes) {
  std::uint32_t bits = 0;
  for (unsigned i = 0; i < kWordBytes; ++i) bits |= (bytes >> i & 1U) * 0xFF << 8 * i;
  return bits;
}

}  // namespace

void UnsetValues::startVertex(ContextId context) {
  const auto forget = [&](ContextId each, const SlotSet& slots) {
    Context& state = contexts_[indexOf(each)];
    state.holders = state.untouched = slots;
    state.scratch.clear();
  };
  if (context != ContextId::Supervisor) return forget(context, kUnsetOnWorker);
  forget(context, kUnsetOnSupervisor);
  for (unsigned worker = 0; worker < kMaxWorkers; ++worker)
    forget(workerId(worker), kUnsetOnWorker);
}

void UnsetValues::setAccumulators(ContextId worker) {
  contexts_[indexOf(worker)].holders &= ~kAccumulatorSlots;
  contexts_[indexOf(worker)].untouched &= ~kAccumulatorSlots;
}

std::span<const Unset> UnsetValues::follow(const Step& step) {
  used_.clear();
  Context& context = contexts_[indexOf(step.context)];
  Slot next = slot::kLoaded;
  for (const MemoryAccess& access : step.accesses) {
    if (!access.isStore) load(step, access, next);
  }
  carry(step);
  context.holders &= ~slotsFrom(slot::kLoaded, slot::kStored - slot::kLoaded);
  context.untouched &= ~step.flow.writes;
  if (!step.accesses.empty() && step.accesses.back().isStore) store(step, step.accesses.back());
  return used_;
}

std::map<Address, Unset>& UnsetValues::scratchFor(const Step& step) {
  return contexts_[indexOf(step.memory.isCalled() ? ContextId::Supervisor : step.context)].scratch;
}

void UnsetValues::load(const Step& step, const MemoryAccess& access, Slot& next) {
  Context& context = contexts_[indexOf(step.context)];
  const unsigned skipped = access.address % kWordBytes;
  for (Address word = access.address - skipped; word < access.address + access.bytes;
       word += kWordBytes, ++next) {
    Unset& value = context.values[next];
    value.bits = 0;
    if (step.memory.isScratch(word, step.context)) {
      const std::map<Address, Unset>& scratch = scratchFor(step);
      const auto stored = scratch.find(word);
      value = stored != scratch.end()
                  ? stored->second
                  : Unset{kAllBits, word, &*step.bundle.main, step.context, step.cycle};
    } else if (const auto stored = inBuffers_.find(word); stored != inBuffers_.end()) {
      value = stored->second.value;
    } else if (step.memory.isPadding(word)) {
      value = {kAllBits, word, &*step.bundle.main, step.context, step.cycle};
    }
    value.bits >>= 8 * skipped;
    context.holders[next] = value.bits != 0;
  }
}

void UnsetValues::carry(const Step& step) {
  Context& context = contexts_[indexOf(step.context)];
  if ((context.holders & step.flow.reads).none()) {
    context.holders &= ~step.flow.writes;
    return;
  }
  std::array<Unset, slot::kCount> results;
  SlotSet holders;
  for (const Path& path : step.flow.paths) {
    if (!context.holders[path.from]) continue;
    const Instruction& reader = path.pipe == Pipe::Main ? *step.bundle.main : *step.bundle.aux;
    Unset value = context.untouched[path.from]
                      ? Unset{kAllBits, path.from, &reader, step.context, step.cycle}
                      : context.values[path.from];
    // Masks and conditions are how such bits are replaced, so they are taken to be right.
    if (path.isConditional) continue;
    if (path.isMasked && (value.isFromMemory() || value.bits != kAllBits)) continue;
    value.bits = path.carry(value.bits);
    if (value.bits == 0) continue;
    if (path.to == slot::kControl) {
      used_.push_back(value);
      context.holders.reset(path.from);  // Whatever follows from it would only say it again.
    } else if (holders[path.to]) {
      results[path.to].bits |= value.bits;
    } else {
      results[path.to] = value;
      holders.set(path.to);
    }
  }
  context.holders = (context.holders & ~step.flow.writes) | holders;
  for (const Slot each : step.flow.results) {
    if (holders[each]) context.values[each] = results[each];
  }
}

void UnsetValues::store(const Step& step, const MemoryAccess& access) {
  const Context& context = contexts_[indexOf(step.context)];
  for (unsigned i = 0; i < access.bytes / kWordBytes; ++i) {
    const auto word = static_cast<Address>(access.address + i * kWordBytes);
    Unset value = context.holders[slot::kStored + i] ? context.values[slot::kStored + i] : Unset{};
    if (step.memory.isScratch(word, step.context)) {
      scratchFor(step)[word] = value;
      continue;
    }
    // Any other bytes make it a stray store.
    if (value.bits != 0) value.bits &= bitsOfBytes(step.memory.writableBytes(word, step.context));
    if (value.bits != 0) {
      inBuffers_[word] = {value, &*step.bundle.main, &step.memory};
    } else if (!inBuffers_.empty()) {
      inBuffers_.erase(word);
    }
  }
}

}  // namespace tilesim
