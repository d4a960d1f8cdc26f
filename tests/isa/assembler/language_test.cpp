#include <cstdint>
#include <limits>
#include <random>

#include <fmt/core.h>

#include "isa/assembler/assembling.hpp"

namespace tilesim::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

void expectValues(std::initializer_list<std::pair<std::string, std::int64_t>> cases) {
  for (const auto& [expression, value] : cases) {
    EXPECT_EQ(assembled(".globl x; x = " + expression).globals.at("x"), value) << expression;
  }
}

std::string repeated(const std::string& text, unsigned times) {
  std::string result;
  for (unsigned i = 0; i < times; ++i) result += text;
  return result;
}

std::vector<std::string> locationsOf(const Program& program) {
  std::vector<std::string> locations;
  locations.reserve(program.bundles.size());
  for (const Bundle& bundle : program.bundles)
    locations.push_back(program.describe(bundle.first().location));
  return locations;
}

TEST(Text, CommentsAndSeparatorsAreDropped) {
  expectCode({
      {"", ""},
      {"br $m0 // br $m1; br $m2\nbr $m3 # it's \"odd; br $m4", "br $m0 / br $m3"},
      {"add $m0, /* a; \n b // */ $m1, 1 /**/;;; nop", "add $m0, $m1, 1 / nop"},
      {"# 2 words\n#include \"x.h\"\n# 3 \"quoted\" words\n// /*\nnop", "nop"},
      {"add $m0, \\\n$m1, 8 / 2", "add $m0, $m1, 4"},
  });
  expectErrors({
      {"nop\n/* open\nnop", "2: this comment has no closing '*/'"},
      {".error \"a; b # c // d {\"", "1: a; b # c // d {"},
      {".error \"open\nnop", "1: the string '\"open' has no closing quote"},
      {"\x1B[2J", "1: expected an instruction, a directive or a label, not '\\x1B[2J'"},
      {".aling 8", "1: unknown directive '.aling'; did you mean '.align'?"},
  });
}

TEST(Text, AssemblesTheSameHoweverItWasSaved) {
  for (const char* text : {
           "nop\n.rept 1\nadd $m0, \\\n$m1, 1\n.endr\nbr $m2\n",
           "nop\r\n.rept 1\r\nadd $m0, \\\r\n$m1, 1\r\n.endr\r\nbr $m2\r\n",
           "nop\r.rept 1\radd $m0, \\\r$m1, 1\r.endr\rbr $m2",
           "\xEF\xBB\xBFnop // \xC3\xA9\xE0\n.rept 1\n\tadd\t$m0,\\\n$m1,1\t\n.endr\nbr $m2",
           "NOP\n.REPT 1\nAdd $M0, \\\n$m1, 0X1\n.EndR\nBR $m2\n",
       }) {
    const Program program = assembled(text);
    EXPECT_EQ(codeOf(program), "nop / add $m0, $m1, 1 / br $m2") << text;
    EXPECT_THAT(locationsOf(program), testing::ElementsAre("t.S:1", "t.S:3", "t.S:6")) << text;
  }
  expectErrors(
      {{std::string("\xFF\xFEn\0o\0p\0", 8), "1: the file is in UTF-16; save it as UTF-8"}});
}

TEST(Text, LineMarkersSayWhereLinesCameFrom) {
  const Program program = assembled(
      "# 0 \"<built-in>\"\n# 7 \"a\\\\b.h\" 1 3\nnop\n/*\n*/ nop\n#line 40 \"main.S\"\n\nnop");
  EXPECT_THAT(locationsOf(program), testing::ElementsAre("a\\b.h:7", "a\\b.h:9", "main.S:41"));
  EXPECT_THAT(program.files, testing::ElementsAre("t.S", "a\\b.h", "main.S"));
  EXPECT_THAT(outcomeOf("# 12 \"user.S\"\nnop\nbr 1"), StartsWith("user.S:13: "));
}

