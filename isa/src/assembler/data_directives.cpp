// The directives that write values.

#include <algorithm>
#include <array>

#include "assembler/directives.hpp"
#include "assembler/expression_parser.hpp"
#include "assembler/literals.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

Datum bitPattern(std::uint64_t bits, unsigned bytes) {
  return {{Value{static_cast<std::int64_t>(bits)}}, bytes};
}

template <unsigned Bytes>
Datum integerDatum(std::string_view text, const Scope& scope) {
  return {parseExpression(text, scope), Bytes};
}

template <unsigned Bytes>
Datum realDatum(std::string_view text, const Scope&) {
  return bitPattern(parseReal(text, Bytes), Bytes);
}

using DatumParser = Datum (*)(std::string_view, const Scope&);

template <DatumParser Parse>
void valueList(std::string_view text, Emitter& emitter, Scope& scope) {
  for (const std::string_view value : splitAtCommas(text)) emitter.data(Parse(value, scope));
}

template <DatumParser Parse>
void copies(std::string_view text, Emitter& emitter, Scope& scope) {
  const auto [count, value] = splitOperands<2>(text, "count, value");
  Datum datum = Parse(value.empty() ? "0" : value, scope);
  datum.count = parseConstant(count, scope);
  emitter.data(datum);
}

/// Expressions have only 64 bits, so a plain number is read by itself.
void wideIntegers(std::string_view text, Emitter& emitter, Scope& scope) {
  for (const std::string_view value : splitAtCommas(text)) {
    Cursor cursor(value);
    const bool isNegative = cursor.accept("-");
    const std::string_view digits = cursor.rest();
    const bool isLong = digits.size() > 16 && std::ranges::all_of(digits, isWordCharacter);
    if (!isLong || !cursor.startsWith(isDigit)) {
      emitter.data(integerDatum<16>(value, scope));
      continue;
    }
    const WideInteger magnitude = parseInteger(digits, 128);
    const WideInteger bits = isNegative ? -magnitude : magnitude;
    emitter.data(bitPattern(static_cast<std::uint64_t>(bits), 8));
    emitter.data(bitPattern(static_cast<std::uint64_t>(bits >> 64), 8));
  }
}

/// As in the GNU assembler, the value is cut to four bytes, and then to the size.
void fillWithPattern(std::string_view text, Emitter& emitter, Scope& scope) {
  const auto [count, size, value] = splitOperands<3>(text, "count, bytes, value");
  const std::int64_t bytes = parseConstant(size, scope, 1);
  if (bytes < 0 || bytes > 8) fail("'.fill' takes 0 to 8 bytes, not {}", bytes);
  if (bytes == 0) return;
  const std::uint64_t mask = (std::uint64_t{1} << 8 * std::min<std::int64_t>(bytes, 4)) - 1;
  Datum datum = bitPattern(parseConstant(value, scope, 0) & mask, static_cast<unsigned>(bytes));
  datum.count = parseConstant(count, scope);
  emitter.data(datum);
}

/// LEB128: seven bits in each byte, whose top bit says that another follows.
template <typename Integer>
void variableLength(std::string_view text, Emitter& emitter, Scope& scope) {
  for (const std::string_view value : splitAtCommas(text)) {
    // Debugging information has distances to later labels.
    Integer rest = emitter.dropsData() ? 0 : parseConstant(value, scope);
    for (bool isLast = false; !isLast;) {
      const std::uint64_t bits = rest & 0x7F;
      rest >>= 7;
      const bool isNegative = std::is_signed_v<Integer> && bits >= 0x40;
      isLast = rest == (isNegative ? ~Integer{0} : 0);
      emitter.data(bitPattern(isLast ? bits : bits | 0x80, 1));
    }
  }
}

template <unsigned Bytes, bool Terminated>
void strings(std::string_view text, Emitter& emitter, Scope&) {
  for (const std::string_view value : splitAtCommas(text)) {
    for (const char c : parseString(value))
      emitter.data(bitPattern(static_cast<unsigned char>(c), Bytes));
    if (Terminated) emitter.data(bitPattern(0, Bytes));
  }
}

constexpr auto kDataDirectives = std::to_array<Directive>({
    {".byte", valueList<integerDatum<1>>},
    {".short", valueList<integerDatum<2>>},
    {".half", valueList<integerDatum<2>>},
    {".hword", valueList<integerDatum<2>>},
    {".value", valueList<integerDatum<2>>},
    {".2byte", valueList<integerDatum<2>>},
    {".int", valueList<integerDatum<4>>},
    {".long", valueList<integerDatum<4>>},
    {".word", valueList<integerDatum<4>>},
    {".4byte", valueList<integerDatum<4>>},
    {".quad", valueList<integerDatum<8>>},
    {".8byte", valueList<integerDatum<8>>},
    {".octa", wideIntegers},
    {".uleb128", variableLength<std::uint64_t>},
    {".sleb128", variableLength<std::int64_t>},

    {".hfloat", valueList<realDatum<2>>},
    {".float16", valueList<realDatum<2>>},
    {".float", valueList<realDatum<4>>},
    {".single", valueList<realDatum<4>>},
    {".double", valueList<realDatum<8>>},

    {".ascii", strings<1, false>},
    {".asciz", strings<1, true>},
    {".string", strings<1, true>},
    {".string8", strings<1, true>},
    {".string16", strings<2, true>},
    {".string32", strings<4, true>},
    {".string64", strings<8, true>},

    {".space", copies<integerDatum<1>>},
    {".skip", copies<integerDatum<1>>},
    {".zero", copies<integerDatum<1>>},
    {".fill", fillWithPattern},

    // Motorola's spellings, in which a word has two bytes.
    {".dc", valueList<integerDatum<2>>},
    {".dc.b", valueList<integerDatum<1>>},
    {".dc.w", valueList<integerDatum<2>>},
    {".dc.l", valueList<integerDatum<4>>},
    {".dc.a", valueList<integerDatum<4>>},
    {".dc.s", valueList<realDatum<4>>},
    {".dc.d", valueList<realDatum<8>>},
    {".dcb", copies<integerDatum<2>>},
    {".dcb.b", copies<integerDatum<1>>},
    {".dcb.w", copies<integerDatum<2>>},
    {".dcb.l", copies<integerDatum<4>>},
    {".dcb.s", copies<realDatum<4>>},
    {".dcb.d", copies<realDatum<8>>},
    {".ds", copies<integerDatum<2>>},
    {".ds.b", copies<integerDatum<1>>},
    {".ds.w", copies<integerDatum<2>>},
    {".ds.l", copies<integerDatum<4>>},
    {".ds.s", copies<integerDatum<4>>},
    {".ds.d", copies<integerDatum<8>>},
});

}  // namespace

std::span<const Directive> dataDirectives() { return kDataDirectives; }

}  // namespace tilesim::assembly
