// The debugger's command: its scripts, its files and its prompt. Its engine has tests of its own.

#include <fcntl.h>
#include <poll.h>

#include "sim/cli/command_line.hpp"

namespace tilesim {
namespace {

using testing::HasSubstr;
using testing::Not;

class Debug : public CommandLine {
 protected:
  /// It counts in n[0] until that equals n[1].
  void SetUp() override {
    directory.write("count.S", R"(.globl count
count:
  ld32 $m0, $mvertex_base, 0
  ld32 $m1, $m0, 1
again:
  add $m2, $m2, 1
  st32 $m2, $m0, 0
  cmpeq $m3, $m2, $m1
  brz $m3, again
  exitz $mzero
)");
  }

  static std::string countTo(const std::string& last) {
    return "count.S --kind vertex --state ptr:n --buffer 'n=uint32[2]:0," + last + "'";
  }

  Outcome debug(const std::string& arguments, const std::string& script) const {
    streams.write("script", script);
    return tilesim("debug " + arguments + " <" + (streams / "script").string());
  }
};

TEST_F(Debug, AScriptCanBeATest) {
  const Outcome good = debug(countTo("5"), "\xEF\xBB\xBF# A comment.\r\nrun\r\n\r\nprint n[0]");
  EXPECT_EQ(good.status, 0) << good.err;
  EXPECT_THAT(good.out, testing::EndsWith("after the job\nn[0] = 5\n"));
  EXPECT_EQ(debug(countTo("5"), "run\nquit n[0] != 5\nnever read").status, 0);
  EXPECT_EQ(debug(countTo("6"), "run\nquit n[0] != 5").status, 1);
  EXPECT_THAT(debug(countTo("5"), "# A comment.\rrun\r").err, HasSubstr("end in CR alone"));
  EXPECT_EQ(debug(countTo("0") + " --max-cycles 500", "run").status, 1);

  const Outcome bad = debug(countTo("5"), "step\nprint m\nprint 7");
  EXPECT_EQ(bad.status, 2);
  EXPECT_THAT(bad.err, testing::StartsWith("tilesim: line 2: unknown buffer or label 'm'"));
  EXPECT_THAT(bad.out, HasSubstr("7 = 7"));
}

TEST_F(Debug, ItTakesWhatExecOrRunTakes) {
  for (const std::string job : {"normal --shape 9 --tiles 2", "run normal --shape 9 --tiles 2",
                                "--shape 9 normal --tiles 2"}) {
    EXPECT_THAT(debug(job, "").out, HasSubstr("in step 'normal'")) << job;
  }
  EXPECT_THAT(debug("exec " + countTo("1"), "").out, HasSubstr("count.S:3"));
  EXPECT_THAT(outputOf("debug --help"), HasSubstr("exec FILE.S"));
  expectRefused("debug", "needs FILE.S");
  expectRefused("debug nromal", "did you mean normal");
  expectRefused("debug normal --shape 9 --replica 1", "--replica");
  expectRefused("debug " + countTo("1") + " --out n=no/such.npy", "no/such.npy");
}

TEST_F(Debug, FilesAreThoseOfAPlainRunUnlessSomethingWasSet) {
  outputOf("exec " + countTo("5") + " --out n=plain.npy --trace plain.log --trace plain.vcd");
  const std::string job = countTo("5") + " --out n=n.npy --trace n.log --trace n.vcd";
  EXPECT_THAT(debug(job, "step").err, HasSubstr("nothing was saved"));
  EXPECT_FALSE(directory.names().contains("n.npy"));

  EXPECT_EQ(debug(job, "watch n\nc\nc\nrc\nrs\ndelete\nc").status, 0);
  for (const std::string kind : {".npy", ".log", ".vcd"}) {
    EXPECT_EQ(directory.read("n" + kind), directory.read("plain" + kind)) << kind;
  }
  debug(job, "step 2\nset $m1 = 9\ncontinue");
  EXPECT_THAT(directory.read("n.npy"), testing::EndsWith(std::string("\x09\0\0\0\x05\0\0\0", 8)));
  EXPECT_THAT(directory.read("n.log"), HasSubstr("$m2=0x00000009"));
}

TEST_F(Debug, TheReadableLogHasTheSameIssuesWithSourceAndNumbers) {
  const std::string job = "exec " TILESIM_SOURCE
                          "/examples/tutorial/fast.S --state ptr:d,span:w "
                          "--buffer 'w=float16[4]:1,2,3,4' --buffer 'd=float16[4]:0.5' ";
  outputOf(job + "--trace plain.log");
  outputOf(job + "--trace readable.log --trace-readable");
  const std::string log = directory.read("readable.log");
  EXPECT_EQ(std::ranges::count(log, '\n'), std::ranges::count(directory.read("plain.log"), '\n'));
  EXPECT_THAT(log,
              testing::ContainsRegex(
                  "w0 fast.S:18 +ld64 .weights, .w, .t, 0 +\\| .a0:1=f16\\{1, 2, 3, 4\\} ld64"));
  EXPECT_THAT(log, HasSubstr("$a4:5=f16{1.5, 2.5, 3.5, 4.5}"));
  EXPECT_THAT(log, HasSubstr("st64[0x80000]=f16{1.5, 2.5, 3.5, 4.5}"));
  EXPECT_THAT(log, Not(HasSubstr("\\")));
  expectRefused(job + "--trace-readable --trace t.vcd", "needs --trace FILE.log");
}

/// The far end of a pseudo-terminal.
class Keyboard {
 public:
  Keyboard() {
    grantpt(descriptor_);
    unlockpt(descriptor_);
  }
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  ~Keyboard() { close(descriptor_); }