TEST(Expressions, Literals) {
  expectValues({
      {"42", 42},
      {"0x2aUL", 42},
      {"0b101010", 42},
      {"052", 42},
      {"0", 0},
      {"0xFFFFFFFFFFFFFFFF", -1},
      {"0x1e+2", 32},
      {"1.0h", 0x3C00},
      {"-1.0h", 0xBC00},
      {"-0.0h", 0x8000},
      {"0.1h", 0x2E66},
      {"65504.0h", 0x7BFF},
      {"6e-8h", 1},
      {"infh", 0x7C00},
      {"-infh", 0xFC00},
      {"1.0h << 16 | 2.0h", 0x3C004000},
  });
  expectErrors({
      {"x = 1.5", "1: '1.5' is not an integer; write a half as 1.5h"},
      {"x = 65520.0h", "1: '65520.0' is too large for a half"},
      {"x = 1e999h", "1: '1e999' is out of range"},
      {"x = 09", "1: '09' is not an octal number"},
      {"x = 0x", "1: '0x' is not a number"},
      {"x = 18446744073709551616", "1: '18446744073709551616' does not fit in 64 bits"},
  });
}

TEST(Expressions, HaveTheGnuAssemblersPrecedence) {
  expectValues({
      {"1 + 2 * 3", 7},
      {"(1 + 2) * 3", 9},
      {"10 - 3 - 2", 5},
      {"1 + 1 << 3", 9},
      {"2 << 1 * 3", 12},
      {"3 + 1 & 2", 3},
      {"1 | 2 & 2", 2},
      {"6 ^ 1 << 1", 4},
      {"1 + 1 == 2", -1},
      {"1 || 0 && 0", 1},
      {"1 < 2 && 2 <= 2", 1},
      {"2 > 2 || 1 >= 2", 0},
      {"1 != 2", -1},
      {"1 <> 1", 0},
      {"-1 < 0", -1},
      {"-7 / 2", -3},
      {"-7 % 2", -1},
      {"~5", -6},
      {"!5", 0},
      {"!0", 1},
      {"- -+3", 3},
      {"-1 >> 60", 15},
  });
  expectErrors({
      {"x = (1", "1: a ')' is missing"},
      {"x = 1 +", "1: a value is missing"},
      {"x = 1 2", "1: expected an operator or a comma before '2'"},
      {"x = * 2", "1: expected a value, not '* 2'"},
  });
}

TEST(Expressions, WrapInsteadOfOverflowing) {
  constexpr std::int64_t kLowest = std::numeric_limits<std::int64_t>::min();
  expectValues({
      {"0x7FFFFFFFFFFFFFFF + 1", kLowest},
      {"(1 << 63) / -1", kLowest},
      {"(1 << 63) % -1", 0},
      {"-(1 << 63)", kLowest},
      {"(1 << 62) * 4", 0},
      {"1 << 64", 0},
      {"1 << -1", 0},
      {"-1 >> 64", 0},
  });
  expectErrors(
      {{"x = 1 / 0", "1: division by zero"}, {"nop\nbri 1 % z\nz = 0", "2: division by zero"}});
}

TEST(Symbols, AUseTakesTheLatestDefinitionOrElseTheNext) {
  expectCode({
      {"trap i; .set i, 1; trap i; .equ i, i + 1; trap i; i = 9", "trap 1 / trap 1 / trap 2"},
      {"a = b * 2; b = end - start; start: trap a; end:", "trap 8"},
      {"x.y: .Lz : bri x.y; bri .Lz + 4; bri .", "bri 0x4c000 / bri 0x4c004 / bri 0x4c008"},
      {"1: bri 1f; 1: bri 1b; bri 1f; 0: 1: bri 0b",
       "bri 0x4c004 / bri 0x4c004 / bri 0x4c00c / bri 0x4c00c"},
      {"here: setzi $m0, here >> 12", "setzi $m0, 76"},
  });
  expectErrors({
      {"loop:\nbri lopo", "2: undefined symbol 'lopo'; did you mean 'loop'?"},
      {"bri 1b; 1:", "1: there is no label '1:' before this line"},
      {"1: bri 1f", "1: there is no label '1:' after this line"},
      {"a:\na:", "2: 'a' is already defined, at t.S:1"},
      {"a:\na = 1", "2: 'a' is already defined, at t.S:1"},
      {"a = 1\na:", "2: 'a' is already defined, at t.S:1"},
      {"1a:", "1: '1a' is not a valid name"},
      {"a = 1\n.equiv a, 2", "2: 'a' is already defined, at t.S:1"},
      {"a == a + 1; trap a", "1: the expression is deeper than the limit"},
      {"a = b; b = a; trap a", "1: a symbol is defined in terms of itself"},
  });
}

