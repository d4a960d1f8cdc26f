#include "behaviours/execution.hpp"

#include <algorithm>

namespace tilesim {
namespace {

std::size_t wordIndex(Address address) { return (address - kMemoryBase) / 4; }

}  // namespace

Effects execute(const Bundle& bundle, const ExecutionContext& context) {
  Effects effects;
  Execution execution(bundle, context, effects);
  if (bundle.main) execution.run(*bundle.main);
  if (bundle.aux && !effects.fault) execution.run(*bundle.aux);
  execution.commit();
  return effects;
}

void Execution::commit() {
  const FpFlags raised = flags_ | lateFlags_;
  const FpFlags trapped = raised == 0 ? 0 : raised & get(reg::kFpControl);
  if (effects_.fault || (trapped & flags_) != 0) effects_.registers.clear();
  if (raised != 0) set(reg::kFpStatus, get(reg::kFpStatus) | raised);
  if (trapped != 0) fault({FaultCause::FloatingPoint, trapped});
  if (effects_.fault) continueWith({Flow::Kind::Halt});
  for (const RegisterWrite& write : effects_.registers) context_.registers[write.reg] = write.value;
}

Fault Execution::checkAddress(Access access) const {
  const auto [address, bytes, interleavedOnly] = access;
  if (!context_.memoryMap.contains(address, 1)) return {FaultCause::UnmappedAddress, address};
  if ((address & (bytes - 1)) != 0) return {FaultCause::MisalignedAddress, address};
  if (interleavedOnly && address < kInterleavedBase) return {FaultCause::NotInterleaved, address};
  return {};
}

inline bool Execution::clashesWithFetch(Address address) const {
  // A window that runs over the end of region 0 covers both of the first pair after 8 bytes.
  const Address last = std::min(context_.fetchLast, kInterleavedBase + 8);
  const unsigned element = elementOf(address);
  return element >= elementOf(context_.fetchFirst) && element <= elementOf(last);
}

bool Execution::claim(std::initializer_list<Access> accesses) {
  const auto refuse = [this](Fault reason) {
    fault(reason);
    return false;
  };
  for (const Access& access : accesses) {
    if (const Fault reason = checkAddress(access)) return refuse(reason);
  }
  for (const Access* access = accesses.begin(); access != accesses.end(); ++access) {
    const Address address = access->address;
    if (clashesWithFetch(address)) return refuse({FaultCause::FetchClash, address});
    for (const Access* earlier = accesses.begin(); earlier != access; ++earlier) {
      if (elementOf(earlier->address) == elementOf(address)) {
        return refuse({FaultCause::ElementClash, address});
      }
    }
  }
  return true;
}

std::array<Pair, 2> Execution::load(Access access) {
  const auto word = [&](unsigned i) {
    return Pair{context_.memory[wordIndex(access.address) + i]};
  };
  const Pair low = access.bytes >= 8
                       ? word(0) | word(1) << 32
                       : word(0) >> 8 * (access.address % 4) & ((1ULL << 8 * access.bytes) - 1);
  const Pair high = access.bytes == 16 ? word(2) | word(3) << 32 : 0;
  effects_.memory.push({access.address, access.bytes, false, {low, high}});
  return {low, high};
}

void Execution::store(Access access, Pair value) {
  const std::size_t first = wordIndex(access.address);
  context_.memory[first] = static_cast<Word>(value);
  if (access.bytes == 8) context_.memory[first + 1] = static_cast<Word>(value >> 32);
  effects_.memory.push({access.address, access.bytes, true, {value}});
}

Pair Execution::roundToHalves(const std::array<float, 4>& values, unsigned lanes) {
  const Word control = get(reg::kFpControl);
  const bool stochastic = opcode().has(trait::kRounds) && (control & kFpStochasticRounding) != 0;
  const RoundingRequest request{values, lanes, stochastic, (control & kFpNanOnOverflow) != 0};
  const RoundingResult result = context_.datapath.round(request, stochastic ? draw() : Draw{});
  raise(result.flags);
  return result.halves;
}

}  // namespace tilesim
