#pragma once

#include <functional>

#include "semantics/row.hpp"

namespace tilesim::semantics {

template <auto Function>
inline constexpr auto unary = [](auto& e) { e.write(0, Function(e.wordOrImmediate(1))); };

template <auto Function>
inline constexpr auto binary =
    [](auto& e) { e.write(0, Function(e.wordOrImmediate(1), e.wordOrImmediate(2))); };

template <auto Relation>
inline constexpr auto oneIf = binary<[](auto x, auto y) { return select(Relation(x, y), 1U, 0U); }>;

template <auto Function>
inline constexpr auto binary64 = [](auto& e) {
  writeWords(
      e, 0, generate<2>([&](unsigned part) { return Function(e.word(1, part), e.word(2, part)); }));
};

inline constexpr auto not64 = [](auto& e) {
  writeWords(e, 0, std::array{~e.word(1, 0), ~e.word(1, 1)});
};

inline constexpr auto moveIfNonZero = [](auto& e) { e.writeIf(e.word(1) != 0, 0, e.word(2)); };

inline constexpr auto andNot = [](auto x, auto y) { return x & ~y; };
inline constexpr auto xnor = [](auto x, auto y) { return ~(x ^ y); };
inline constexpr auto shiftLeft = [](auto x, auto y) { return x << (y & 31); };
inline constexpr auto shiftRight = [](auto x, auto y) { return x >> (y & 31); };
inline constexpr auto shiftSigned = [](auto x, auto y) { return shiftRightSigned(x, y & 31); };
inline constexpr auto isLessSigned = [](auto x, auto y) { return lessSigned(x, y); };
inline constexpr auto minSigned = [](auto x, auto y) { return select(lessSigned(y, x), y, x); };
inline constexpr auto maxSigned = [](auto x, auto y) { return select(lessSigned(x, y), y, x); };
inline constexpr auto absolute = [](auto x) { return maxSigned(x, 0 - x) & ~kSignBit; };
inline constexpr auto ones = [](auto x) { return countOnes(x); };

inline constexpr auto leadingZeros = [](auto x) {
  unroll<5>([&](unsigned step) { x = x | x >> (1U << step); });
  return countOnes(~x);
};

inline constexpr auto signCopies = [](auto x) {
  return leadingZeros(x ^ shiftRightSigned(x, 31U)) - 1;
};

inline constexpr auto reverseBitsInBytes = [](auto x) {
  x = (x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  return (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
};

// clang-format off
template <typename B>
inline constexpr auto kIntegerRows = std::to_array<Row<B>>({
    {"add",     "=m, m, m|z16|s16",  Main, binary<std::plus{}>,        "x + y"},
    {"sub",     "=m, m|z16|s16, m",  Main, binary<std::minus{}>,       "x - y"},
    {"mul",     "=m, m, m|s16",      Main, binary<std::multiplies{}>,  "The low 32 bits of x * y"},
    {"min",     "=m, m, m|z16|s16",  Main, binary<minSigned>,          "The signed minimum"},
    {"max",     "=m, m, m|z16|s16",  Main, binary<maxSigned>,          "The signed maximum"},
    {"abs",     "=m, m",             Main, unary<absolute>,            "The magnitude; 0 for the most negative number"},
    {"and",     "=m, m, m|z12",      Main, binary<std::bit_and{}>,     "x & y"},
    {"andc",    "=m, m, m|z12",      Main, binary<andNot>,             "x & ~y"},
    {"or",      "=m, m, m|z12|hi12", Main, binary<std::bit_or{}>,      "x | y"},
    {"xor",     "=m, m, m",          Main, binary<std::bit_xor{}>,     "x ^ y"},
    {"xnor",    "=m, m, m",          Main, binary<xnor>,               "~(x ^ y)"},
    {"shl",     "=m, m, m|z12",      Main, binary<shiftLeft>,          "Shift left by the low 5 bits of y"},
    {"shr",     "=m, m, m|z12",      Main, binary<shiftRight>,         "Shift right, bringing in zeros"},
    {"shrs",    "=m, m, m|z12",      Main, binary<shiftSigned>,        "Shift right, copying the sign"},
    {"cmpeq",   "=m, m, m|z16|s16",  Main, oneIf<std::equal_to{}>,     "1 if x == y, else 0"},
    {"cmpne",   "=m, m, m",          Main, oneIf<std::not_equal_to{}>, "1 if x != y, else 0"},
    {"cmpult",  "=m, m, m|z16",      Main, oneIf<std::less{}>,         "1 if x < y unsigned, else 0"},
    {"cmpslt",  "=m, m, m|s16",      Main, oneIf<isLessSigned>,        "1 if x < y signed, else 0"},
    {"movz",    "&m, m, m",          Main, moveIfNonZero,              "The same as movnz, despite its name"},
    {"movnz",   "&m, m, m",          Main, moveIfNonZero,              "y, if x is not zero; otherwise no change"},
    {"setzi",   "=m, z20",           Main, unary<std::identity{}>,     "A constant or a label"},
    {"atom",    "=m, a",             Main, unary<std::identity{}>,     "Copy an $a register"},
    {"clz",     "=m, m",             Main, unary<leadingZeros>,        "Count leading zeros"},
    {"popc",    "=m, m",             Main, unary<ones>,                "Count ones"},
    {"cms",     "=m, m",             Main, unary<signCopies>,          "Count the copies of the sign below bit 31"},
    {"bitrev8", "=m, m",             Main, unary<reverseBitsInBytes>,  "Reverse the bits of each byte"},

    {"and",    "=a, a, a|z12|hi12", Aux, binary<std::bit_and{}>,   "x & y"},
    {"andc",   "=a, a, a|z12|hi12", Aux, binary<andNot>,           "x & ~y"},
    {"or",     "=a, a, a|z12|hi12", Aux, binary<std::bit_or{}>,    "x | y"},
    {"not",    "=a, a",             Aux, unary<std::bit_not{}>,    "~x"},
    {"setzi",  "=a, z20",           Aux, unary<std::identity{}>,   "A constant"},
    {"and64",  "=A, A, A",          Aux, binary64<std::bit_and{}>, "x & y"},
    {"andc64", "=A, A, A",          Aux, binary64<andNot>,         "x & ~y"},
    {"or64",   "=A, A, A",          Aux, binary64<std::bit_or{}>,  "x | y"},
    {"not64",  "=A, A",             Aux, not64,                    "~x"},
});
// clang-format on

}  // namespace tilesim::semantics