  std::string device() const { return ptsname(descriptor_); }

  /// Returns what is shown, up to `last`.
  std::string type(std::string_view keys, std::string_view last = "\n(tilesim) ") const {
    constexpr int kPatienceMilliseconds = 60'000;
    EXPECT_EQ(write(descriptor_, keys.data(), keys.size()), std::ssize(keys));
    std::string shown;
    pollfd waiting{descriptor_, POLLIN};
    for (char c = 0; !shown.ends_with(last) && poll(&waiting, 1, kPatienceMilliseconds) > 0 &&
                     read(descriptor_, &c, 1) == 1;) {
      shown += c;
    }
    return shown;
  }

 private:
  int descriptor_ = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
};

TEST_F(Debug, ThePromptCompletesRepeatsRemembersAndCanBeInterrupted) {
  const Keyboard keyboard;
  // libedit never frees the name and the help of a function that is added to it.
  const pid_t child =
      start("debug " + countTo("0") + " <" + keyboard.device() + " >" + keyboard.device() + " 2>&1",
            "export TERM=xterm EDITRC=/dev/null LSAN_OPTIONS=detect_leaks=0;");
  EXPECT_THAT(keyboard.type(""), HasSubstr("count.S:3"));
  EXPECT_THAT(keyboard.type("step\n"), HasSubstr("count.S:4"));
  EXPECT_THAT(keyboard.type("\n"), HasSubstr("count.S:6"));
  EXPECT_THAT(keyboard.type("\x1B[A\n"), HasSubstr("count.S:7"));
  EXPECT_THAT(keyboard.type("tbr\taga\t\n"), HasSubstr("at count.S:6"));
  EXPECT_THAT(keyboard.type("nonsense\n"), HasSubstr("unknown command"));
  keyboard.type("delete\n");
  keyboard.type("continue\n", "\n");
  kill(child, SIGINT);
  EXPECT_THAT(keyboard.type(""), HasSubstr("Interrupted."));
  EXPECT_THAT(keyboard.type("reverse-step\n"), HasSubstr("in step 'count'"));
  keyboard.type("\x04", "\n");
  EXPECT_EQ(finish(child).status, 0);
}

}  // namespace
}  // namespace tilesim