TEST(Conditionals, ChooseOneBranch) {
  const auto holds = [](const std::string& test) {
    return !assembled("known = 0; a: nop; b: .data; " + test + "; .byte 1; .endif; later:")
                .data.empty();
  };
  for (const char* test :
       {".if 2", ".ifne -1", ".ifeq 0", ".iflt -1", ".ifle 0", ".ifgt 1", ".ifge 0",
        ".if b - a == 4", ".ifdef known", ".ifndef later", ".ifb", ".ifnb x", ".ifc a b ,  a b",
        ".ifc ,", R"(.ifc "a,b", "a,b")", ".ifnc a, A"}) {
    EXPECT_TRUE(holds(test)) << test;
  }
  for (const char* test :
       {".if 0", ".ifne 0", ".ifeq 1", ".iflt 0", ".ifle 1", ".ifgt 0", ".ifge -1", ".ifdef later",
        ".ifndef a", ".ifb x", ".ifnb", ".ifc a, ab", R"(.ifc a, "a")", ".ifnc a,a"}) {
    EXPECT_FALSE(holds(test)) << test;
  }
  expectCode({
      {".if 0; trap 0; .elseif 1; trap 1; .elseif 1 / 0; trap 2; .else; trap 3; .endif", "trap 1"},
      {".if 0; .if what; .else; .error; .endif; ?!; .else; trap 1; .endif", "trap 1"},
      {"a: nop; .if (. - a) % 8; fnop; .endif; .if (. - a) % 8; nop; .endif", "nop / fnop"},
  });
  expectErrors({
      {"nop\n.if 1\nnop", "2: this conditional has no '.endif'"},
      {".endif", "1: '.endif' has no '.if' before it"},
      {".if 1; .else; .else; .endif", "1: '.else' cannot follow '.else'"},
      {".if 0; .else if 1; .endif", "1: unexpected 'if 1'"},
      {".if later; .endif; later = 1", "1: the symbol 'later' must be defined before this line"},
      {"a: .if a % 8; .endif",
       "1: this needs a number, and addresses are known only after linking"},
      {".ifc a; .endif", "1: expected two texts with a comma between them"},
  });
}

TEST(Macros, TakeArgumentsInManyWays) {
  const std::string sum = ".macro sum d, x=$m1 y = 7\nadd \\d, \\x, \\y\n.endm\n";
  expectCode({
      {sum + "sum $m0, $m2, 3; sum $m0 $m2 3", "add $m0, $m2, 3 / add $m0, $m2, 3"},
      {sum + "sum $m0; sum $m0,,3; sum y=4 d=$m5",
       "add $m0, $m1, 7 / add $m0, $m1, 3 / add $m5, $m1, 4"},
      {sum + "sum $m0 $m2 1 + 2; sum $m0 $m2 ( 2 ) * 3", "add $m0, $m2, 3 / add $m0, $m2, 6"},
      {R"(.macro do op, args:vararg; \op \args; .endm; do add $m0, $m1, 2)", "add $m0, $m1, 2"},
      {R"(.macro do a="nop" b; \a; \b; .endm; do; do "", "{ br $m0; fnop }")",
       "nop / { br $m0; fnop }"},
      {R"(.macro f t, n, r; \t\()add $\r, $a\n, $a\n\()2; .endm; f f32, 1, a0)",
       "f32add $a0, $a1, $a12"},
      {R"(.macro m a, ab; trap \ab\a; trap \ a; .endm; m 2, 1)", "trap 12 / trap 2"},
  });
  expectErrors({
      {sum + "sum 1 2 3 4", "4: too many arguments for the macro 'sum d, x, y'"},
      {sum + "sum z=1", "4: the macro 'sum' has no parameter 'z'"},
      {sum + "SUM", "4: unknown instruction 'SUM'; did you mean 'sum'?"},
      {".macro m a:req; .endm; m", "1: the macro 'm a' needs a value for 'a'"},
      {".macro m a:opt; .endm", "1: a parameter can be :req or :vararg, not 'opt'"},
      {".macro m a:vararg b; .endm", "1: only the last parameter can be :vararg"},
      {".macro m a a; .endm", "1: two parameters are called 'a'"},
  });
}

