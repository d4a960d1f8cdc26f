#include "behaviours/execution.hpp"
#include "behaviours/groups.hpp"
#include "tilesim/isa/packed_pointers.hpp"

namespace tilesim {
namespace {

using Access = Execution::Access;

// Addressing modes. Operand 0 is the data, and the last operand counts accesses, not bytes.

Address indexed(Execution& e, unsigned bytes) { return e.word(1) + e.word(2) + bytes * e.word(3); }

Address stepped(Execution& e, unsigned bytes) {
  e.writeWord(2, e.word(2) + bytes * e.word(3));
  return e.word(1) + e.word(2);
}

Address indexedNoDelta(Execution& e, unsigned bytes) { return e.word(1) + bytes * e.word(2); }

Address steppedNoDelta(Execution& e, unsigned bytes) {
  e.writeWord(1, e.word(1) + bytes * e.word(2));
  return e.word(1);
}

/// `Data` gives the size of the access and, by its sign, the extension.
template <typename Data, auto Mode>
void load(Execution& e) {
  const Access access{Mode(e, sizeof(Data)), sizeof(Data)};
  if (e.claim({access})) e.writeResult(static_cast<Pair>(static_cast<Data>(e.load(access)[0])));
}

template <auto Mode>
void loadBroadcast16(Execution& e) {
  const Access access{Mode(e, 2), 2};
  if (e.claim({access})) e.writeResult(e.load(access)[0] * 0x10001);
}

template <auto Mode>
void load128(Execution& e) {
  const Access access{Mode(e, 16), 16, true};
  if (!e.claim({access})) return;
  const auto [low, high] = e.load(access);
  e.writePair(0, low, 0);
  e.writePair(0, high, 1);
}

/// A dense vector and a sparse element at once. The quad's first register is kept.
void loadPairAndWord(Execution& e) {
  const Access pair{e.word(1), 8};
  const Access word{e.word(2) + (e.word(3) & 0xFFFF), 4};
  e.writeWord(1, e.word(1) + pair.bytes);
  if (!e.claim({pair, word})) return;
  e.writeWord(0, static_cast<Word>(e.load(word)[0]), 1);
  e.writePair(0, e.load(pair)[0], 1);
}

template <std::uint8_t Bytes, auto Mode>
void store(Execution& e) {
  const Access access{Mode(e, Bytes), Bytes};
  if (e.claim({access})) e.store(access, Bytes == 8 ? e.pair(0) : e.word(0));
}

void writePacked(Execution& e, unsigned operand, const PackedPointers& packed) {
  e.writeWord(operand, packed.low(), 0);
  e.writeWord(operand, packed.high(), 1);
}

void packPointers(Execution& e) { writePacked(e, 0, {{e.word(1), e.word(2), e.word(3)}}); }

/// Takes the listed pointers from an operand and advances them there. The strides and their
/// two-bit selectors are the next two operands.
template <unsigned... Pointers>
std::array<Access, sizeof...(Pointers)> pace(Execution& e, unsigned operand) {
  PackedPointers packed = PackedPointers::unpack(e.word(operand, 0), e.word(operand, 1));
  const std::array accesses{Access{packed.pointers[Pointers], 8}...};
  Word selectors = e.word(operand + 2);
  for (const unsigned pointer : {Pointers...}) {
    packed.advance(pointer, selectors % 4, e.word(operand + 1));
    selectors /= 4;
  }
  writePacked(e, operand, packed);
  return accesses;
}

/// It has one selector, but real kernels give it the two of an `ldst64pace`. The lower counts.
void storePaced(Execution& e) {
  const auto [to] = pace<2>(e, 1);
  if (e.claim({to})) e.store(to, e.pair(0));
}

void loadStorePaced(Execution& e) {
  const auto [from, to] = pace<0, 2>(e, 2);
  if (!e.claim({from, to})) return;
  e.writePair(0, e.load(from)[0]);
  e.store(to, e.pair(1));
}

void loadTwoPaced(Execution& e) {
  const auto [first, second] = pace<0, 1>(e, 2);
  if (!e.claim({first, second})) return;
  e.writePair(0, e.load(first)[0]);
  e.writePair(1, e.load(second)[0]);
}

void loadTwoStorePaced(Execution& e) {
  auto [first, second, to] = pace<0, 1, 2>(e, 2);
  second.interleavedOnly = true;
  if (!e.claim({first, second, to})) return;
  e.writePair(0, e.load(first)[0], 0);
  e.writePair(0, e.load(second)[0], 1);
  e.store(to, e.pair(1));
}

using enum Pipe;
using std::int16_t, std::int8_t, std::uint16_t, std::uint8_t;

// clang-format off
constexpr auto kMemoryRows = std::to_array<Opcode>({
  {"ldz8",      "=m, m, m, m|z12",    Main, load<uint8_t, indexed>,   "Load a byte from base + delta + offset"},
  {"lds8",      "=m, m, m, m|z12",    Main, load<int8_t, indexed>,    "Load a byte and extend its sign"},
  {"ldz16",     "=m, m, m, m|z12",    Main, load<uint16_t, indexed>,  "Load 16 bits from base + delta + 2 * offset"},
  {"lds16",     "=m, m, m, m|z12",    Main, load<int16_t, indexed>,   "Load 16 bits and extend their sign"},
  {"ldb16",     "=a, m, m, m|z12",    Main, loadBroadcast16<indexed>, "Load 16 bits into both halves"},
  {"ld32",      "=m|a, m, m, m|z12",  Main, load<Word, indexed>,      "Load a word from base + delta + 4 * offset"},
  {"ld64",      "=A, m, m, m|z12",    Main, load<Pair, indexed>,      "Load a pair from base + delta + 8 * offset"},
  {"ld128",     "=Q, m, m, m|z12",    Main, load128<indexed>,         "Load a quad from interleaved memory"},
  {"ldz8step",  "=m, m, m+=, m|s8",   Main, load<uint8_t, stepped>,   "ldz8 from base + delta, then advance delta"},
  {"lds8step",  "=m, m, m+=, m|s8",   Main, load<int8_t, stepped>,    "lds8, then advance delta"},
  {"ldz16step", "=m, m, m+=, m|s8",   Main, load<uint16_t, stepped>,  "ldz16, then advance delta"},
  {"lds16step", "=m, m, m+=, m|s8",   Main, load<int16_t, stepped>,   "lds16, then advance delta"},
  {"ldb16step", "=a, m, m+=, m|s8",   Main, loadBroadcast16<stepped>, "ldb16, then advance delta"},
  {"ld32step",  "=m|a, m, m+=, m|s8", Main, load<Word, stepped>,      "ld32, then advance delta"},
  {"ld64step",  "=A, m, m+=, m|s8",   Main, load<Pair, stepped>,      "ld64, then advance delta"},
  {"ld128step", "=Q, m, m+=, m|s8",   Main, load128<stepped>,         "ld128, then advance delta"},
  {"ld64a32",   "=Q, m++, m, m",      Main, loadPairAndWord,          "Load a pair and advance, and a word from base + 16-bit delta"},

  {"st32",      "a, m, m, m|z12; m, m, m, z12",   Main, store<4, indexed>, "Store a word"},
  {"st64",      "A, m, m, m|z12",                 Main, store<8, indexed>, "Store a pair"},
  {"st32step",  "a, m, m+=, m|s8; m, m, m+=, s8", Main, store<4, stepped>, "st32, then advance delta"},
  {"st64step",  "A, m, m+=, m|s8",                Main, store<8, stepped>, "st64, then advance delta"},
  {"stm32",     "m, m, m",   Main, store<4, indexedNoDelta>, "Store a word at base + 4 * offset"},
  {"stm32step", "m, m+=, m", Main, store<4, steppedNoDelta>, "Store a word at base, then advance base"},

  {"tapack",       "=M, m, m, m",        Main, packPointers,      "Pack three pointers into a pair", trait::kWorkerOnly},
  {"st64pace",     "A, M+=, m, z4",      Main, storePaced,        "Store at packed pointer 2, and advance it"},
  {"ldst64pace",   "=A, A, M+=, m, z4",  Main, loadStorePaced,    "Load from packed pointer 0 and store at 2"},
  {"ld2x64pace",   "=A, =A, M+=, m, z4", Main, loadTwoPaced,      "Load from packed pointers 0 and 1"},
  {"ld2xst64pace", "=Q, A, M+=, m, z6",  Main, loadTwoStorePaced, "Load from packed pointers 0 and 1, and store at 2"},
});
// clang-format on

}  // namespace

std::span<const Opcode> memoryInstructions() { return kMemoryRows; }

}  // namespace tilesim
