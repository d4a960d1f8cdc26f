#include "assembler/directives.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "assembler/expression_parser.hpp"
#include "assembler/literals.hpp"
#include "assembler/register_names.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

using Text = std::string_view;

std::pair<Text, Text> twoOperands(Text text, Text expected) {
  const std::vector<Text> operands = splitAtCommas(text);
  if (operands.size() != 2) fail("expected '{}', not {}", expected, quote(text));
  return {operands[0], operands[1]};
}

/// A number, and the byte to fill with, which may be left out.
std::pair<std::int64_t, std::int64_t> numberAndFill(Text text, const Scope& scope) {
  if (text.find(',') == Text::npos) return {parseConstant(text, scope), 0};
  const auto [number, fill] = twoOperands(text, "bytes, fill");
  return {parseConstant(number, scope), parseConstant(fill, scope)};
}

void assign(Text text, Emitter&, Scope& scope) {
  const auto [name, value] = twoOperands(text, "name, value");
  scope.symbols.assign(parseName(name), parseExpression(value, scope), scope.origin);
}

void alias(Text text, Emitter&, Scope& scope) {
  const auto [name, target] = twoOperands(text, "name, $register");
  defineAlias(name, target, scope);
}

void global(Text text, Emitter&, Scope& scope) {
  if (text.empty()) fail("a name is missing");
  for (const Text name : splitAtCommas(text)) {
    // The chip's own assembler lets a symbol type, such as @function, stand in the list.
    if (!name.starts_with('@')) scope.symbols.declareGlobal(parseName(name));
  }
}

void size(Text text, Emitter&, Scope& scope) {
  parseExpression(twoOperands(text, "name, size").second, scope);
}

void ignore(Text, Emitter&, Scope&) {}

void error(Text text, Emitter&, Scope&) {
  fail("{}", text.empty() ? "'.error' was reached" : printable(parseString(text)));
}

void section(Text text, Emitter& emitter, Scope&) {
  const std::vector<Text> operands = splitAtCommas(text);
  if (operands.empty()) fail("a name is missing");
  const std::string name =
      operands[0].starts_with('"') ? parseString(operands[0]) : std::string(operands[0]);
  const bool isExecutable = operands.size() > 1 && parseString(operands[1]).find('x') != Text::npos;
  emitter.selectSection(name, isExecutable || name == ".text" || name.starts_with(".text."));
}

constexpr Text kText = ".text";
constexpr Text kData = ".data";
constexpr Text kBss = ".bss";

template <const Text& Name>
void standardSection(Text text, Emitter& emitter, Scope& scope) {
  Cursor(text).expectEnd();
  section(Name, emitter, scope);
}

void align(Text text, Emitter& emitter, Scope& scope) {
  const auto [bytes, fill] = numberAndFill(text, scope);
  emitter.align(bytes == 0 ? 1 : bytes, fill);
}

void alignToPower(Text text, Emitter& emitter, Scope& scope) {
  constexpr int kMaxPower = std::countr_zero(kMaxAlignment);
  const auto [power, fill] = numberAndFill(text, scope);
  if (power < 0 || power > kMaxPower) fail("'.p2align' takes 0 to {}, not {}", kMaxPower, power);
  emitter.align(std::int64_t{1} << power, fill);
}

void space(Text text, Emitter& emitter, Scope& scope) {
  const auto [bytes, fill] = numberAndFill(text, scope);
  emitter.fill(bytes, fill);
}

template <unsigned Bytes>
void integers(Text text, Emitter& emitter, Scope& scope) {
  for (const Text value : splitAtCommas(text))
    emitter.integer(parseExpression(value, scope), Bytes);
}

void floats(Text text, Emitter& emitter, Scope&) {
  for (const Text value : splitAtCommas(text))
    emitter.integer({Value{parseFloat(value)}}, sizeof(float));
}

template <bool Terminated>
void strings(Text text, Emitter& emitter, Scope&) {
  for (const Text value : splitAtCommas(text)) {
    for (const char c : parseString(value)) emitter.fill(1, c);
    if (Terminated) emitter.fill(1, 0);
  }
}

template <auto Field, auto Setting>
void setMode(Text text, Emitter&, Scope& scope) {
  Cursor(text).expectEnd();
  scope.mode.*Field = Setting;
}

constexpr auto kDirectives = std::to_array<Directive>({
    {".equ", assign},
    {".set", assign},
    {".alias", alias},
    {".globl", global},
    {".global", global},
    {".error", error},
    {".size", size},
    {".type", ignore},
    {".extern", ignore},

    {".section", section},
    {kText, standardSection<kText>},
    {kData, standardSection<kData>},
    {kBss, standardSection<kBss>},
    {".align", align},
    {".balign", align},
    {".p2align", alignToPower},

    {".byte", integers<1>},
    {".short", integers<2>},
    {".int", integers<4>},
    {".long", integers<4>},
    {".word", integers<4>},
    {".quad", integers<8>},
    {".half", integers<2>},
    {".float", floats},
    {".ascii", strings<false>},
    {".asciz", strings<true>},
    {".string", strings<true>},
    {".space", space},
    {".skip", space},
    {".zero", space},

    {".worker", setMode<&Mode::context, ContextKind::Worker>},
    {".supervisor", setMode<&Mode::context, ContextKind::Supervisor>},
    {".allow_optimizations", setMode<&Mode::optimises, true>},
    {".allow_invalid_bundles", setMode<&Mode::checksBundles, false>},
    {".warn_on_invalid_bundles", setMode<&Mode::checksBundles, false>},
    {".error_on_invalid_bundles", setMode<&Mode::checksBundles, true>},
    {".allow_invalid_execution_mode", setMode<&Mode::checksContext, false>},
    {".error_on_invalid_execution_mode", setMode<&Mode::checksContext, true>},
    {".allow_invalid_operands", setMode<&Mode::checksOperands, false>},
    {".error_on_invalid_operands", setMode<&Mode::checksOperands, true>},
    {".allow_invalid_repeat", setMode<&Mode::checksRepeats, false>},
    {".error_on_invalid_repeat", setMode<&Mode::checksRepeats, true>},
});

}  // namespace

std::span<const Directive> directives() { return kDirectives; }

const Directive* findDirective(std::string_view name) {
  if (!name.starts_with('.')) return nullptr;
  const auto* found = std::ranges::find(kDirectives, name, &Directive::name);
  return found == kDirectives.end() ? nullptr : found;
}

}  // namespace tilesim::assembly
