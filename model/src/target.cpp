#include "tilesim/model/target.hpp"

#include <vector>

#include <fmt/core.h>

#include "tilesim/isa/error.hpp"
#include "tilesim/model/ids.hpp"

namespace tilesim {
namespace {

using enum Basis;

constexpr std::uint32_t kMaxLatency = 64;

TargetParameter slotsOf(LatencyClass latency, std::string_view key, std::string_view meaning) {
  const auto field = [latency](Target& target) -> std::uint32_t& {
    return target.slots.at(static_cast<std::size_t>(latency));
  };
  // The manual gives worst cases only, and none for `get`.
  return {key, meaning, Assumed, 1, kMaxLatency, field};
}

void checkRange(const TargetParameter& parameter, std::int64_t value) {
  if (value < parameter.min || value > parameter.max) {
    throw Error(fmt::format("target key '{}' must be from {} to {}, not {}", parameter.key,
                            parameter.min, parameter.max, value));
  }
}

}  // namespace

std::span<const TargetParameter> targetParameters() {
  using enum LatencyClass;
  // clang-format off
  static const std::vector<TargetParameter> parameters = {
    {"tiles", "Tiles on the chip", Documented, 1, 16384, &Target::tiles},
    {"workers", "Worker contexts on a tile", Documented, 1, kMaxWorkers, &Target::workers},
    {"memory.bytes", "Memory on a tile, in whole 16 KiB elements", Documented, 2 * kElementBytes, kAddressLimit - kMemoryBase, &Target::memoryBytes},
    {"clock.mhz", "Tile clock", Assumed, 1, 100'000, &Target::clockMegahertz},
    {"sync.cycles", "Cycles for a chip-wide sync", Assumed, 0, 1'000'000, &Target::syncCycles},
    {"exchange.latency", "Cycles from sending a word to receiving it", Assumed, 0, 1'000'000, &Target::exchangeLatency},
    {"exchange.bytes_per_cycle", "Width of a tile's send and receive ports", Assumed, 1, 4096, &Target::exchangeBytesPerCycle},
    {"latency.supervisor", "Cycles for a supervisor's result, taken branch, launch, sync or put", Assumed, 1, kMaxLatency, &Target::supervisorLatency},
    {"latency.misaligned_branch", "Extra slots for a taken branch to a bundle at 4 mod 8", Documented, 0, kMaxLatency, &Target::misalignedBranchSlots},
    slotsOf(Get, "latency.get", "Slots for get"),
    slotsOf(HalfFunction, "latency.half_function", "Slots for f16v2exp, exp2, ln, log2 and sigm"),
    slotsOf(Divide, "latency.divide", "Slots for f32div and f32oox"),
    slotsOf(Exponential, "latency.exponential", "Slots for f32exp and f32exp2"),
    slotsOf(InverseRoot, "latency.inverse_root", "Slots for f32oorx"),
    slotsOf(Root, "latency.root", "Slots for f32sqrt"),
    slotsOf(Sigmoid, "latency.sigmoid", "Slots for f32sigm and f32tanh"),
    slotsOf(Logarithm, "latency.logarithm", "Slots for f32ln and f32log2"),
  };
  // clang-format on
  return parameters;
}

void Target::validate() const {
  for (const TargetParameter& parameter : targetParameters()) {
    checkRange(parameter, parameter.valueIn(*this));
  }
  if (memoryBytes % kElementBytes != 0) {
    throw Error(fmt::format("target key 'memory.bytes' must be a multiple of {}, not {}",
                            kElementBytes, memoryBytes));
  }
  if (slots[static_cast<std::size_t>(LatencyClass::Single)] != 1) {
    throw Error("an instruction of the latency class Single takes one slot on every target");
  }
}

void Target::set(std::string_view key, std::int64_t value) {
  for (const TargetParameter& parameter : targetParameters()) {
    if (parameter.key != key) continue;
    checkRange(parameter, value);
    Target changed = *this;
    parameter.field(changed) = static_cast<std::uint32_t>(value);
    changed.validate();
    *this = changed;
    return;
  }
  throw Error(fmt::format("unknown target key '{}'", key));
}

}  // namespace tilesim
