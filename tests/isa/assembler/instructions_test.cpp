#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "isa/assembler/assembling.hpp"

namespace tilesim::test {
namespace {

using Kind = OperandShape::Kind;

constexpr const char* kUnchecked =
    ".allow_invalid_execution_mode; .allow_invalid_repeat; .allow_invalid_operands\n";

/// Every register that the shape takes, or both ends of its range.
std::vector<Operand> examplesOf(const OperandShape& shape) {
  switch (shape.kind) {
    case Kind::Unsigned: return {{0}, {(1U << shape.size) - 1}};
    case Kind::Signed: return {{-(1U << (shape.size - 1))}, {(1U << (shape.size - 1)) - 1}};
    case Kind::High12: return {{0x00100000}, {0xFFF00000}};
    case Kind::Label: return {{kMemoryBase}, {kAddressLimit - 4}};
    default: break;
  }
  std::vector<Operand> registers;
  for (unsigned n = 0; n < 16; n += shape.size) {
    registers.push_back(
        {shape.kind == Kind::MainRegister ? reg::m(n) : reg::a(n), shape.size, shape.broadcast});
  }
  return registers;
}

/// Each operand in turn goes through the examples of all its shapes.
std::vector<Instruction> examplesOf(const Opcode& opcode, const Form& form) {
  Instruction plain{&opcode, &form};
  for (std::size_t i = 0; i < form.size(); ++i) {
    const std::vector<Operand> operands = examplesOf(form[i].shapes.front());
    plain.operands.at(i) = operands[i % operands.size()];
  }
  std::vector<Instruction> examples;
  for (std::size_t i = 0; i < form.size(); ++i) {
    for (const OperandShape& shape : form[i].shapes) {
      for (const Operand& operand : examplesOf(shape))
        examples.emplace_back(plain).operands.at(i) = operand;
    }
  }
  return examples;
}

bool isSame(const Instruction& a, const Instruction& b) {
  const auto fields = [](const Operand& x) {
    return std::tuple(x.value, x.registers, x.broadcast);
  };
  return a.opcode == b.opcode && a.form == b.form &&
         std::ranges::equal(a.operands, b.operands, {}, fields, fields);
}

TEST(Instructions, EveryShapeOfEveryFormSurvivesDisassembly) {
  ASSERT_FALSE(instructionTable().empty());
  for (const Opcode& opcode : instructionTable()) {
    for (const Form& form : formsOf(opcode)) {
      for (const Instruction& example : examplesOf(opcode, form)) {
        const std::string text = disassemble(example);
        const Program program = assembled(kUnchecked + text);
        ASSERT_EQ(program.bundles.size(), 1) << text;
        EXPECT_EQ(program.bundles[0].main.has_value(), opcode.pipe == Pipe::Main) << text;
        EXPECT_TRUE(isSame(program.bundles[0].first(), example)) << text;
      }
    }
  }
}

TEST(Instructions, OperandsAreDecoded) {
  const Instruction load = assembled("ld64step $a2:3, $mzero, $m4+=, -2").bundles.at(0).first();
  EXPECT_EQ(load.operands[0].value, 18);
  EXPECT_EQ(load.operands[0].registers, 2);
  EXPECT_EQ(load.operands[1].value, 15);
  EXPECT_EQ(load.operands[2].value, 4);
  EXPECT_EQ(load.operands[3].value, 0xFFFFFFFE);
  EXPECT_FALSE(load.operands[3].isRegister());
}

TEST(Instructions, RegistersHaveSeveralNames) {
  expectCode({
      {"add $bp, $fp, $lr; br $sp", "add $m8, $m9, $m10 / br $m11"},
      {"xor $m15, $m12, $m13", "xor $mzero, $mworker_base, $mvertex_base"},
      {"st64 $ap15, $m0, 0", "st64 $azeros, $m0, $mzero, 0"},
      {"f32v4tof16 $ap1, $aq1", "f32v4tof16 $a2:3, $a4:7"},
      {"not64 $a0:1, $a14:15", "not64 $a0:1, $azeros"},
      {"f32v2mul $a0:1, $a2:BL, $a4:5", "f32v2mul $a0:1, $a2:B, $a4:5"},
      {"f16v4mul $a0:1, $a2:B, $a4:5", "f16v4mul $a0:1, $a2:BL, $a4:5"},
      {"F16V4ADD $A0:1, $AZERO:bu, $a4:5", "f16v4add $a0:1, $azero:BU, $a4:5"},
      {"st64step $a0 : 1 , $mzero,$ m1 += ,1", "st64step $a0:1, $mzero, $m1+=, 1"},
  });
  expectErrors({
      {"br $m16", "1: unknown register '$m16'"},
      {"br $mzro", "1: unknown register '$mzro'; did you mean '$mzero'?"},
      {"urand64 $a1:2", "1: ':2' cannot follow $a1: a pair starts at an even register"},
      {"urand64 $a2:5", "1: ':5' cannot follow $a2"},
      {"urand64 $aq16", "1: unknown register '$aq16'"},
      {"setzi $m0, 1 + $m1", "1: the register '$m1' cannot be part of an expression"},
  });
}

TEST(Instructions, AliasesStandForRegisters) {
  expectCode({
      {".alias in, $m3; .alias x, $a2:3; ld64step $x, $mzero, $in+=, 1",
       "ld64step $a2:3, $mzero, $m3+=, 1"},
      {".alias k, $a5; .alias $x, $a0:1; f32v2mul $x, $k:B, $x", "f32v2mul $a0:1, $a5:B, $a0:1"},
      {".alias all, $a4:7; f32v4tof16 $a0:1, $all", "f32v4tof16 $a0:1, $a4:7"},
      {".alias p, $m1; .alias q, $p; br $p; .alias p, $m2; br $p; br $q",
       "br $m1 / br $m2 / br $m1"},
      {".alias tas, $a1; uput $TAS, $tas", "uput $TAS, $a1"},
  });
  expectErrors({
      {".alias m0, $m1", "1: $m0 is a register, so it cannot be an alias"},
      {".alias n, 3", "1: an alias stands for a register, and '3' is not one"},
      {".alias n", "1: expected 'name, $register', not 'n'"},
      {".alias count, $m1\nbr $cuont", "2: unknown register '$cuont'; did you mean '$count'?"},
      {".alias x, $a0:1\nf32v2add $x, $x:B, $x", "2: ':B' cannot follow $a0:1"},
  });
  EXPECT_THAT(outcomeOf({{"a.S", ".alias out, $m1"}, {"b.S", "br $out"}}),
              testing::StartsWith("b.S:1: unknown register '$out'"));
}

TEST(Instructions, CsrNamesAreNumbersOfTheirContext) {
  expectCode({
      {"get $m0, $COUNT_L", "get $m0, 96"},
      {"setzi $m0, $PRNG_0_0 + 2", "setzi $m0, 5"},
      {".supervisor; put $FP_ICTL, $m1; get $m0, $PC", "put 32, $m1 / get $m0, 0"},
      {".allow_invalid_execution_mode; get $m0, $TILE_ID", "get $m0, 3"},
  });
  expectErrors({
      {"get $m0, $TILE_ID", "1: $TILE_ID exists only in .supervisor code"},
      {".supervisor; get $m0, $WSR", "1: $WSR exists only in .worker code"},
  });
}

TEST(Instructions, PseudoInstructionsBecomeRealOnes) {
  expectCode({
      {"setzi $m14, 0; setzi $a13, 0; nop; fnop", "nop / fnop / nop / fnop"},
      {"mov $m1, $m2; mov $a1, $a2", "or $m1, $m2, 0 / or $a1, $a2, 0"},
      {"mov $a0:1, $a2:3; mov $m1, $a2", "or64 $a0:1, $a2:3, $azeros / atom $m1, $a2"},
      {"zero $m1; zero $a1", "or $m1, $mzero, $mzero / or $a1, $azero, $azero"},
      {"zero $a2:3", "or64 $a2:3, $azeros, $azeros"},
      {"sub $m0, $m1, 2 + 3; sub $m0, 5, $m1", "add $m0, $m1, -5 / sub $m0, 5, $m1"},
      {"sub $m0, $m1, 32768", "add $m0, $m1, -32768"},
      {"swap16 $m0, $m1; swap16 $a0, $a1", "roll16 $m0, $m1, $m1 / roll16 $a0, $a1, $a1"},
      {"get $a0, $FP_STS; put $FP_CLR, $a1", "uget $a0, $FP_STS / uput $FP_CLR, $a1"},
      {"adds $m0, $m1, -1; addz $m0, $m1, 65535", "add $m0, $m1, -1 / add $m0, $m1, 0xffff"},
      {"subs $m0, -1, $m1; subz $m0, 65535, $m1", "sub $m0, -1, $m1 / sub $m0, 0xffff, $m1"},
      {"mins $m0, $m1, -1; minz $m0, $m1, 65535", "min $m0, $m1, -1 / min $m0, $m1, 0xffff"},
      {"maxs $m0, $m1, -1; maxz $m0, $m1, 65535", "max $m0, $m1, -1 / max $m0, $m1, 0xffff"},
      {"cmpeqs $m0, $m1, -1; cmpeqz $m0, $m1, 65535",
       "cmpeq $m0, $m1, -1 / cmpeq $m0, $m1, 0xffff"},
  });
  expectErrors({
      {"adds $m0, $m1, 32768", "1: operand 3 of 'add' (which this 'adds' becomes) cannot be 32768"},
      {"addz $m0, $m1, -1", "1: operand 3 of 'add' (which this 'addz' becomes) cannot be -1"},
      {"sub $m0, $m1, -32768", "1: operand 3 of 'add' (which this 'sub' becomes) cannot be 32768"},
  });
}

TEST(Instructions, LdconstTakesASecondWordOnlyForTheUpperBits) {
  expectCode({
      {"ldconst $m0, 0xFFFFF", "setzi $m0, 0xfffff"},
      {"ldconst $a0, 0x3F800000", "setzi $a0, 0 / or $a0, $a0, 0x3f800000"},
      {"ldconst $m0, 1 - 3", "setzi $m0, 0xffffe / or $m0, $m0, 0xfff00000"},
      {"ldconst $m0, later; later:", "setzi $m0, 0x4c004"},
  });
  expectErrors({
      {"ldconst $m0, 1 << 32", "1: 4294967296 does not fit in 32 bits"},
      {"{ ldconst $m0, 1; fnop }", "1: 'ldconst' cannot be inside a bundle"},
      {"ldconst $m0, k; k = 1 << 20",
       "1: operand 2 of 'setzi' (which this 'ldconst' becomes) cannot be 1048576"},
  });
}

TEST(Instructions, IndexedAccessesMayLeaveOutTheDelta) {
  expectCode({
      {"ld32 $m0, $m1, 2; ld64 $a0:1, $m1, $m2",
       "ld32 $m0, $m1, $mzero, 2 / ld64 $a0:1, $m1, $mzero, $m2"},
      {"ld32 $a0, $m1, $azero, 2", "ld32 $a0, $m1, $mzero, 2"},
      {"st32 $m0, $m1, 2; stm32 $m0, $m1, $m2", "st32 $m0, $m1, $mzero, 2 / stm32 $m0, $m1, $m2"},
  });
  expectErrors({
      {"ld32 $m0, $m1, 4096", "1: operand 3 of 'ld32' cannot be 4096"},
      {"tapack $m0:1, $m2, $m3", "1: 'tapack' does not take 3 operands"},
      {"ld32step $m0, $m1+=, 1", "1: 'ld32step' does not take 3 operands"},
  });
}

TEST(Instructions, WrongOperandsAreNamed) {
  expectCode({{"add $m0, $m0, 0xFFFFFFFF", "add $m0, $m0, -1"}});
  expectErrors({
      {"add $m0, $m1, 65536", "1: operand 3 of 'add' cannot be 65536"},
      {"add $m0, $m1, -32769", "1: operand 3 of 'add' cannot be -32769"},
      {"add $m0, $m1, 1 << 32", "1: operand 3 of 'add' cannot be 4294967296"},
      {"or $a0, $a0, 0x3F800001", "1: operand 3 of 'or' cannot be 1065353217"},
      {"and $a0, $m1, 1", "1: operand 2 of 'and' cannot be $m1"},
      {"bri 1 << 21", "1: operand 1 of 'bri' cannot be 2097152"},
      {"f32v2add $a0:1, $a0:1, $a2:B", "1: operand 3 of 'f32v2add' cannot be $a2:B"},
      {"ld32step $m0, $mzero, $m1, 1", "1: operand 3 of 'ld32step' cannot be $m1;"},
      {"ld32step $m0, $mzero, $m1++, 1", "1: operand 3 of 'ld32step' cannot be $m1++"},
      {"br $m1@", "1: operand 1 of 'br' cannot be $m1@"},
      {"add $m0 $m1, 1", "1: expected a comma before '$m1'"},
      {"add $m0, , 1", "1: an operand is missing"},
      {"br 1, 2, 3, 4, 5, 6", "1: no instruction takes 6 operands"},
  });
}

TEST(Instructions, ErrorsShowTheAcceptedForms) {
  EXPECT_EQ(outcomeOf("st32 $m0, $m1, $m2, $m3"),
            "t.S:1: operand 4 of 'st32' cannot be $m3; its forms are:\n"
            "    st32 $aN, $mN, [$mN,] $mN | 0..4095\n"
            "    st32 $mN, $mN, [$mN,] 0..4095");
  EXPECT_EQ(outcomeOf("sub $m0"),
            "t.S:1: 'sub' does not take 1 operand; its forms are:\n"
            "    sub $mN, $mN | 0..65535 | -32768..32767, $mN\n"
            "    sub $mN, $mN, number");
  EXPECT_EQ(outcomeOf("mov $a0, $m0"),
            "t.S:1: 'mov' does not take these operands; its forms are:\n"
            "    mov $mN, $mN\n    mov $aN, $aN\n    mov $aN:N+1, $aN:N+1\n    mov $mN, $aN");
}

TEST(Instructions, RealOnesThatAreMissingAreNotSyntaxErrors) {
  expectErrors({
      {"SANS 0, 1", "1: 'sans' is an exchange instruction, which is not modelled"},
      {"urnad64 $a0:1", "1: unknown instruction 'urnad64'; did you mean 'urand64'?"},
  });
  EXPECT_EQ(outcomeOf("frobnicate"), "t.S:1: unknown instruction 'frobnicate'");
}

TEST(Bundles, HoldAMainInstructionAndThenAnAuxOne) {
  expectCode({
      {"{ld64 $azeros, $m0, 0;fnop}{\nnop\nurand32 $a0\n}",
       "{ ld64 $azeros, $m0, $mzero, 0; fnop } / { nop; urand32 $a0 }"},
      {"nop; { first: bri first; setzi $a0, . - first }", "nop / { bri 0x4c004; setzi $a0, 0 }"},
      {"{ nop\n.if 0\nurand32 $a0\n.else\nfnop\n.endif\n}", "{ nop; fnop }"},
      {".allow_optimizations; { fnop; nop }", "{ nop; fnop }"},
  });
  expectErrors({
      {"{ nop }", "1: a bundle holds two instructions, not 1"},
      {"{ nop\nfnop\nnop }", "3: a bundle holds two instructions, and this is a third"},
      {"{ nop; nop }",
       "1: a bundle holds a main instruction and an aux one, but 'nop' and 'nop' are both main"},
      {"{ fnop; nop }", "1: the main instruction, 'nop', must come first"},
      {"nop\n{ nop\nfnop", "2: this bundle has no '}'"},
      {"nop }", "1: '}' has no '{' before it"},
      {"{ { nop", "1: a second '{' cannot be inside a bundle"},
      {"{ nop; x: fnop }", "1: a label cannot be inside a bundle"},
      {"{ nop; .align 8; fnop }", "1: alignment cannot be inside a bundle"},
      {"{ nop; .data; fnop }", "1: a change of section cannot be inside a bundle"},
  });
}

void expectCheck(const std::string& name, const std::string& text, const std::string& message) {
  expectErrors(
      {{text, message},
       {fmt::format(".allow_invalid_{0}; .error_on_invalid_{0}; {1}", name, text), message}});
  EXPECT_THAT(outcomeOf(fmt::format(".allow_invalid_{}; {}", name, text)),
              testing::StartsWith("assembles to: "));
}

TEST(Checks, OfBundlesCanBeSwitchedOff) {
  expectCheck("bundles", "{ exitz $mzero; fnop }", "1: 'exitz' cannot be in a bundle");
  expectCheck("bundles", "{ ld32 $a1, $m0, 0; urand64 $a0:1 }",
              "1: both halves of this bundle write $a1");
  expectCheck("operands", "{ ld32 $azero, $m0, 0; urand32 $azero }",
              "1: both halves of this bundle write $azero");
  expectCheck("bundles", "{ ld64a32 $a0:3, $m0++, $m1, $m2; urand32 $a1 }",
              "1: both halves of this bundle write $a1");
  expectCode({{"{ ld64a32 $a0:3, $m0++, $m1, $m2; urand32 $a0 }",
               "{ ld64a32 $a0:3, $m0++, $m1, $m2; urand32 $a0 }"}});
  expectCode({{".warn_on_invalid_bundles; { exitz $m0; fnop }", "{ exitz $m0; fnop }"}});
}

TEST(Checks, OfOperandsCanBeSwitchedOff) {
  expectCheck("operands", "ld32step $m1, $mzero, $m1+=, 1", "1: 'ld32step' would write $m1 twice");
  expectCheck("operands", "ld2x64pace $a2:3, $a2:3, $m0:1+=, $m2, 0",
              "1: 'ld2x64pace' would write $a2 twice");
  expectCheck("operands", "bri . + 2", "1: the target 0x4C002 is not a multiple of 4");
}

TEST(Checks, OfContextCanBeSwitchedOff) {
  expectCheck("execution_mode", "sync 2", "1: 'sync 2' cannot run in .worker code");
  expectCheck("execution_mode", ".supervisor; exitz $m0",
              "1: 'exitz $m0' cannot run in .supervisor code");
  expectCheck("execution_mode", ".supervisor; { nop; fnop }",
              "1: 'fnop' cannot run in .supervisor");
  expectCode({{".supervisor; sync 2; .worker; exitz $m0", "sync 2 / exitz $m0"}});
}

TEST(Checks, OfRepeatBodiesCanBeSwitchedOff) {
  expectCheck("repeat", "nop; rpt 2, 0; { nop; fnop }",
              "1: the body of an 'rpt' must be 8-byte aligned, so its section needs");
  expectCheck("repeat", ".align 8; rpt 2, 0; { nop; fnop }",
              "1: the body of this 'rpt' is not 8-byte aligned");
  expectCheck("repeat", ".align 8; nop; rpt 2, 1; { nop; fnop }",
              "1: the body of this 'rpt' runs past the end");
  expectCheck("repeat", ".align 8; nop; rpt 2, 1\n{ nop; fnop }\nnop; nop",
              "3: the body of the 'rpt' at t.S:1 can hold only bundles");
  expectCheck("repeat", ".align 8; nop; rpt 2, 0\n{ br $m0; fnop }",
              "2: 'br' cannot be in the body of the 'rpt' at t.S:1");
  expectCheck("repeat", ".align 8; nop; rpt 2, 0\n{ nop; uget $a0, $TAS }",
              "2: 'uget' cannot be in the body");
}

TEST(Checks, PassGoodRepeatBodies) {
  expectCode({
      {".align 8; { rpt $m0, (2f - 1f) / 8 - 1; fnop }; 1: { nop; fnop }; { nop; fnop }; 2: br $m1",
       "{ rpt $m0, 1; fnop } / { nop; fnop } / { nop; fnop } / br $m1"},
      {".allow_optimizations; .align 8; nop; { rpt 2, 0; fnop }; { nop; fnop }",
       "nop / rpt 2, 0 / { nop; fnop }"},
      {".allow_optimizations; .align 8; { rpt 2, 0; fnop }; { nop; fnop }",
       "{ rpt 2, 0; fnop } / { nop; fnop }"},
  });
}

}  // namespace
}  // namespace tilesim::test
