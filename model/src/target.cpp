#include "tilesim/model/target.hpp"

#include <utility>
#include <vector>

#include <fmt/core.h>

#include "tilesim/isa/error.hpp"
#include "tilesim/model/ids.hpp"

namespace tilesim {
namespace {

using enum Basis;

constexpr std::uint32_t kMaxLatency = 64;

/// `field` finds the parameter in a target, const or not.
template <typename Field>
TargetParameter number(std::string_view key, std::string_view meaning, Basis basis,
                       std::uint32_t min, std::uint32_t max, Field field) {
  using Value = std::remove_cvref_t<std::invoke_result_t<Field, Target&>>;
  return {key,
          meaning,
          basis,
          min,
          max,
          [field](const Target& target) {
            return static_cast<std::uint32_t>(std::invoke(field, target));
          },
          [field](Target& target, std::uint32_t value) {
            std::invoke(field, target) = static_cast<Value>(value);
          }};
}

template <typename Field>
TargetParameter choice(std::string_view key, std::string_view meaning, Basis basis,
                       std::vector<std::string_view> names, Field field) {
  TargetParameter parameter =
      number(key, meaning, basis, 0, static_cast<std::uint32_t>(names.size() - 1), field);
  parameter.choices = std::move(names);
  return parameter;
}

/// The manual gives worst cases only, and none for `get`.
TargetParameter slotsOf(LatencyClass latency, std::string_view key, std::string_view meaning) {
  return number(key, meaning, Assumed, 1, kMaxLatency, [latency](auto& target) -> auto& {
    return target.slots.at(static_cast<std::size_t>(latency));
  });
}

template <typename Unit, typename Value>
auto inUnit(Unit UnitDesigns::* unit, Value Unit::* value) {
  return [=](auto& target) -> auto& { return target.units.*unit.*value; };
}

void checkRange(const TargetParameter& parameter, std::int64_t value) {
  if (std::cmp_less(value, parameter.min) || std::cmp_greater(value, parameter.max)) {
    throw Error(fmt::format("target key '{}' must be from {} to {}, not {}", parameter.key,
                            parameter.min, parameter.max, value));
  }
}

}  // namespace

std::span<const TargetParameter> targetParameters() {
  using enum LatencyClass;
  // clang-format off
  static const std::vector<TargetParameter> parameters = {
    choice("generation", "The instruction set: ipu2, or ipu21 with FP8", Documented, {"ipu2", "ipu21"}, &Target::generation),
    number("tiles", "Tiles on the chip", Documented, 1, 16384, &Target::tiles),
    number("workers", "Worker contexts on a tile", Documented, 1, kMaxWorkers, &Target::workers),
    number("memory.bytes", "Memory on a tile, in whole 16 KiB elements", Documented, 2 * kElementBytes, kAddressLimit - kMemoryBase, &Target::memoryBytes),
    number("clock.mhz", "Tile clock", Assumed, 1, 100'000, &Target::clockMegahertz),
    number("sync.cycles", "Cycles for a chip-wide sync", Assumed, 0, 1'000'000, &Target::syncCycles),
    number("exchange.latency", "Cycles from sending a word to receiving it", Assumed, 0, 1'000'000, &Target::exchangeLatency),
    number("exchange.bytes_per_cycle", "Width of a tile's send and receive ports", Assumed, 1, 4096, &Target::exchangeBytesPerCycle),
    number("link.latency", "Cycles from one replica's sending a byte to another's having it", Assumed, 0, 100'000'000, &Target::linkLatency),
    number("link.bytes_per_cycle", "What a replica can send to the others, and receive from them", Assumed, 1, 1'000'000, &Target::linkBytesPerCycle),
    number("latency.supervisor", "Cycles for a supervisor's result, taken branch, launch, sync or put", Assumed, 1, kMaxLatency, &Target::supervisorLatency),
    number("latency.misaligned_branch", "Extra slots for a taken branch to a bundle at 4 mod 8", Documented, 0, kMaxLatency, &Target::misalignedBranchSlots),
    slotsOf(Get, "latency.get", "Slots for get"),
    slotsOf(HalfFunction, "latency.half_function", "Slots for f16v2exp, exp2, ln, log2 and sigm"),
    slotsOf(Divide, "latency.divide", "Slots for f32div and f32oox"),
    slotsOf(Exponential, "latency.exponential", "Slots for f32exp and f32exp2"),
    slotsOf(InverseRoot, "latency.inverse_root", "Slots for f32oorx"),
    slotsOf(Root, "latency.root", "Slots for f32sqrt"),
    slotsOf(Sigmoid, "latency.sigmoid", "Slots for f32sigm and f32tanh"),
    slotsOf(Logarithm, "latency.logarithm", "Slots for f32ln and f32log2"),
    choice("generator.kind", "xoroshiro128aox, xoroshiro128+, or a weak lfsr", MatchesHardware, {"xoroshiro128aox", "xoroshiro128+", "lfsr"}, inUnit(&UnitDesigns::generator, &GeneratorDesign::kind)),
    number("generator.steps", "Steps in a draw, which keeps the first and last outputs", MatchesHardware, 1, 8, inUnit(&UnitDesigns::generator, &GeneratorDesign::steps)),
    number("generator.latency", "Slots for urand, grand and rmask", Documented, 1, kMaxLatency, &Target::drawSlots),
    number("generator.interval", "Cycles between two draws on a tile", Documented, 1, kMaxLatency, &Target::drawInterval),
    number("rmask.bits", "Random bits that rmask compares in a lane", Documented, 1, 16, inUnit(&UnitDesigns::rmask, &RmaskDesign::bits)),
    number("rounding.bits", "Top bits of the noise that stochastic rounding adds", Documented, 0, 24, inUnit(&UnitDesigns::rounding, &RoundingDesign::bits)),
    number("rounding.latency", "Slots for an instruction while it rounds stochastically", Documented, 1, kMaxLatency, &Target::roundingSlots),
    choice("rounding.scheme", "For the bits below the noise: truncate, half-step or nearest-even", Documented, {"truncate", "half-step", "nearest-even"}, inUnit(&UnitDesigns::rounding, &RoundingDesign::scheme)),
  };
  // clang-format on
  return parameters;
}

std::span<const NamedTarget> namedTargets() {
  // The clocks are those that the published peak rates imply.
  static constexpr auto kTargets = std::to_array<NamedTarget>({
      {"mk2", {}},
      {"bow", {.clockMegahertz = 1850}},
      {"c600", {.clockMegahertz = 1500, .generation = Generation::Ipu21}},
  });
  return kTargets;
}

std::string TargetParameter::textIn(const Target& target) const {
  const std::uint32_t value = valueIn(target);
  return choices.empty() ? std::to_string(value) : std::string(choices.at(value));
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
    parameter.assign(changed, static_cast<std::uint32_t>(value));
    changed.validate();
    *this = changed;
    return;
  }
  throw Error(fmt::format("unknown target key '{}'", key));
}

}  // namespace tilesim
