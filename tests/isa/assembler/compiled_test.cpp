// What a compiler writes, and the linking that it relies on.

#include "isa/assembler/assembling.hpp"
#include "tilesim/isa/listing.hpp"

namespace tilesim::test {
namespace {

TEST(CompilerOutput, AssemblesToItsCodeAndDataAlone) {
  const Program program = assembled(R"(
	.text
	.allow_optimizations
	.file	"sum.cpp"
	.file	1 "/src" "sum.cpp" md5 0x00112233445566778899aabbccddeeff
	.section	.text._ZN3$_03sumEv,"axG",@progbits,_ZN3$_03sumEv,comdat
	.hidden	_ZN3$_03sumEv
	.weak	_ZN3$_03sumEv                   # -- Begin function
	.p2align	2
	.type	_ZN3$_03sumEv,@function
_ZN3$_03sumEv:                          # @_ZN3$_03sumEv
.Lfunc_begin0:
	.loc	1 3 0 prologue_end
	.cfi_sections .debug_frame
	.cfi_startproc
# %bb.0:
	.cfi_offset $m10, -4
	setzi $m1, .L.str+1
	{
		rpt $m0, 0
		fnop
	}
	{
		nop
		fnop
	}
	bri _ZN3$_03sumEv
.Lfunc_end0:
	.size	_ZN3$_03sumEv, .Lfunc_end0-_ZN3$_03sumEv
	.cfi_endproc
	.section	.stack_sizes,"Go",@progbits,_ZN3$_03sumEv,comdat,.text._ZN3$_03sumEv
	.long	.Lfunc_begin0
	.ascii	"\240\001"
	.section	.rodata.str1.1,"aMS",@progbits,1
.L.str:
	.asciz	"hi"
	.section	.debug_info,"",@progbits
	.long	.debug_abbrev
	.zero	2000000
	.ident	"clang version 15 ssh://host/llvm.git"
	.section	".note.GNU-stack","",@progbits
	.addrsig
	.addrsig_sym _ZN3$_03sumEv)");
  EXPECT_EQ(codeOf(program), "setzi $m1, 0x50001 / rpt $m0, 0 / { nop; fnop } / bri 0x4c000");
  EXPECT_EQ(dataOf(program), "686900");
  EXPECT_EQ(program.end, 0x50003);
}

TEST(CompilerOutput, OptimisingAlignsASectionForItsLoop) {
  const Program program =
      assembled(".allow_optimizations; nop; .section .text.f; { rpt 1, 0; fnop }; { nop; fnop }");
  EXPECT_EQ(program.bundles.back().address, 0x4C010);
}

TEST(CompilerOutput, DataMayLieAmongCode) {
  const Program program = assembled("bri 1f\ntable: .int 1f; .byte 7; .align 16\n1: trap 0");
  EXPECT_EQ(dataOf(program), "10c0040007000000");
  EXPECT_EQ(listing(program, {}),
            "0x4C000  bri 0x4c010  // t.S:1\n"
            "table:\n"
            "0x4C004  // data: 8 bytes\n"
            "0x4C00C  nop          // t.S:2\n"
            "0x4C010  trap 0       // t.S:3\n");
  expectErrors({
      {".byte 1; nop", "1: the data before this instruction leaves it misaligned"},
      {".align 8; nop; rpt 1, 1; .quad 0; { nop; fnop }", "1: the body of this 'rpt' holds data"},
  });
}

TEST(CompilerOutput, AddressesArePackedAsTheLinkerPacksThem) {
  expectCode({{".supervisor; run $m0, $m1, state + 8; run $m0, $m1, 2; .data; state:",
               "run $m0, $m1, 0x1002 / run $m0, $m1, 2"},
              {".set $three, 3; get $m0, $three + $ WSR", "get $m0, 4"}});
  EXPECT_EQ(dataOf("a: .short (a + 8)@relative@16@s2, a@abs16@s4; .long a + 4@abs19@s2"),
            "0200004c01300100");
  expectErrors({
      {".supervisor; run $m0, $m1, . + 2", "1: the address in a 'run' must be a multiple of 4"},
      {".supervisor; run $m0, $m1, 0x8C000", "1: the address in a 'run' must be"},
      {"a: .long (a + 2)@abs19@s2", "1: the address 0x4C002 is not a multiple of 2^2"},
      {"a: .long a@abs16@s2", "1: 77824 does not fit in 16 bits"},
      {"a: .long a@plt", "1: expected @abs or @relative"},
  });
}

TEST(WeakSymbols, GiveWayToAGlobalOrElseToTheFirst) {
  const Source weak{"w.S", "bri f; .weak f; f: bri f"};
  EXPECT_EQ(outcomeOf({weak, weak}),
            "assembles to: bri 0x4c004 / bri 0x4c004 / bri 0x4c004 / bri 0x4c004");
  const Program program = assemble(std::vector<Source>{weak, {"g.S", ".globl f; f: nop"}});
  EXPECT_EQ(codeOf(program), "bri 0x4c008 / bri 0x4c008 / nop");
  EXPECT_EQ(program.globals.at("f"), 0x4C008);
  expectCode({{".weak absent; setzi $m0, absent", "setzi $m0, 0"}});
  expectErrors({{".weak k; k = 1; .if k; .endif", "1: 'k' is weak"}});
}

TEST(Libraries, GiveOnlyWhatIsLacking) {
  const AssemblyOptions options = {.library = {{"g.S", ".globl g; g: trap 2"},
                                               {"f.S", ".globl f; f: bri g"},
                                               {"h.S", ".globl h; h: trap 3"}}};
  const Program program = assembled("bri f; .weak h; bri h", options);
  EXPECT_EQ(codeOf(program), "bri 0x4c008 / bri 0 / bri 0x4c00c / trap 2");
  EXPECT_THAT(program.files, testing::ElementsAre("t.S", "f.S", "g.S"));
  EXPECT_EQ(outcomeOf("f: bri f", options), "assembles to: bri 0x4c000");
  EXPECT_EQ(outcomeOf("bri other", options), "t.S:1: undefined symbol 'other'");
}

TEST(CommonSymbols, ShareTheLargestUnlessTheyAreLocal) {
  const std::string uses = "setzi $m0, shared; setzi $m0, own; setzi $m0, mine";
  const Program program = assemble(std::vector<Source>{
      {"a.S", ".comm shared, 1; .local own; .comm own, 4, 16; .lcomm mine, 2;" + uses},
      {"b.S", uses + "; .comm shared, 12; .local own; .comm own, 1; .lcomm mine, 1"}});
  EXPECT_EQ(codeOf(program),
            "setzi $m0, 0x50018 / setzi $m0, 0x50010 / setzi $m0, 0x50014 / "
            "setzi $m0, 0x50018 / setzi $m0, 0x50024 / setzi $m0, 0x50025");
  EXPECT_EQ(program.globals, (SymbolTable{{"shared", 0x50018}}));
}

}  // namespace
}  // namespace tilesim::test
