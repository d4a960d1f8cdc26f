#include <fmt/core.h>

#include "isa/assembler/assembling.hpp"
#include "tilesim/isa/listing.hpp"

namespace tilesim::test {
namespace {

using testing::ElementsAre;

constexpr SlotCosts kCosts{{1, 1, 2, 3, 3, 4, 5, 5, 6}, 1};

std::vector<Address> offsetsOf(const Program& program) {
  std::vector<Address> offsets;
  offsets.reserve(program.bundles.size());
  for (const Bundle& bundle : program.bundles) offsets.push_back(bundle.address - kMemoryBase);
  return offsets;
}

TEST(Sections, CodeIsPaddedWithNops) {
  expectCode({
      {"fnop; .align 16; fnop", "fnop / nop / nop / nop / fnop"},
      {"fnop; .p2align 3; .balign 8; .align 1; .align 0; fnop", "fnop / nop / fnop"},
      {".supervisor; sync 2; .align 8", "sync 2 / nop"},
  });
  expectErrors({
      {".align 12", "1: an alignment is a power of two up to 32768 bytes, not 12"},
      {".align 1 << 16", "1: an alignment is a power of two"},
      {".p2align 64", "1: '.p2align' takes 0 to 15, not 64"},
  });
}

TEST(Sections, ArePlacedInOrderAtTheirLargestAlignment) {
  const Program program = assembled(R"(
      trap 0
      .section .text.b; trap 1; .align 4
      .section fast, "ax", @progbits; .align 32; { trap 2; fnop }; trap 3
      .text; trap 4)");
  EXPECT_EQ(codeOf(program), "trap 0 / trap 4 / trap 1 / { trap 2; fnop } / trap 3");
  EXPECT_THAT(offsetsOf(program), ElementsAre(0, 4, 8, 32, 40));
}

TEST(Sections, CodeHasItsElementsToItselfAsFarAsTheSupervisorFetches) {
  const auto endAfter = [](unsigned instructions) {
    return assembled(fmt::format(".rept {}; nop; .endr", instructions)).end;
  };
  EXPECT_EQ(endAfter(0), 0x4C000);
  EXPECT_EQ(endAfter(1), 0x50000);
  EXPECT_EQ(endAfter(4080), 0x50000);  // The last instruction fetches up to 0x4FFFC.
  EXPECT_EQ(endAfter(4081), 0x54000);
  EXPECT_EQ(endAfter(53248), 0x88000);  // Interleaved elements come in pairs.
}

TEST(Sections, DataFollowsTheCode) {
  const Program program = assembled(R"(
      .section .rodata; a: .byte 1
      .bss; .align 16; b: .space 6
      .text; setzi $m0, a; setzi $m1, b)");
  EXPECT_EQ(codeOf(program), "setzi $m0, 0x50000 / setzi $m1, 0x50010");
  ASSERT_EQ(program.data.size(), 2);
  EXPECT_EQ(program.data[0].address, 0x50000);
  EXPECT_EQ(program.data[1].address, 0x50010);
  EXPECT_EQ(program.end, 0x50016);
  expectErrors({
      {".data; nop", "1: an instruction cannot go in the data section '.data'"},
  });
}

TEST(Sections, DataIsLittleEndian) {
  EXPECT_EQ(dataOf(".byte 1, -1, 255; .short 0x1234"), "01ffff3412");
  EXPECT_EQ(dataOf(".int 1; .long -2; .word 3"), "01000000feffffff03000000");
  EXPECT_EQ(dataOf(".quad 0x8102030405060708"), "0807060504030281");
  EXPECT_EQ(dataOf(".half 1.0h, -infh, 7; .float 1.5, -2"), "003c00fc07000000c03f000000c0");
  EXPECT_EQ(dataOf(R"(.ascii "a,", "\n\101\x42"; .asciz "\""; .string "")"), "612c0a4142220000");
  EXPECT_EQ(dataOf(".space 2, 7; .zero 1; .align 4, 9; .skip 1"), "0707000900");
  EXPECT_EQ(dataOf(".int entry, 1f - .; 1: .text; nop; entry: nop"), "04c0040004000000");
  expectErrors({
      {".data; .byte 256", "1: 256 does not fit in 8 bits"},
      {".data; .short -32769", "1: -32769 does not fit in 16 bits"},
      {".data\n.short a\na:", "2: 311298 does not fit in 16 bits"},
      {".data; .space -1", "1: a size cannot be -1"},
      {".data; .float one", "1: 'one' is not a number"},
      {".data; .float 0x3f800000", "1: '0x3f800000' is not a number"},
      {".data; .float --1", "1: '-1' is not a number"},
      {".data; .byte '\\101'", "1: expected an operator or a comma"},
      {".data; .fill 1, 9", "1: '.fill' takes 0 to 8 bytes"},
      {".data; .fill 1 << 61, 8", "1: the program is larger than the limit"},
      {".data; .octa 0x1" + std::string(32, '0'),
       "1: '0x100000000000000000000000000000000' does not fit in 128"},
      {".data; .byte 1; .balignw 4, 1", "1: values of 2 bytes cannot fill a gap of 3 bytes"},
      {".data; .int 1; .org 2", "1: the offset 2 is behind the current one, 4"},
      {".popsection", "1: '.popsection' has no '.pushsection'"},
      {".previous", "1: '.previous' has no change of section"},
      {".struct 0; .space 1 << 40", "1: a section has a limit of 2 GiB"},
  });
}

TEST(Sections, RealsAreRoundedOnce) {
  // Each pair lies to either side of a tie, and nearer to it than a double can.
  EXPECT_EQ(dataOf(".short 1.00048828125000000000001h, 1.00048828124999999999999h"), "013c003c");
  EXPECT_EQ(dataOf(".float16 1.00146484375000000000001, 1.00146484374999999999999"), "023c013c");
  EXPECT_EQ(dataOf(".hfloat 2.98023223876953125000001e-8, 2.98023223876953124999e-8"), "01000000");
  EXPECT_EQ(dataOf(".float 1.000000059604644775390625001, 1.000000059604644775390624999"),
            "0100803f0000803f");
  EXPECT_EQ(dataOf(".short 1.00048828125h, 100146484375e-11h, 65519.99999999999999999h, "
                   "0.99999999999999999999999h"),
            "003c023cff7b003c");
  EXPECT_EQ(dataOf(".float 0x1.8p1, 0e2; .hfloat -inf, nan"), "000040400000000000fcff7f");
}

TEST(Sections, CodeRunsOnThroughItsSubsections) {
  expectCode({{".text 1; .align 8; trap 1; .text; trap 0", "trap 0 / nop / trap 1"},
              {"trap 0; .p2align 4,,8; trap 1; .p2align 4,,8; trap 2",
               "trap 0 / trap 1 / nop / nop / trap 2"}});
}

TEST(Linking, JoinsSourcesThroughTheirGlobals) {
  const Program program = assemble(std::vector<Source>{
      {"a.S",
       ".globl main, @function; .type main, @function; .extern f\n"
       "main: call $lr, f; own: .Lhidden: trap size; .size main, . - main"},
      {"b.S", ".global f, size, unused; own: nop; f: bri own; size = . - own"}});
  EXPECT_EQ(codeOf(program), "call $m10, 0x4c00c / trap 8 / nop / bri 0x4c008");
  EXPECT_EQ(program.globals, (SymbolTable{{"main", 0x4C000}, {"f", 0x4C00C}, {"size", 8}}));
  EXPECT_THAT(program.labels, ElementsAre(SymbolTable{{"main", 0x4C000}, {"own", 0x4C004}},
                                          SymbolTable{{"own", 0x4C008}, {"f", 0x4C00C}}));
  EXPECT_EQ(program.describe(program.bundles.back().first().location), "b.S:1");
}

TEST(Linking, RefusesMissingAndDoubledGlobals) {
  EXPECT_EQ(outcomeOf({{"a.S", "f: nop"}, {"b.S", "bri f"}}), "b.S:1: undefined symbol 'f'");
  EXPECT_EQ(outcomeOf({{"a.S", ".globl f; f:"}, {"b.S", ".globl f\nf:"}}),
            "b.S:2: the global 'f' is already defined, at a.S:1");
  const Source half{"big.S", ".rept 13313; { nop; fnop }; .endr"};
  EXPECT_EQ(outcomeOf({half, half}), "big.S:1: the code is larger than the limit of 208 KiB");
}

TEST(Linking, OneTextMakesSeveralVariants) {
  const std::string text =
      ".macro m; trap A; .endm; .ifdef B; trap B; .endif; entry: m; .supervisor";
  const Program program = assemble(
      std::vector<Source>{{"k.S", text, {{"B", 2}}}, {"k.S", text + "; sync 2", {{"A", 3}}}},
      {.symbols = {{"A", 1}}});
  EXPECT_EQ(codeOf(program), "trap 2 / trap 1 / trap 3 / sync 2");
  EXPECT_THAT(program.labels,
              ElementsAre(SymbolTable{{"entry", 0x4C004}}, SymbolTable{{"entry", 0x4C008}}));
  EXPECT_THAT(program.files, ElementsAre("k.S"));
}

TEST(Listing, LoopsCostTheirSlowerHalves) {
  const Program program = assembled(R"(
      .align 8
      1: nop
      rpt $m0, 1
      { nop; f32div $a0, $a0, $a1 }
      { nop; fnop }
      f32ln $a0, $a0
      brnzdec $m1, 1b)");
  EXPECT_THAT(findLoops(program, kCosts),
              ElementsAre(CodeLoop{0x4C008, 0x4C018, 3 + 1},
                          CodeLoop{0x4C000, 0x4C020, 1 + 1 + 3 + 1 + 6 + 1}));
  EXPECT_EQ(findLoops(program, {{2, 2, 2, 2, 2, 2, 2, 2, 2}}).at(1).slots, 12);
}

TEST(Listing, ABranchToAMisalignedBundleCostsMore) {
  const auto slotsOf = [](const std::string& text) {
    return findLoops(assembled(text), kCosts).at(0).slots;
  };
  EXPECT_EQ(slotsOf("1: { brnz $m0, 1b; fnop }"), 1);
  EXPECT_EQ(slotsOf("nop; 1: { brnz $m0, 1b; fnop }"), 2);
  EXPECT_EQ(slotsOf("nop; 1: brnz $m0, 1b"), 1);
}

TEST(Listing, CallsAndForwardBranchesAreNotLoops) {
  EXPECT_THAT(findLoops(assembled("1: setzi $m0, 1b; call $lr, 1b; brz $m0, 2f; 2: bri 0"), kCosts),
              testing::IsEmpty());
}

TEST(Listing, ShowsLabelsBundlesLinesLoopsAndData) {
  const Program program = assembled(R"(.align 8
      start: setzi $m0, table
      rpt 3, 0
      { nop; f32exp $a0, $a0 }
      done: exitz $mzero
      .data; flag: .byte 1; table: .int 1, 2; last:)");
  EXPECT_EQ(listing(program, kCosts),
            "start:\n"
            "0x4C000  setzi $m0, 0x50001        // t.S:2\n"
            "0x4C004  rpt 3, 0                  // t.S:3\n"
            "0x4C008  { nop; f32exp $a0, $a0 }  // t.S:4\n"
            "         // loop from 0x4C008: 3 slots\n"
            "done:\n"
            "0x4C010  exitz $mzero              // t.S:5\n"
            "flag:\n"
            "0x50000  // data: 1 byte\n"
            "table:\n"
            "0x50001  // data: 8 bytes\n"
            "last:\n");
}

}  // namespace
}  // namespace tilesim::test