TEST(Macros, NestRecurseAndEnd) {
  expectCode({
      {R"(.macro spin; .Lat\@: bri .Lat\@; .endm; spin; spin)", "bri 0x4c000 / bri 0x4c004"},
      {R"(.macro down n; .if \n == 0; .exitm; .endif; trap \n; down (\n-1); .endm; down 2)",
       "trap 2 / trap 1"},
      {R"(.macro make name, k; .macro \name r; add \r, \r, \k; .endm; .endm; make inc, 1; inc $m3)",
       "add $m3, $m3, 1"},
      {".macro m; .purgem m; trap 1; .endm; m; .macro m; trap 2; .endm; m", "trap 1 / trap 2"},
      {".macro open; { nop; .endm; .macro close; fnop }; .endm; open; close", "{ nop; fnop }"},
      {".macro br r; BR \\r; nop; .endm; br $m0", "br $m0 / nop"},
  });
  expectErrors({
      {"nop\n.macro m\nnop", "2: '.macro' has no '.endm'"},
      {".endm", "1: '.endm' has no '.macro' before it"},
      {".macro m; .endm; .macro m; .endm", "1: the macro 'm' is already defined"},
      {".purgem m", "1: there is no macro 'm'"},
      {".exitm", "1: '.exitm' is outside any macro or loop"},
      {".macro m\n.if 1\n.endm\nm\n.endif", "2: this conditional has no '.endif'"},
  });
}

TEST(Macros, KeepTheLinesOfTheirBodies) {
  const std::string macros =
      ".macro inner op\n\\op\n.endm\n.macro outer op\nldconst $m0, -1\ninner \"\\op\"\n.endm\n";
  EXPECT_THAT(locationsOf(assembled(macros + "outer nop\nnop")),
              testing::ElementsAre("t.S:5", "t.S:5", "t.S:2", "t.S:9"));
  EXPECT_EQ(outcomeOf(macros + ".rept 1\nouter \"bri nowhere\"\n.endr"),
            "t.S:2: undefined symbol 'nowhere'\n"
            "  in macro 'inner', from t.S:6\n"
            "  in macro 'outer', from t.S:9\n"
            "  in .rept, from t.S:8");
}

TEST(Loops, RepeatTheirBodies) {
  expectCode({
      {"i = 0; .rept 3; trap i; i = i + 2; .endr; .rept 0; nop; .endr", "trap 0 / trap 2 / trap 4"},
      {R"(.irp r, m1 m2, m3; br $\r; .endr)", "br $m1 / br $m2 / br $m3"},
      {R"(.irp a, 0, 1; .irp b, 0, 1; trap 0b\b\()1\a; .endr; .endr)",
       "trap 2 / trap 6 / trap 3 / trap 7"},
      {R"(.irp none; trap 1\none; .endr)", "trap 1"},
      {R"(.irp n, 1, 2, 3; .if \n == 2; .exitm; .endif; trap \n; .endr; nop)", "trap 1 / nop"},
  });
  expectErrors({
      {".rept -1; .endr", "1: '.rept' cannot repeat -1 times"},
      {".irp x, 1; .rept 1; .endr", "1: '.irp' has no '.endr'"},
      {".endr", "1: '.endr' has no '.rept' or '.irp' before it"},
  });
}

