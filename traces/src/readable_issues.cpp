#include "readable_issues.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "quoting.hpp"
#include "tilesim/isa/float_lanes.hpp"
#include "tilesim/isa/half.hpp"

namespace tilesim {
namespace {

bool includes(RegisterSet registers, Register r) { return (registers >> r & 1) != 0; }

/// Small numbers are counts, and the rest are addresses or bits.
std::string describeWord(std::uint32_t word) {
  const auto number = static_cast<std::int32_t>(word);
  return number > -0x10000 && number < 0x10000 ? std::to_string(number)
                                               : fmt::format("{:#x}", word);
}

std::string describeWords(std::span<const std::uint32_t> words, std::optional<Type> type) {
  std::vector<std::string> lanes;
  for (const std::uint32_t word : words) {
    if (type == Type::Half) {
      lanes.push_back(fmt::to_string(halfToFloat(static_cast<HalfBits>(word))));
      lanes.push_back(fmt::to_string(halfToFloat(static_cast<HalfBits>(word >> 16))));
    } else {
      lanes.push_back(type == Type::Float ? fmt::to_string(std::bit_cast<float>(word))
                                          : describeWord(word));
    }
  }
  const std::string_view prefix = type == Type::Half ? "f16" : (type == Type::Float ? "f32" : "");
  if (prefix.empty() && lanes.size() == 1) return lanes.front();
  return fmt::format("{}{{{}}}", prefix, fmt::join(lanes, ", "));
}

}  // namespace

/// A load or a store has no type. So this takes that of the nearest float instruction that uses
/// what was loaded or made what is stored, on the other side if need be, as in a pipelined loop.
std::optional<Type> ReadableIssues::guessType(const Bundle& bundle, Register r,
                                              bool isLoaded) const {
  constexpr std::ptrdiff_t kReach = 16;
  const std::vector<Bundle>& bundles = program_.bundles;
  const auto here =
      std::ranges::lower_bound(bundles, bundle.address, {}, &Bundle::address) - bundles.begin();
  for (const std::ptrdiff_t direction : {isLoaded ? 1 : -1, isLoaded ? -1 : 1}) {
    for (std::ptrdiff_t i = here; i >= 0 && i < std::ssize(bundles) && std::abs(i - here) <= kReach;
         i += direction) {
      const std::optional<Instruction>& aux = bundles[i].aux;
      if (!aux || aux->location.file != bundle.first().location.file ||
          !includes(isLoaded ? aux->reads() : aux->writes(), r)) {
        continue;
      }
      const FloatLanes lanes = floatLanesOf(*aux->opcode);
      if (const std::optional<Type> type = isLoaded ? lanes.read : lanes.written) return type;
    }
  }
  return std::nullopt;
}

const ReadableIssues::Facts& ReadableIssues::factsOf(const Bundle& bundle) {
  const auto [entry, isNew] = facts_.try_emplace(bundle.address);
  Facts& facts = entry->second;
  if (!isNew) return facts;
  std::string place = program_.describe(linesOf(bundle).first);
  place.erase(0, place.rfind('/') + 1);
  if (quote(place).size() != place.size() + 2) place = quote(place);
  facts.text = fmt::format("{:20} {}", place, source_.textOf(bundle));
  for (auto i = static_cast<unsigned>(facts.written.size()); i-- > 0;) {
    const Register r = reg::a(i);
    if (bundle.aux && includes(bundle.aux->writes(), r)) {
      facts.written[i] = floatLanesOf(*bundle.aux->opcode).written;
    } else if (bundle.main && includes(bundle.main->writes(), r)) {
      facts.written[i] = guessType(bundle, r, true);
    }
    if (bundle.main && includes(bundle.main->reads(), r))
      facts.stored = guessType(bundle, r, false);
  }
  return facts;
}

std::string ReadableIssues::describeData(const Bundle& bundle, const Effects& effects) {
  const Facts& facts = factsOf(bundle);
  const auto typeOf = [&](Register r) -> std::optional<Type> {
    if (r >= reg::a(0) && r <= reg::kAZero) return facts.written[r - reg::a(0)];
    return r > reg::kAZero && r < reg::kFpStatus ? std::optional(Type::Float) : std::nullopt;
  };
  std::string text;
  for (const RegisterWrite* write = effects.registers.begin(); write != effects.registers.end();) {
    const Register first = write->reg;
    std::vector<std::uint32_t> words = {write++->value};
    if (first >= reg::a(0) && first < reg::kAZero && first % 2 == 0 &&
        write != effects.registers.end() && write->reg == first + 1 &&
        typeOf(first) == typeOf(write->reg)) {
      words.push_back(write++->value);
    }
    text += fmt::format(" {}={}", reg::nameOf(first, static_cast<unsigned>(words.size())),
                        describeWords(words, typeOf(first)));
  }
  for (const MemoryAccess& access : effects.memory) {
    text +=
        fmt::format(" {}{}[{:#x}]", access.isStore ? "st" : "ld", access.bytes * 8, access.address);
    if (!access.isStore) continue;  // What was loaded is in the registers.
    const auto words = std::bit_cast<std::array<std::uint32_t, 4>>(access.data);
    text += '=' + describeWords(std::span(words).first(access.bytes / 4), facts.stored);
  }
  return text;
}

}  // namespace tilesim
