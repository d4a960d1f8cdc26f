#include "sim/cli/command_line.hpp"

namespace tilesim {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST_F(CommandLine, HasHelpForEachCommandAndOperation) {
  EXPECT_THAT(outputOf("--version"), testing::MatchesRegex("tilesim [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  for (const std::string command : {"run", "exec", "verify", "asm", "info", "run cast"}) {
    EXPECT_THAT(outputOf(command + " --help"),
                AllOf(HasSubstr("Usage: tilesim " + command), HasSubstr("--target")));
  }
  EXPECT_THAT(outputOf("-h"), HasSubstr("tilesim verify"));
  EXPECT_THAT(outputOf("run uniform -h"),
              AllOf(ContainsRegex("--max X +[^\n]*included"), Not(HasSubstr("--keep"))));
}

TEST_F(CommandLine, RefusesWhatItDoesNotKnow) {
  expectRefused("", "expected a command");
  expectRefused("rnu", "did you mean run");
  expectRefused("--verison", "did you mean --version");
  expectRefused("run", "or an operation: .*dropout");
  expectRefused("info targets", "did you mean target");
  expectRefused("info ops --json", "'info target' only");
  expectRefused("verify dropuot", "did you mean Dropout");
  expectRefused("asm Dropout", "did you mean Dropout<float>, Dropout<half>");
  expectRefused("asm", "needs a file");
}

TEST_F(CommandLine, VerifiesAFamilyOfCodelets) {
  EXPECT_THAT(outputOf("verify dropout set-seed --tiles 3 --set workers=2 --clocked 1"),
              testing::MatchesRegex("Dropout<float> +ok, [0-9]+ cases\n"
                                    "Dropout<half> +ok, [0-9]+ cases\n"
                                    "SetSeed +ok, [0-9]+ cases\n3 of 3 match the golden model\n"));
  expectRefused("verify SetSeed --case 9999", "SetSeed has no case 9999");
}

TEST_F(CommandLine, VerifyPrintsACommandThatFailsInTheSameWay) {
  directory.write("it's small.json", R"({"tiles": 2, "workers": 3})");
  const Outcome first = tilesim(
      "verify 'Dropout<half>' --max-cycles 300 --seed 5 --no-lockstep --target \"it's "
      "small.json\"");
  EXPECT_EQ(first.status, 1);
  const std::string lead = "To run it again: tilesim ";
  ASSERT_THAT(first.out, AllOf(HasSubstr("FAILED: case "), HasSubstr(lead)));
  const std::size_t begin = first.out.find(lead) + lead.size();
  const Outcome again = tilesim(first.out.substr(begin, first.out.find('\n', begin) - begin));
  EXPECT_EQ(again.status, 1);
  EXPECT_EQ(again.out, first.out);
}

TEST_F(CommandLine, CheckingAnOperationChangesNothing) {
  const std::string run = "run dropout --shape 61 --type float16 --stochastic-rounding --repeat 2";
  const nlohmann::json plain = summaryOf(run + " --tiles 3");
  const nlohmann::json checked = summaryOf(run + " --tiles 3 --check --clocked 0");
  EXPECT_EQ(checked.at("findings"), nlohmann::json::array());
  EXPECT_EQ(checked.at("outputs"), plain.at("outputs"));
  EXPECT_EQ(checked.at("steps"), plain.at("steps"));
  EXPECT_THAT(outputOf(run + " --check"), ContainsRegex("\ncheck +no findings\n"));
}

TEST_F(CommandLine, ListsWhatItHas) {
  EXPECT_THAT(outputOf("info"), HasSubstr("tilesim info codelets"));
  EXPECT_THAT(outputOf("info ops"), ContainsRegex("dropout: [^\n]*\n.*--keep +0.5 "));
  EXPECT_THAT(outputOf("info instructions"), ContainsRegex("\nf32v2rmask +aux +1 "));
  EXPECT_THAT(outputOf("info codelets"), ContainsRegex("\nDropout<half> +multi +dropout.S "));
  EXPECT_THAT(outputOf("info target --set workers=4"),
              AllOf(ContainsRegex("\nexchange.latency +70 +assumed "),
                    ContainsRegex("\nworkers +4 +set by you "), HasSubstr("\nmatches hardware ")));
}

TEST_F(CommandLine, ReadsTheTargetFileThatItPrints) {
  const std::string printed = outputOf("info target --json --tiles 9 --set exchange.latency=0x10");
  directory.write("t.json", printed);
  EXPECT_EQ(outputOf("info target --json --target t.json"), printed);
  EXPECT_EQ(nlohmann::json::parse(printed).at("exchange.latency"), 16);

  directory.write("typed.json",
                  "\xEF\xBB\xBF// Mine.\r\n{\"exchange\": {\"latency\": 1.6e1}, /* few */\r\n"
                  " \"Tiles\": 9}\r\n");
  EXPECT_EQ(outputOf("info target --json --target typed.json"), printed);
  EXPECT_EQ(summaryOf("info target --target t.json --set tiles=5").at("tiles"), 5);
  EXPECT_EQ(summaryOf("info target --target MK2").at("tiles"), 1472);
}

TEST_F(CommandLine, TakesAChipByNameAndAFileOfThatNameByItsPath) {
  const auto c600 = summaryOf("info target --target C600");
  EXPECT_EQ(c600.at("generation"), "ipu21");
  EXPECT_EQ(c600.at("clock.mhz"), 1500);
  EXPECT_THAT(outputOf("info target --target c600"), Not(testing::HasSubstr("set by you")));
  EXPECT_THAT(outputOf("sweep fill --shape 8 --value 1 --tiles 1 --vary target=mk2,Bow"),
              ContainsRegex("\nmk2,ok,.*\nBow,ok,"));

  directory.write("bow", R"({"clock.mhz": 7})");
  EXPECT_EQ(summaryOf("info target --target bow").at("clock.mhz"), 1850);
  EXPECT_EQ(summaryOf("info target --target ./bow").at("clock.mhz"), 7);
  EXPECT_THAT(tilesim("run uniform --shape 8 --target bow").err, ContainsRegex("write ./bow for"));
}

TEST_F(CommandLine, AssemblesForTheTargetsOwnInstructionSet) {
  directory.write("new.S",
                  "#if __IPU_ARCH_VERSION__ != VERSION\n#error\n#endif\n"
                  "go: swap8 $a0, $a1; exitz $mzero");
  EXPECT_EQ(summaryOf("exec new.S -DVERSION=21 --target c600")["target"]["tiles"], 1);
  for (const std::string command : {"asm", "exec"}) {
    expectRefused(command + " new.S -DVERSION=2 --target bow", "new.S:4: only .*target c600");
  }
}

TEST_F(CommandLine, GivesTheMatrixUnitsWork) {
  directory.write("amp.S",
                  ".include \"matrix_flags.inc\"\n"
                  "go: .rept 10; f16v4sisoamp $a0:1, $azeros, $azeros, TAMP_F16V4_E4_P0\n"
                  ".endr; exitz $mzero");
  const auto summary = summaryOf("exec amp.S --tiles 3");
  EXPECT_EQ(summary["matrix"]["macs"], 3 * 6 * 10 * 32);
  // Sixty issues on each tile use one of the two sets.
  EXPECT_DOUBLE_EQ(summary["matrix"]["share_of_peak"],
                   30 / summary["cycles"]["total"].get<double>());
  EXPECT_EQ(summaryOf("exec amp.S --profile")["profile"]["units"]["matrix_issues"], 60);
  EXPECT_THAT(outputOf("exec amp.S --profile"),
              ContainsRegex("1,920 MACs, [0-9.]+% of peak.*60 issues .* on 50.0% of the units"));
  EXPECT_FALSE(summaryOf("run uniform --shape 8").contains("matrix"));
}

TEST_F(CommandLine, NamesWhatIsWrongWithATargetFile) {
  const auto expectBad = [&](const std::string& text, const std::string& cause) {
    directory.write("t.json", text);
    expectRefused("info target --target t.json", "t.json: .*" + cause);
  };
  expectBad(R"({"exchange": {"latncy": 1}})", "'exchange.latncy'; did you mean exchange.latency");
  expectBad(R"({"format": 2})", "format is 2");
  expectBad(R"({"workers": 9})", "workers must be a whole number from 1 to 8, not 9");
  expectBad(R"({"tiles": 1.5})", "tiles must be");
  expectBad(R"({"tiles": "4"})", "tiles must be");
  expectBad(R"({"tiles": [4]})", "tiles must be");
  expectBad(R"({"tiles": {}})", "tiles");
  expectBad(R"({"tiles": 4, "tiles": 5})", "tiles is given twice");
  expectBad("{\n\"tiles\": 4,\n}", "line 3");
  expectBad("", "invalid JSON");
  expectBad(std::string(100'000, '['), "a target is an object");
  expectBad(std::string(2'000'000, ' '), "past the limit");
  expectRefused("info target --target mk3", "expected mk2, bow, c600 or a JSON file");
  expectRefused("info target --set tiles", "KEY=VALUE");
}

TEST_F(CommandLine, PreprocessesAndListsAssembly) {
  directory.write("my headers/names.h", "#define count m3\n");
  directory.write("src/step.inc", ".set STEP, CTXT_WORKERS * 8\n");
  directory.write("src/a $(b).S",
                  "\xEF\xBB\xBF#include \"names.h\"\r\n"
                  "# some words\r\n"
                  ".include \"step.inc\"\r\n"
                  "#if defined(__IPU__) && __IPU_ARCH_VERSION__ == 2 && CTXT_WORKERS == 4\r\n"
                  "linux: setzi $count, TIMES\r\n"
                  "1: add $m0, $m0, STEP\r\n"
                  "   brnzdec $count, 1b\r\n"
                  "   bri elsewhere\r\n"
                  "#endif\r\n");
  directory.write("-b.S", ".globl elsewhere\nelsewhere: exitz $mzero");
  const Outcome outcome =
      tilesim("asm -I 'my headers' -DTIMES=5 --set workers=4 'src/a $(b).S' -- -b.S");
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out,
              AllOf(ContainsRegex(R"(linux:
0x4C000 +setzi \$m3, 5 +// src/a \$\(b\).S:5)"),
                    HasSubstr("add $m0, $m0, 32"), HasSubstr("2 slots"), HasSubstr("elsewhere:")));
}

TEST_F(CommandLine, NoNameReachesThePreprocessorAsAFileOfOptions) {
  directory.write("k.S", "two words");
  directory.write("@k.S", "exitz $mzero");
  EXPECT_THAT(outputOf("asm @k.S"), HasSubstr("exitz"));
  expectRefused("asm @k.S -D @k.S", "must start with a name");
}

TEST_F(CommandLine, ListsABuiltInCodeletByName) {
  EXPECT_THAT(outputOf("asm 'dropout<half>'"),
              AllOf(HasSubstr("f16v4rmask"), HasSubstr("dropout.S:"), Not(HasSubstr("dispatch"))));
}

TEST_F(CommandLine, GivesOneMessageForBadAssembly) {
  directory.write("typo.S", "#define N 1\n\nsetzii $m0, N\n");
  directory.write("header.S", "nop\n#include <absent.h>\n");
  directory.write("wide.S", "\xFF\xFEn\0o\0p\0"s);
  expectRefused("asm typo.S", "typo.S:3: .*setzii");
  expectRefused("asm header.S", "header.S:2.*absent.h");
  expectRefused("asm wide.S", "UTF-8");
  expectRefused("asm absent.S", "cannot read absent.S");
  expectRefused("asm typo.S", "cannot run cpp", 2, "export PATH=/absent;");
}

}  // namespace
}  // namespace tilesim
