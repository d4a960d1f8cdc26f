#include "sim/cli/command_line.hpp"

namespace tilesim {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Diff : public CommandLine {
 protected:
  void save(const std::string& name, const std::string& flags = "") {
    const std::string run = "run uniform --shape 100 --tiles 2 --json --trace " + name + ".log ";
    directory.write(name + ".json", outputOf(run + flags));
  }

  std::string differenceOf(const std::string& files) const {
    const Outcome outcome = tilesim("diff " + files);
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    return outcome.out;
  }
};

TEST_F(Diff, FindsNoneBetweenTwoWaysOfSimulating) {
  save("a");
  save("b", "--clocked all --trace b.log.gz");
  EXPECT_THAT(outputOf("diff a.log b.log"), HasSubstr("are the same"));
  EXPECT_THAT(outputOf("diff a.log b.log.gz"), HasSubstr("are the same"));
  EXPECT_THAT(outputOf("diff a.json b.json"), testing::Not(HasSubstr("%")));
}

TEST_F(Diff, ShowsTheFirstLineThatDiffersAndWhatInIt) {
  save("a", "--seed 1");
  save("b", "--seed 2");
  const std::string text = differenceOf("a.log b.log");
  EXPECT_THAT(text, ContainsRegex("first differ at line [0-9]+ .cycle [0-9]+, tile 0, context w.., "
                                  "in the effects"));
  EXPECT_THAT(text, ContainsRegex("\nA [^\n]*ld32 [^\n]*=0x00000001\nB [^\n]*=0x00000002\n$"));
}

TEST_F(Diff, SaysWhichLogEndsFirst) {
  save("a");
  shell("head -n 20 a.log > short.log");
  EXPECT_THAT(differenceOf("a.log short.log"), HasSubstr("line 21, where short.log ends"));
}

TEST_F(Diff, CanIgnoreTheTimingOfADesign) {
  save("a");
  save("slow", "--set generator.interval=5 --set latency.supervisor=2 --set sync.cycles=7");
  save("other", "--set generator.interval=5 --seed 1");
  differenceOf("a.log slow.log");
  EXPECT_THAT(outputOf("diff --ignore-cycles a.log slow.log"), HasSubstr("but for their cycles"));
  EXPECT_THAT(differenceOf("--ignore-cycles a.log other.log"),
              ContainsRegex("bundle [0-9]+ of tile 0, context w0, in the effects:\n(  .*\n){3}A .*"
                            "=0x00000000\nB .*=0x00000001\n$"));

  // A design's own log need not have our padding, comments or order of contexts.
  shell(
      "(head -1 a.log; grep -v '#' slow.log | sort -s -k2,3 | tr -s ' ' | tr x X | "
      "sed 's/eXit/exit/') > rtl.log; head -n -1 rtl.log > short.log; "
      "(cat rtl.log; echo 12 0) > cut.log");
  outputOf("diff --ignore-cycles rtl.log a.log");
  EXPECT_THAT(differenceOf("--ignore-cycles short.log a.log"), HasSubstr("which only B has"));
  expectRefused("diff --ignore-cycles a.log cut.log", "cut.log:[0-9]+: expected a cycle");
  expectRefused("diff --ignore-cycles a.json slow.json", "these are summaries");
}

TEST_F(Diff, GivesTheChangeInEachStepAndItsCause) {
  save("a");
  save("b", "--set sync.cycles=150 --stochastic-rounding");
  const std::string text = differenceOf("a.json b.json");
  EXPECT_THAT(text, ContainsRegex("\nsync +sync +300 in 3 +600 in 4 +.300 +.100.0%\n"));
  EXPECT_THAT(text, ContainsRegex("\nsetFloatMode +compute +- +[0-9]+ +\\+"));
  EXPECT_THAT(text, ContainsRegex("\nuniform +compute +[0-9]+ +[0-9]+\n"));
  EXPECT_THAT(text, ContainsRegex("\nsync.cycles +100 +150\n"));
}

TEST_F(Diff, OtherSettingsOrValuesDifferEvenInEqualCycles) {
  directory.write("a.json", outputOf("run exp --values 1,2 --json"));
  directory.write("b.json", outputOf("run exp --values 1,3 --json"));
  directory.write("c.json", outputOf("run exp --values 1,2 --json --seed 1"));
  EXPECT_THAT(differenceOf("a.json b.json"), ContainsRegex("output out +float32 .*7.389.*20.08"));
  EXPECT_THAT(differenceOf("a.json c.json"), ContainsRegex("seed +0 +1"));
}

TEST_F(Diff, ReadsFilesAsWindowsSavesThem) {
  save("a");
  for (const std::string kind : {"log", "json"}) {
    std::string text = "\xEF\xBB\xBF";
    for (const char c : directory.read("a." + kind)) c == '\n' ? text += "\r\n" : text += c;
    directory.write("b." + kind, text.substr(0, text.size() - 2));
    outputOf(std::string("diff a.").append(kind).append(" b.").append(kind));
  }
  directory.write("wide.json", std::string("\xFF\xFE{\0}\0", 6));
  expectRefused("info target --target wide.json", "it is in UTF-16");
  expectRefused("diff a.json wide.json", "wide.json: it is in UTF-16");
}

TEST_F(Diff, RefusesWhatItCannotCompare) {
  save("a", "--trace timeline.json --trace a.log.gz");
  directory.write("empty", "");
  directory.write("text", "hello\n");
  directory.write("new.log", "# tilesim instruction log, format 2\n");
  directory.write("new.json", R"({"format": 2})");
  directory.write("cut.json", directory.read("a.json").substr(0, 200));
  directory.write("deep.json", "{\"a\":" + std::string(100'000, '['));
  directory.write("cut.log.gz", directory.read("a.log.gz").substr(0, 500));
  expectRefused("diff a.log", "needs two files");
  expectRefused("diff a.log absent", "cannot read absent");
  expectRefused("diff a.log .", "Is a directory");
  expectRefused("diff a.log empty", "empty is empty");
  expectRefused("diff a.log text", "text is neither");
  expectRefused("diff a.json a.log", "a.log is a log and a.json is a summary");
  expectRefused("diff a.log new.log", "the format is 2");
  expectRefused("diff a.json new.json", "the format is 2");
  expectRefused("diff a.json cut.json", "cut.json: this is not a summary");
  expectRefused("diff a.json deep.json", "nests past");
  expectRefused("diff a.json timeline.json", "this is a timeline");
  expectRefused("diff a.log cut.log.gz", "unexpected end of file");
  expectRefused("diff a.log /dev/zero", "past the limit");
}

}  // namespace
}  // namespace tilesim
