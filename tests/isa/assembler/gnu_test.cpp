// Literals and directives, compared with the system's GNU assembler.

#include <cstdlib>
#include <random>

#include "isa/assembler/assembling.hpp"
#include "support/scratch_directory.hpp"

namespace tilesim::test {
namespace {

class GnuAssembler : public testing::Test {
 protected:
  void SetUp() override {
    if (!succeeds("as --version | grep -q GNU && objcopy --version >version"))
      GTEST_SKIP() << "GNU binutils are not installed";
  }

  /// A '|' between spaces stands for a new line.
  void expectSameData(std::initializer_list<std::string> sources) const {
    for (std::string source : sources) {
      for (std::size_t at = 0; (at = source.find(" | ", at)) != std::string::npos;)
        source.replace(at, 3, "\n");
      SCOPED_TRACE(source.substr(0, 400));
      directory.write("t.s", ".data\n" + source + '\n');
      ASSERT_TRUE(
          succeeds("as --fatal-warnings t.s -o t.o && objcopy -O binary -j .data t.o t.bin"));
      std::string expected;
      for (const unsigned char byte : directory.read("t.bin"))
        expected += fmt::format("{:02x}", byte);
      EXPECT_NE(expected, "");
      const auto find = [&](std::string_view name, std::string_view) {
        return Source{std::string(name), directory.read(name)};
      };
      EXPECT_NO_THROW(EXPECT_EQ(dataOf(source, {.include = find}), expected));
    }
  }

  ScratchDirectory directory;

