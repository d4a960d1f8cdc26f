#include "assembler/register_names.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace tilesim::assembly {
namespace {

constexpr unsigned kFileSize = 16;

struct NamedRegister {
  std::string_view name;
  Register first;
  std::uint8_t count = 1;
};

constexpr auto kNamed = std::to_array<NamedRegister>({
    {"bp", reg::m(8)},
    {"fp", reg::m(9)},
    {"lr", reg::kLink},
    {"sp", reg::kStackPointer},
    {"mworker_base", reg::kWorkerBase},
    {"mvertex_base", reg::kVertexBase},
    {"mzero", reg::kMZero},
    {"azero", reg::kAZero},
    {"azeros", reg::a(14), 2},
});

/// These take a number, which counts in units of their size: $ap1 is $a2:3.
constexpr auto kNumbered = std::to_array<NamedRegister>({
    {"m", reg::m(0)},
    {"a", reg::a(0)},
    {"ap", reg::a(0), 2},
    {"aq", reg::a(0), 4},
});

std::optional<unsigned> registerNumber(std::string_view digits) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc{} || end != digits.end() || number >= kFileSize) return std::nullopt;
  return number;
}

std::optional<Operand> findRegister(std::string_view name, const Scope& scope) {
  const auto alias = scope.aliases.find(name);
  return alias != scope.aliases.end() ? alias->second : builtInRegister(name);
}

[[noreturn]] void failUnknown(std::string_view name, const Scope& scope) {
  const std::string written = quote("$" + std::string(name));
  if (findRegister(name, scope)) fail("the register {} cannot be part of an expression", written);
  Suggestion suggestion(name);
  for (const auto& alias : scope.aliases) suggestion.consider(alias.first);
  for (const NamedRegister& named : kNamed) suggestion.consider(named.name);
  for (const csr::Name& known : csr::names()) suggestion.consider(known.name);
  fail("unknown register {}{}", written, suggestion.text("$"));
}

}  // namespace

std::optional<Operand> builtInRegister(std::string_view name) {
  Cursor cursor(name);
  const std::string_view letters = cursor.takeWhile(isLetter);
  if (const std::optional<unsigned> number = registerNumber(cursor.rest())) {
    for (const auto& [prefix, first, count] : kNumbered) {
      // To the chip's own assembler, the pairs and quads past the last one are all zeros too.
      if (equalIgnoringCase(letters, prefix))
        return Operand{first + std::min(*number * count, kFileSize - count), count};
    }
  }
  for (const auto& [known, first, count] : kNamed) {
    if (equalIgnoringCase(name, known)) return Operand{first, count};
  }
  return std::nullopt;
}

Operand qualified(Operand operand, std::string_view qualifier) {
  if (operand.registers == 1 && operand.broadcast == Broadcast::None) {
    const std::string lower = lowerCase(qualifier);
    if (lower == "b" || lower == "bl") return {operand.value, 1, Broadcast::Low};
    if (lower == "bu") return {operand.value, 1, Broadcast::Upper};
    const unsigned first = operand.value % kFileSize;
    for (const std::uint8_t count : {std::uint8_t{2}, std::uint8_t{4}}) {
      if (first % count == 0 && registerNumber(qualifier) == first + count - 1)
        return {operand.value, count};
    }
  }
  fail(
      "{} cannot follow {}: a pair starts at an even register ($a2:3), a quad at a multiple of "
      "four ($a4:7), and one register takes :B, :BL or :BU",
      quote(":" + std::string(qualifier)),
      reg::nameOf(static_cast<Register>(operand.value), operand.registers));
}

std::optional<Operand> takeRegister(Cursor& cursor, const Scope& scope) {
  Cursor ahead = cursor;
  if (!ahead.accept("$")) return std::nullopt;
  const std::optional<Operand> operand = findRegister(ahead.takeWhile(isWordCharacter), scope);
  if (!operand) return std::nullopt;
  cursor = ahead;
  return cursor.accept(":") ? qualified(*operand, cursor.takeWhile(isWordCharacter)) : operand;
}

unsigned csrOperand(std::string_view name, const Scope& scope) {
  for (const csr::Name& known : csr::names()) {
    if (!equalIgnoringCase(name, known.name)) continue;
    if (scope.mode.checksContext && known.onlyIn && known.onlyIn != scope.mode.context) {
      fail("${} exists only in {} code", known.name, directiveFor(*known.onlyIn));
    }
    return known.index % csr::kUpper;
  }
  for (unsigned word = 0; word < kWeightRegisters / 2; ++word) {  // For `ld64putcs`.
    if (equalIgnoringCase(name, fmt::format("CWEI_{}_{}", word / 4, word % 4))) return word;
  }
  failUnknown(name, scope);
}

AliasTable::Definition defineAlias(std::string_view name, std::string_view target, Scope& scope) {
  if (name.starts_with('$')) name.remove_prefix(1);
  if (!std::ranges::all_of(parseName(name), isWordCharacter))
    fail("the alias {} has a dot", quote(name));
  if (builtInRegister(name)) fail("${} is a register, so it cannot be an alias", name);
  Cursor cursor(target);
  const std::optional<Operand> operand = takeRegister(cursor, scope);
  if (!operand) fail("an alias stands for a register, and {} is not one", quote(target));
  cursor.expectEnd();
  return *scope.aliases.insert_or_assign(std::string(name), *operand).first;
}

}  // namespace tilesim::assembly
