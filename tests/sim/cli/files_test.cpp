#include <algorithm>
#include <thread>

#include <sys/stat.h>

#include "sim/cli/command_line.hpp"
#include "support/npy_bytes.hpp"

// No command may lose a file that it was not asked to replace.
namespace tilesim {
namespace {

class KeptFiles : public CommandLine {
 protected:
  void expectSpared(const std::string& file, const std::string& arguments) const {
    const std::string before = directory.read(file);
    expectRefused(arguments + " --tiles 1", file + " is an input");
    EXPECT_EQ(directory.read(file), before);
  }

  std::filesystem::path array =
      directory.write("a.npy", npyBytes("<f4", "(2,)", bytesOf<float>({1, 2})));
};

TEST_F(KeptFiles, NoOutputReplacesAnInputOfAnotherKind) {
  directory.write("chip.json", R"({"tiles": 1})");
  std::filesystem::create_symlink("a.npy", directory / "link");
  std::filesystem::create_hard_link(array, directory / "twin");
  outputOf("run uniform --shape 1 --tiles 1 --save-rng rng.json");
  for (const std::string spelling : {"a.npy", "./a.npy", "\"$PWD\"/a.npy", "link", "twin"}) {
    expectSpared("a.npy", "run dropout --in a.npy --report " + spelling);
  }
  expectSpared("a.npy", "run dropout --in-per-replica a.npy --save-rng a.npy");
  expectSpared("chip.json", "run uniform --shape 1 --target chip.json --trace chip.json");
  expectSpared("chip.json", "run uniform --shape 1 --target chip.json --out chip.json");
  expectSpared("rng.json", "run uniform --shape 1 --load-rng rng.json --trace rng.json");
  expectSpared("a.npy", "sweep dropout --in a.npy --vary seed=1,2 --csv a.npy");
  expectSpared("a.npy", "sweep dropout --vary in=a.npy --csv rows.csv --report a.npy");
}

TEST_F(KeptFiles, NorTheSourceOfACodelet) {
  directory.write("k.S", "#include \"macros.h\"\nk:\n.include \"body.inc\"\n");
  directory.write("macros.h", "#define UNUSED 1\n");
  directory.write("body.inc", "exitz $mzero\n");
  for (const std::string file : {"k.S", "macros.h", "body.inc", "a.npy"}) {
    expectSpared(file, "exec k.S --buffer x=a.npy --report " + file);
  }
}

TEST_F(KeptFiles, AResultMayReplaceAnInputOfItsKind) {
  outputOf("run add --in x=a.npy --in y=a.npy --tiles 1 --out a.npy --save-rng rng.json");
  EXPECT_THAT(directory.read("a.npy"), testing::EndsWith(bytesOf<float>({2, 4})));
  outputOf("run exp --in a.npy --tiles 1 --load-rng rng.json --save-rng rng.json");
}

TEST_F(KeptFiles, ASummaryThatCannotBePrintedReplacesNothing) {
  const std::string before = directory.read("a.npy");
  expectRefused("run uniform --shape 4 --tiles 1 --out a.npy >/dev/full", "standard output");
  EXPECT_EQ(directory.read("a.npy"), before);
}

TEST_F(KeptFiles, AReaderThatLeavesEarlyCostsNoFile) {
  // Opening the pipe for both first lets its only reader be closed.
  finish(start("run uniform --shape 4 --tiles 1 --out y.npy", "mkfifo p; exec 3<>p >p 3<&-;"));
  EXPECT_THAT(directory.read("y.npy"), testing::HasSubstr("(4,)"));
}

TEST_F(KeptFiles, SweepsThatShareAFileKeepTheirRowsApart) {
  directory.write("c.csv", "earlier");
  ASSERT_EQ(mkfifo((directory / "late.npy").c_str(), S_IRWXU), 0);
  const auto awaitPart = [&](const std::string& column) {
    const auto hasIt = [&](const std::string& name) {
      return name.starts_with("partial-") && directory.read(name).starts_with(column);
    };
    while (std::ranges::none_of(directory.names(), hasIt)) std::this_thread::yield();
  };
  const pid_t first = start("sweep exp --tiles 1 --threads 1 --vary in=a.npy,late.npy --csv c.csv");
  awaitPart("in,");
  const pid_t second = start("sweep uniform --shape 1 --tiles 1 --vary repeat=1,1e9 --csv c.csv");
  awaitPart("repeat,");

  directory.write("late.npy", directory.read("a.npy"));
  EXPECT_EQ(finish(first).status, 0);
  const std::string whole = directory.read("c.csv");
  EXPECT_THAT(whole, testing::MatchesRegex("in,[^\n]*\na.npy,ok[^\n]*\nlate.npy,ok[^\n]*\n"));
  kill(second, SIGINT);
  finish(second);
  EXPECT_EQ(directory.read("c.csv"), whole);
  EXPECT_THAT(directory.read("partial-2-c.csv"), testing::StartsWith("repeat,"));
}

}  // namespace
}  // namespace tilesim