 private:
  bool succeeds(const std::string& command) const {
    // NOLINTNEXTLINE(bugprone-command-processor): the commands are the test's own.
    return std::system(fmt::format("cd '{}' && {}", directory.path().string(), command).c_str()) ==
           0;
  }
};

TEST_F(GnuAssembler, Literals) {
  expectSameData({
      ".byte 0B11, 0X1f, 017, 0, 1u, 1L",
      R"(.byte 'a, 'b', '\n, '\n', '\'', '", '#, ';, ',, ' , '\\, '{', '/'/2, '\q', '\0')",
      R"(.macro m a | .byte \a | .endm | m 'x' | m ',' | m ' ')",
      R"(.ascii "\b\t\n\v\f\r\"\\\'\q\a", "\0\18\101\777\1234", "\x4142\X41\xg\x123456789abcdef01")",
      R"(.ascii "ab" "cd", "e""f" | .asciz "ab" "cd", "" | .string "#;{//")",
      R"(.string8 "a" | .string16 "ab" "c" | .string32 "a" | .string64 "\xff")",
      ".float 0f1.5, 0d-1.5e1, 0e2.5, 0F.5, 1., .5, -.5, +1, 1e2, 1e-40, 0f:3f8, -0",
      ".float inf, -inf, Infinity, nan, -NaN, qnan, snan | .single 2",
      ".double 0.1, 0d-2.5E-3, nan, snan, 1e-320, 0d:4000000000000001",
      ".octa 0x0102030405060708090a0b0c0d0e0f10, -1, 2 + 3, 0xffffffffffffffff",
      ".octa -0x10000000000000000, 340282366920938463463374607431768211455",
      ".byte 1 ! 2, 7 !! 2, [1 + 2] * 3",
      R"("a b": .byte 1, . - "a b" | a$b: .byte 1, . - a$b)",
  });
}

TEST_F(GnuAssembler, RandomExpressionsAndReals) {
  std::mt19937 random(1);
  const auto oneOf = [&](std::initializer_list<const char*> choices) -> std::string {
    return choices.begin()[random() % choices.size()];
  };
  std::string source;
  for (int line = 0; line < 1000; ++line) {
    source += ".quad 1";
    for (int term = 0; term < 4; ++term) {
      source += oneOf({"+", "-", "*", "&", "|", "^", "<", ">", "==", "!=", "<=", ">=", "&&", "||"});
      source += oneOf({"", "-", "~", "(2+3)*"});
      source += oneOf({"0", "7", "0x80", "'a'", "0777", "0xFFFFFFFF1", "0b101"});
      source += oneOf({"", "", "<<5", ">>3", "/3", "%5"});
    }
    const std::string real = fmt::format("{}.{}{}e{}", random() % 100, random(), random(),
                                         static_cast<int>(random() % 70) - 36);
    source += fmt::format("\n.float {0}\n.double {0}\n", real);
  }
  expectSameData({source});
}

TEST_F(GnuAssembler, Data) {
  directory.write("bytes", std::string("\xEF\xBB\xBF\0\r\n\1", 7));
  expectSameData({
      ".2byte 1 | .4byte -2 | .8byte 3 | .hword 4 | .short 5 | .int 6 | .long 7 | .quad 8 | .byte",
      ".fill 2, 3, 0x01020304 | .fill 1, 8, -2 | .fill 2 | .fill 1, 2 | .fill 2, 0, 1 | .fill 0",
      ".space 2, later | .skip 1 | .zero 2 | later = 3",
      ".uleb128 0, 127, 128, 624485, -1 | .sleb128 0, -1, 63, 64, -64, -65, -123456",
      ".dc.b 1 | .dc.w 2 | .dc.l 3 | .dc 4 | .dc.s 1.5 | .dc.d 1.5",
      ".dcb.b 2, 1 | .dcb.w 2, 3 | .dcb.l 1, 3 | .dcb 1, 5 | .dcb.b 1",
      ".dcb.s 2, 1.5 | .dcb.d 1, 2",
      ".ds.b 2 | .ds.w 1, 7 | .ds.l 1 | .ds 1, 1 | .ds.s 1 | .ds.d 1",
      R"(.incbin "bytes" | .incbin "bytes", 3 | .incbin "bytes", 1, 2)",
      ".equiv a, 1 | c = 1 | .eqv b, c + a | d == 2 * b | .byte b, d | c = 5 | .byte b, d",
  });
}

TEST_F(GnuAssembler, Sections) {
  expectSameData({
      ".byte 1 | .p2align 3,,7 | .byte 2 | .p2align 3,5,6 | .byte 3 | .balign 4,9,0 | .byte 4",
      ".byte 1, 2 | .balignw 8, 0x1234 | .long 1 | .p2alignl 4, 0x01020304 | .byte 1 | .p2align 1,",
      ".byte 1 | .org 4, 7 | .byte 2 | . = . + 2 | .byte 3 | .org . + 1 | .set ., 12",
      (".byte 1 | .data 2 | .byte 2 | .subsection 1 | .byte 3 | "
       ".data | .byte 4 | .previous | .byte 5"),
      ".byte 1 | .data 1 | .balign 4 | .byte 2 | .data 0 | .byte 3",
      (".byte 1 | .pushsection .data, 3 | .byte 2 | .pushsection .text | .popsection | .byte 3 | "
       ".popsection | .byte 4 | .text | .previous | .byte 5"),
      (".struct 4 | a: .space 4 | b: .struct b + 2 | c: .offset 16 | d: .skip 1 | .balign 8 | e: | "
       ".data | .byte a, b, c, d, e"),
      R"(.section .debug_x, "", %progbits | a: .uleb128 b - a | .int nowhere | b: .data | .byte 1)",
  });
}

TEST_F(GnuAssembler, ConditionsAndRepetition) {
  expectSameData({
      R"(.ifeqs "a,", "\x61," | .byte 1 | .endif | .ifnes "a", "b" | .byte 2 | .endif)",
      R"(.ifeqs "a", "A" | .byte 1 | .elsec | .byte 2 | .endc | .ifnotdef q | .byte 3 | .endif)",
      (R"(.if 0 | .ifeqs "a", "a" | .else | .byte 1 | .endif | .ifnes "a", "" | .endif | )"
       ".ifnotdef q | .endif | we're not read | .else | .byte 2 | .endif"),
      R"(.irpc c, 123 | .irpc d, 4 5 | .byte \c\d | .endr | .endr | .irpc c | .byte 1\c | .endr)",
      R"(.irpc c, "1 2," | .ascii "\c" | .endr)",
      R"(.rep 2 | .irep a, 1, 2 | .irepc b, 34 | .byte \a\b | .endr | .endr | .endr)",
      ".byte 1 | .rept 2 | .byte 2 | .endr | .end | not read",
  });
  expectErrors({{".err", "1: '.error' was reached"}, {".fail 7", "1: '.fail 7' was reached"}});
}

}  // namespace
}  // namespace tilesim::test
