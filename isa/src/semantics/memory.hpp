#pragma once

#include "semantics/row.hpp"
#include "tilesim/isa/packed_pointers.hpp"

namespace tilesim::semantics {

template <typename Word>
DataAccess<Word> accessAt(Word address, unsigned bytes, bool interleavedOnly = false) {
  return {address, static_cast<std::uint8_t>(bytes), interleavedOnly};
}

/// An addressing mode. Operand 0 is the data, the operands up to `Pointer` add up to an address,
/// and the next counts accesses, not bytes. That is an offset, or with `Steps` a post-increment.
template <unsigned Pointer, bool Steps>
struct Addressing {
  /// Claims the access, and advances the pointer.
  static auto claim(auto& e, unsigned bytes) {
    const auto base = Pointer == 2 ? e.word(1) + e.word(2) : e.word(1);
    const auto offset = e.wordOrImmediate(Pointer + 1) << std::countr_zero(bytes);
    const auto [port] = e.claim(accessAt(Steps ? base : base + offset, bytes, bytes == 16));
    if (Steps) e.write(Pointer, e.word(Pointer) + offset);
    return port;
  }
};
using Indexed = Addressing<2, false>;
using Stepped = Addressing<2, true>;
using IndexedNoDelta = Addressing<1, false>;
using SteppedNoDelta = Addressing<1, true>;

template <unsigned Bytes, typename Mode>
inline constexpr auto load =
    [](auto& e) { writeWords(e, 0, e.template load<(Bytes + 3) / 4>(Mode::claim(e, Bytes))); };

template <unsigned Bytes, typename Mode>
inline constexpr auto loadSigned = [](auto& e) {
  constexpr Word kSpare = 32 - 8 * Bytes;
  const auto [word] = e.template load<1>(Mode::claim(e, Bytes));
  e.write(0, shiftRightSigned(word << kSpare, kSpare));
};

/// What is at the port. Less than a word is repeated to fill one.
template <unsigned Bytes>
auto loadRepeated(auto& e, const auto& port) {
  auto words = e.template load<(Bytes + 3) / 4>(port);
  for (unsigned bits = 8 * Bytes; bits < 32; bits *= 2) words[0] = words[0] | words[0] << bits;
  return words;
}

template <unsigned Bytes, typename Mode>
inline constexpr auto loadBroadcast =
    [](auto& e) { writeWords(e, 0, loadRepeated<Bytes>(e, Mode::claim(e, Bytes))); };

template <unsigned Bytes, typename Mode>
inline constexpr auto store = [](auto& e) {
  const auto data = readWords<Bytes / 4>(e, 0);
  e.store(Mode::claim(e, Bytes), data);
};

/// A dense vector and a sparse element at once.
inline constexpr auto loadPairAndWord = [](auto& e) {
  const auto [pair, word] =
      e.claim(accessAt(e.word(1), 8), accessAt(e.word(2) + (e.word(3) & 0xFFFF), 4));
  e.write(1, e.word(1) + 8);
  writeWords(e, 0, e.template load<1>(word), 1);
  writeWords(e, 0, e.template load<2>(pair), 2);
};

/// Loads from base + delta, and takes the next delta from a list. Of two deltas, it uses the upper.
template <unsigned Bytes, unsigned DeltaBytes = 2>
inline constexpr auto loadByDelta = [](auto& e) {
  const auto delta = DeltaBytes == 2 ? e.word(3) & 0xFFFF : e.word(3) >> 16;
  const auto [data, next] =
      e.claim(accessAt(e.word(2) + delta, Bytes), accessAt(e.word(1), DeltaBytes));
  e.write(1, e.word(1) + DeltaBytes);
  writeWords(e, 0, loadRepeated<Bytes>(e, data));
  writeWords(e, 3, e.template load<1>(next));
};

/// The upper delta steps through dense halves, and the lower skips as many as the next 4 bits say.
inline constexpr auto loadDenseAndSparse = [](auto& e) {
  const auto deltas = e.word(2);
  const auto skips = e.word(3);
  const auto [dense, sparse] =
      e.claim(accessAt(e.word(1) + (deltas >> 16), 2), accessAt(e.word(1) + (deltas & 0xFFFF), 2));
  e.write(2, ((deltas & 0xFFFF0000) + 0x20000) | ((deltas + ((skips & 15) << 1) + 2) & 0xFFFF));
  e.write(3, skips >> 4);
  writeWords(e, 0, loadRepeated<2>(e, dense), 0);
  writeWords(e, 0, loadRepeated<2>(e, sparse), 1);
};

inline constexpr auto packPointers = [](auto& e) {
  writeWords(e, 0, detail::packPointers(std::array{e.word(1), e.word(2), e.word(3)}));
};

/// Claims 8 bytes at each of the listed pointers of an operand, and advances them there. The
/// strides and their two-bit selectors are the next two operands. A second load beside a store must
/// be from interleaved memory. Beside no store, it may be of fewer bytes.
template <unsigned... Pointers>
auto claimPaced(auto& e, unsigned operand, unsigned secondBytes = 8) {
  const auto bytesAt = [&](unsigned pointer) { return pointer == 1 ? secondBytes : 8; };
  auto pointers = detail::unpackPointers(e.word(operand, 0), e.word(operand, 1));
  const auto ports = e.claim(accessAt(pointers[Pointers], bytesAt(Pointers),
                                      Pointers == 1 && sizeof...(Pointers) == 3)...);
  Word selectors = e.immediate(operand + 2);
  const auto advance = [&](unsigned pointer) {
    const auto stride = detail::strideOf(selectors % 4, e.word(operand + 1));
    pointers[pointer] = pointers[pointer] + (stride << std::countr_zero(bytesAt(pointer)));
    selectors /= 4;
  };
  (advance(Pointers), ...);
  writeWords(e, operand, detail::packPointers(pointers));
  return ports;
}

/// It has one selector, but real kernels give it the two of an `ldst64pace`. The lower counts.
inline constexpr auto storePaced = [](auto& e) {
  const auto [to] = claimPaced<2>(e, 1);
  e.store(to, readWords<2>(e, 0));
};

inline constexpr auto loadStorePaced = [](auto& e) {
  const auto data = readWords<2>(e, 1);
  const auto [from, to] = claimPaced<0, 2>(e, 2);
  writeWords(e, 0, e.template load<2>(from));
  e.store(to, data);
};

template <unsigned SecondBytes>
inline constexpr auto loadTwoPaced = [](auto& e) {
  const auto [first, second] = claimPaced<0, 1>(e, 2, SecondBytes);
  writeWords(e, 0, e.template load<2>(first));
  writeWords(e, 1, loadRepeated<SecondBytes>(e, second));
};

inline constexpr auto loadTwoStorePaced = [](auto& e) {
  const auto data = readWords<2>(e, 1);
  const auto [first, second, to] = claimPaced<0, 1, 2>(e, 2);
  writeWords(e, 0, e.template load<2>(first), 0);
  writeWords(e, 0, e.template load<2>(second), 2);
  e.store(to, data);
};

// clang-format off
template <typename B>
inline constexpr auto kMemoryRows = std::to_array<Row<B>>({
    {"ldz8",      "=m, m, m, m|z12",    Main, load<1, Indexed>,         "Load a byte from base + delta + offset"},
    {"lds8",      "=m, m, m, m|z12",    Main, loadSigned<1, Indexed>,   "Load a byte and extend its sign"},
    {"ldz16",     "=m, m, m, m|z12",    Main, load<2, Indexed>,         "Load 16 bits from base + delta + 2 * offset"},
    {"lds16",     "=m, m, m, m|z12",    Main, loadSigned<2, Indexed>,   "Load 16 bits and extend their sign"},
    {"ldb16",     "=a, m, m, m|z12",    Main, loadBroadcast<2, Indexed>, "Load 16 bits into both halves"},
    {"ld32",      "=m|a, m, m, m|z12",  Main, load<4, Indexed>,         "Load a word from base + delta + 4 * offset"},
    {"ld64",      "=A, m, m, m|z12",    Main, load<8, Indexed>,         "Load a pair from base + delta + 8 * offset"},
    {"ld128",     "=Q, m, m, m|z12",    Main, load<16, Indexed>,        "Load a quad from interleaved memory"},
    {"ldz8step",  "=m, m, m+=, m|s8",   Main, load<1, Stepped>,         "ldz8 from base + delta, then advance delta"},
    {"lds8step",  "=m, m, m+=, m|s8",   Main, loadSigned<1, Stepped>,   "lds8, then advance delta"},
    {"ldz16step", "=m, m, m+=, m|s8",   Main, load<2, Stepped>,         "ldz16, then advance delta"},
    {"lds16step", "=m, m, m+=, m|s8",   Main, loadSigned<2, Stepped>,   "lds16, then advance delta"},
    {"ldb16step", "=a, m, m+=, m|s8",   Main, loadBroadcast<2, Stepped>, "ldb16, then advance delta"},
    {"ld32step",  "=m|a, m, m+=, m|s8", Main, load<4, Stepped>,         "ld32, then advance delta"},
    {"ld64step",  "=A, m, m+=, m|s8",   Main, load<8, Stepped>,         "ld64, then advance delta"},
    {"ld128step", "=Q, m, m+=, m|s8",   Main, load<16, Stepped>,        "ld128, then advance delta"},
    {"ld64a32",   "=Q, m++, m, m",      Main, loadPairAndWord,          "Load a pair and advance, and a word from base + 16-bit delta", kKeepsFirst},

    {"ldd16b16",   "=a, m++, m, m@",  Main, loadByDelta<2>,     "Load 16 bits from base + delta into both halves, and the next 16-bit delta"},
    {"ldd16a32",   "=a, m++, m, m@",  Main, loadByDelta<4>,     "Load a word from base + delta, and the next 16-bit delta"},
    {"ldd16a64",   "=A, m++, m, m@",  Main, loadByDelta<8>,     "Load a pair from base + delta, and the next 16-bit delta"},
    {"ldd16v2a32", "=a, m++, m, m@",  Main, loadByDelta<4, 4>,  "Load a word from base + the upper delta, and the next two deltas"},
    {"ldb16b16",   "=A, m, m++, m>>", Main, loadDenseAndSparse, "ldb16 from base + each of two deltas, and advance them"},

    {"st32",      "a, m, m, m|z12; m, m, m, z12",   Main, store<4, Indexed>,        "Store a word"},
    {"st64",      "A, m, m, m|z12",                 Main, store<8, Indexed>,        "Store a pair"},
    {"st32step",  "a, m, m+=, m|s8; m, m, m+=, s8", Main, store<4, Stepped>,        "st32, then advance delta"},
    {"st64step",  "A, m, m+=, m|s8",                Main, store<8, Stepped>,        "st64, then advance delta"},
    {"stm32",     "m, m, m",                        Main, store<4, IndexedNoDelta>, "Store a word at base + 4 * offset"},
    {"stm32step", "m, m+=, m",                      Main, store<4, SteppedNoDelta>, "Store a word at base, then advance base"},

    {"tapack",       "=M, m, m, m",        Main, packPointers,      "Pack three pointers into a pair", kWorkerOnly},
    {"st64pace",     "A, M+=, m, z4",      Main, storePaced,        "Store at packed pointer 2, and advance it"},
    {"ldst64pace",   "=A, A, M+=, m, z4",  Main, loadStorePaced,    "Load from packed pointer 0 and store at 2"},
    {"ld2x64pace",   "=A, =A, M+=, m, z4", Main, loadTwoPaced<8>,   "Load from packed pointers 0 and 1"},
    {"ld64a32pace",  "=A, =a, M+=, m, z4", Main, loadTwoPaced<4>,   "Load a pair from packed pointer 0, and a word from 1"},
    {"ld64b16pace",  "=A, =a, M+=, m, z4", Main, loadTwoPaced<2>,   "Load a pair from packed pointer 0, and 16 bits from 1 into both halves"},
    {"ld2xst64pace", "=Q, A, M+=, m, z6",  Main, loadTwoStorePaced, "Load from packed pointers 0 and 1, and store at 2"},
});

template <typename B>
inline constexpr auto kByteLoadRows = onlyOn(generation::kIpu21, std::to_array<Row<B>>({
    {"ldb8",     "=a, m, m, m|z12",  Main, loadBroadcast<1, Indexed>, "Load a byte into all four"},
    {"ldb8step", "=a, m, m+=, m|s8", Main, loadBroadcast<1, Stepped>, "ldb8, then advance delta"},
}));
// clang-format on

}  // namespace tilesim::semantics
