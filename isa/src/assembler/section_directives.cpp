// The directives that say where things go.

#include <algorithm>
#include <array>
#include <bit>

#include "assembler/directives.hpp"
#include "assembler/expression_parser.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

/// The flag x marks code, and a marks what takes memory. But a section is often given none.
SectionKind kindOf(std::string_view name, std::string_view flags) {
  const auto has = [&](char flag) { return flags.find(flag) != std::string_view::npos; };
  if (has('x') || name == ".text" || name.starts_with(".text.")) return SectionKind::Code;
  constexpr auto kForTools =
      std::to_array<std::string_view>({".debug_", ".stack_sizes", ".note.", ".comment", ".llvm"});
  const bool isForTools = std::ranges::any_of(
      kForTools, [&](std::string_view prefix) { return name.starts_with(prefix); });
  return isForTools && !has('a') ? SectionKind::Unplaced : SectionKind::Data;
}

/// The name, a subsection if any, and the flags. A type or a group may follow, and changes nothing.
void selectNamedSection(std::string_view text, Emitter& emitter, Scope& scope) {
  std::vector<std::string_view> operands = splitAtCommas(text);
  operands.resize(3);
  if (operands[0].empty()) fail("a name is missing");
  const std::string name =
      operands[0].starts_with('"') ? parseString(operands[0]) : std::string(operands[0]);
  const bool hasSubsection = !operands[1].empty() && !operands[1].starts_with('"');
  const std::string_view flags = operands[hasSubsection ? 2 : 1];
  emitter.selectSection(name, kindOf(name, flags.empty() ? "" : parseString(flags)),
                        hasSubsection ? parseConstant(operands[1], scope) : 0);
}

constexpr std::string_view kText = ".text";
constexpr std::string_view kData = ".data";
constexpr std::string_view kBss = ".bss";

template <const std::string_view& Name>
void standardSection(std::string_view text, Emitter& emitter, Scope& scope) {
  emitter.selectSection(Name, kindOf(Name, ""), parseConstant(text, scope, 0));
}

void subsection(std::string_view text, Emitter& emitter, Scope& scope) {
  emitter.selectSubsection(parseConstant(text, scope, 0));
}

void pushSection(std::string_view text, Emitter& emitter, Scope& scope) {
  emitter.pushSection();
  selectNamedSection(text, emitter, scope);
}

template <void (Emitter::*Change)()>
void returnToSection(std::string_view text, Emitter& emitter, Scope&) {
  Cursor(text).expectEnd();
  (emitter.*Change)();
}

void structure(std::string_view text, Emitter& emitter, Scope& scope) {
  emitter.startStructure(parseConstant(text, scope, 0));
}

Expression paddingOf(std::string_view text, const Scope& scope) {
  return text.empty() ? Expression{} : parseExpression(text, scope);
}

enum class AlignmentUnit : std::uint8_t { Bytes, PowerOfTwo };

template <AlignmentUnit Unit, unsigned PaddingBytes>
void align(std::string_view text, Emitter& emitter, Scope& scope) {
  const auto [amount, padding, most] = splitOperands<3>(text, "alignment, fill, most bytes");
  std::int64_t bytes = parseConstant(amount, scope);
  if (Unit == AlignmentUnit::PowerOfTwo) {
    constexpr int kMaxPower = std::countr_zero(kMaxAlignment);
    if (bytes < 0 || bytes > kMaxPower) fail("'.p2align' takes 0 to {}, not {}", kMaxPower, bytes);
    bytes = std::int64_t{1} << bytes;
  }
  const std::int64_t mostBytes = parseConstant(most, scope, 0);
  emitter.align(bytes == 0 ? 1 : bytes, {paddingOf(padding, scope), PaddingBytes},
                mostBytes == 0 ? kMaxAlignment : mostBytes);
}

void origin(std::string_view text, Emitter& emitter, Scope& scope) {
  const auto [place, padding] = splitOperands<2>(text, "offset, fill");
  emitter.advanceTo(parseExpression(place, scope), paddingOf(padding, scope));
}

/// Zeroed memory in .bss. By default it is aligned for the widest value that it can hold.
template <bool IsLocal>
void common(std::string_view text, Emitter& emitter, Scope& scope) {
  const auto [name, size, alignment] = splitOperands<3>(text, "name, bytes, alignment", 2);
  const std::int64_t bytes = parseConstant(size, scope);
  const auto natural = std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(bytes, 1, 8));
  if (!IsLocal) scope.symbols.declareCommon(parseName(name), bytes);
  emitter.pushSection();
  emitter.selectSection(kBss, SectionKind::Data, 1);  // So that it parts nothing in .bss itself.
  emitter.align(parseConstant(alignment, scope, static_cast<std::int64_t>(natural)));
  emitter.label(name);
  emitter.data({.count = bytes});
  emitter.popSection();
}

constexpr auto kSectionDirectives = std::to_array<Directive>({
    {".section", selectNamedSection},
    {kText, standardSection<kText>},
    {kData, standardSection<kData>},
    {kBss, standardSection<kBss>},
    {".subsection", subsection},
    {".pushsection", pushSection},
    {".popsection", returnToSection<&Emitter::popSection>},
    {".previous", returnToSection<&Emitter::selectPreviousSection>},
    {".struct", structure},
    {".offset", structure},

    {".align", align<AlignmentUnit::Bytes, 1>},
    {".balign", align<AlignmentUnit::Bytes, 1>},
    {".balignw", align<AlignmentUnit::Bytes, 2>},
    {".balignl", align<AlignmentUnit::Bytes, 4>},
    {".p2align", align<AlignmentUnit::PowerOfTwo, 1>},
    {".p2alignw", align<AlignmentUnit::PowerOfTwo, 2>},
    {".p2alignl", align<AlignmentUnit::PowerOfTwo, 4>},
    {".org", origin},
    {".comm", common<false>},
    {".lcomm", common<true>},
});

}  // namespace

std::span<const Directive> sectionDirectives() { return kSectionDirectives; }

}  // namespace tilesim::assembly