TEST(Includes, ComeFromTheCaller) {
  AssemblyOptions options;
  options.include = [](std::string_view name, std::string_view includer) -> std::optional<Source> {
    if (name == "outer" && includer == "t.S") return Source{"dir/outer", "\n.include \"inner\""};
    if (name == "inner" && includer == "dir/outer")
      return Source{"dir/inner", "trap n + k; .macro m; nop; .endm", {{"k", 2}}};
    return std::nullopt;
  };
  const Program program = assembled("n = 1; .include \"outer\"; m; fnop", options);
  EXPECT_EQ(codeOf(program), "trap 3 / nop / fnop");
  EXPECT_THAT(locationsOf(program), testing::ElementsAre("dir/inner:1", "dir/inner:1", "t.S:1"));
  EXPECT_EQ(outcomeOf(".include \"outer\"", options),
            "dir/inner:1: undefined symbol 'n'\n"
            "  in the included 'inner', from dir/outer:2\n"
            "  in the included 'outer', from t.S:1");
  EXPECT_EQ(outcomeOf(".include \"inner\"", options), "t.S:1: cannot find 'inner' to include");
  EXPECT_EQ(outcomeOf(".include \"inner\""), "t.S:1: cannot find 'inner' to include");
}

TEST(Limits, StopEndlessExpansion) {
  expectErrors({
      {".macro m; m; .endm; m", "1: macros, loops and includes nest deeper than the limit of 100"},
      {".rept 1 << 62; .endr", "1: the source expands to more than the limit of 500000 statements"},
      {R"(.macro m a; m \a\a; .endm; m x)",
       "1: the source expands to more than the limit of 8 MiB"},
      {".rept 1 << 62; nop; .endr", "1: the code is larger than the limit of 208 KiB"},
      {R"(a = 1; .macro m n, d; b\n == \n + \n; .if \d; m b\n, \d-1; .endif; .endm; m a, 60)",
       "1: the source expands to more than the limit of 8 MiB"},
      {".data; .space 1 << 62", "1: the program is larger than the limit of 1744 KiB"},
      {"x = " + repeated("(", 100'000), "1: the expression is deeper than the limit of 256"},
      {"x = " + repeated("-", 100'000), "1: the expression is deeper than the limit of 256"},
      {"bri a" + repeated("+a", 100'000) + "; a:", "1: a symbol is defined in terms of itself, or"},
      {".rept 600; x = a" + repeated("+a", 1000) + "; .endr",
       "1: more than the limit of 500000 terms"},
  });
  EXPECT_THAT(outcomeOf(".macro m; m; .endm\nm"),
              testing::EndsWith("t.S:1\n  ... 91 more\n  in macro 'm', from t.S:2"));

  std::string header = ".macro m";
  for (int i = 0; i < 65; ++i) header += fmt::format(" p{}", i);
  expectErrors({{header + "; .endm", "1: a macro has a limit of 64 parameters"}});

  const AssemblyOptions options{.include = [](std::string_view name, std::string_view) {
    return Source{"i.S", name == "self" ? ".include \"self\"" : ""};
  }};
  EXPECT_THAT(outcomeOf(".include \"self\"", options), HasSubstr("deeper than the limit of 100"));
  EXPECT_THAT(outcomeOf(".rept 1001; .include \"e\"; .endr", options),
              HasSubstr("limit of 1000 includes"));
}

TEST(Limits, SharedTermsAreEvaluatedOnce) {
  expectValues({{"y; .rept 60; x = x + x; .endr; y = 1", std::int64_t{1} << 60}});
}

TEST(Limits, DamagedSourceAssemblesOrGetsALocatedError) {
  const std::string original = R"(
.macro step r, n=1 rest:vararg
1: { ld64step $a0:1, $mzero, \r+=, \n; f16v4mul $a2:3, $k:BL, $a0:1 } // load
.ifnb \rest; .error "no"; .endif
.endm
.alias k, $a4; .globl go; .section .text.go, "ax"; .align 8
go: ldconst $k, -1.5h << 16; nop; rpt $m0, (2f - .) / 8 - 1
.irp p, $m1 $m2; step \p; .endr
2: brnzdec $m3, 1b; .data; .int go, 2b % 7; .asciz "\x41\n" /* end */
)";
  ASSERT_THAT(outcomeOf(original), StartsWith("assembles to: "));
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    std::string text = original;
    const std::string piece = original.substr(random() % original.size(), random() % 6);
    text.replace(random() % text.size(), random() % 6, piece);
    EXPECT_THAT(outcomeOf(text), testing::AnyOf(StartsWith("assembles to: "), StartsWith("t.S:")))
        << text;
  }
}

}  // namespace
}  // namespace tilesim::test
