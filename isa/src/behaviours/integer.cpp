#include <algorithm>
#include <bit>
#include <functional>

#include "behaviours/execution.hpp"
#include "behaviours/groups.hpp"

namespace tilesim {
namespace {

template <auto Function>
void unary(Execution& e) {
  e.writeWord(0, static_cast<Word>(Function(e.word(1))));
}

template <auto Function>
void binary(Execution& e) {
  e.writeWord(0, static_cast<Word>(Function(e.word(1), e.word(2))));
}

template <auto Function>
void binary64(Execution& e) {
  e.writePair(0, Function(e.pair(1), e.pair(2)));
}

void not64(Execution& e) { e.writePair(0, ~e.pair(1)); }

void moveIfNonZero(Execution& e) {
  if (e.word(1) != 0) e.writeWord(0, e.word(2));
}

constexpr std::int32_t asSigned(Word x) { return static_cast<std::int32_t>(x); }

constexpr auto kAndNot = [](auto x, auto y) { return x & ~y; };
Word xnor(Word x, Word y) { return ~(x ^ y); }
Word shiftLeft(Word x, Word y) { return x << y % 32; }
Word shiftRight(Word x, Word y) { return x >> y % 32; }
Word shiftRightSigned(Word x, Word y) { return asSigned(x) >> y % 32; }
bool lessSigned(Word x, Word y) { return asSigned(x) < asSigned(y); }
Word minSigned(Word x, Word y) { return std::min(x, y, lessSigned); }
Word maxSigned(Word x, Word y) { return std::max(x, y, lessSigned); }
Word absolute(Word x) { return (asSigned(x) < 0 ? -x : x) & 0x7FFFFFFF; }
int signCopies(Word x) { return std::countl_zero(asSigned(x) < 0 ? ~x : x) - 1; }

Word reverseBitsInBytes(Word x) {
  x = (x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  return (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
}

using enum Pipe;

// clang-format off
constexpr auto kIntegerRows = std::to_array<Opcode>({
  {"add",     "=m, m, m|z16|s16", Main, binary<std::plus{}>,       "x + y"},
  {"sub",     "=m, m|z16|s16, m", Main, binary<std::minus{}>,      "x - y"},
  {"mul",     "=m, m, m|s16",     Main, binary<std::multiplies{}>, "The low 32 bits of x * y"},
  {"min",     "=m, m, m|z16|s16", Main, binary<minSigned>,         "The signed minimum"},
  {"max",     "=m, m, m|z16|s16", Main, binary<maxSigned>,         "The signed maximum"},
  {"abs",     "=m, m",            Main, unary<absolute>,           "The magnitude; 0 for the most negative number"},
  {"and",     "=m, m, m|z12",     Main, binary<std::bit_and{}>,    "x & y"},
  {"andc",    "=m, m, m|z12",     Main, binary<kAndNot>,           "x & ~y"},
  {"or",      "=m, m, m|z12|hi12",Main, binary<std::bit_or{}>,     "x | y"},
  {"xor",     "=m, m, m",         Main, binary<std::bit_xor{}>,    "x ^ y"},
  {"xnor",    "=m, m, m",         Main, binary<xnor>,              "~(x ^ y)"},
  {"shl",     "=m, m, m|z12",     Main, binary<shiftLeft>,         "Shift left by the low 5 bits of y"},
  {"shr",     "=m, m, m|z12",     Main, binary<shiftRight>,        "Shift right, bringing in zeros"},
  {"shrs",    "=m, m, m|z12",     Main, binary<shiftRightSigned>,  "Shift right, copying the sign"},
  {"cmpeq",   "=m, m, m|z16|s16", Main, binary<std::equal_to{}>,   "1 if x == y, else 0"},
  {"cmpne",   "=m, m, m",         Main, binary<std::not_equal_to{}>, "1 if x != y, else 0"},
  {"cmpult",  "=m, m, m|z16",     Main, binary<std::less{}>,       "1 if x < y unsigned, else 0"},
  {"cmpslt",  "=m, m, m|s16",     Main, binary<lessSigned>,        "1 if x < y signed, else 0"},
  {"movz",    "&m, m, m",         Main, moveIfNonZero,             "The same as movnz, despite its name"},
  {"movnz",   "&m, m, m",         Main, moveIfNonZero,             "y, if x is not zero; otherwise no change"},
  {"setzi",   "=m, z20",          Main, unary<std::identity{}>,    "A constant or a label"},
  {"atom",    "=m, a",            Main, unary<std::identity{}>,    "Copy an $a register"},
  {"clz",     "=m, m",            Main, unary<std::countl_zero<Word>>, "Count leading zeros"},
  {"popc",    "=m, m",            Main, unary<std::popcount<Word>>, "Count ones"},
  {"cms",     "=m, m",            Main, unary<signCopies>,         "Count the copies of the sign below bit 31"},
  {"bitrev8", "=m, m",            Main, unary<reverseBitsInBytes>, "Reverse the bits of each byte"},

  {"and",     "=a, a, a|z12|hi12", Aux, binary<std::bit_and{}>,    "x & y"},
  {"andc",    "=a, a, a|z12|hi12", Aux, binary<kAndNot>,           "x & ~y"},
  {"or",      "=a, a, a|z12|hi12", Aux, binary<std::bit_or{}>,     "x | y"},
  {"not",     "=a, a",             Aux, unary<std::bit_not{}>,     "~x"},
  {"setzi",   "=a, z20",           Aux, unary<std::identity{}>,    "A constant"},
  {"and64",   "=A, A, A",          Aux, binary64<std::bit_and{}>,  "x & y"},
  {"andc64",  "=A, A, A",          Aux, binary64<kAndNot>,         "x & ~y"},
  {"or64",    "=A, A, A",          Aux, binary64<std::bit_or{}>,   "x | y"},
  {"not64",   "=A, A",             Aux, not64,                     "~x"},
});
// clang-format on

}  // namespace

std::span<const Opcode> integerInstructions() { return kIntegerRows; }

}  // namespace tilesim
