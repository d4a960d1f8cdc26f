#include <chrono>
#include <map>
#include <numeric>
#include <thread>

#include <fcntl.h>

#include "sim/cli/command_line.hpp"
#include "support/npy_bytes.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Running : public CommandLine {
 protected:
  Json valuesOf(const std::string& arguments) const {
    return summaryOf("run " + arguments + " --tiles 2").at("outputs").at(0).at("values");
  }

  std::vector<Json> slicesIn(const std::string& file) const {
    const Json trace = Json::parse(directory.read(file));
    std::vector<Json> slices;
    for (const Json& event : trace.at("traceEvents")) {
      if (event.at("ph") == "X") slices.push_back(event);
    }
    return slices;
  }

  /// Returns once a trace has reached the disk, so the simulation is under way.
  pid_t startEndless(const std::string& arguments) const {
    const pid_t child = start("run uniform --shape 99 --tiles 1 --repeat 1e9 " + arguments);
    while (waitpid(child, nullptr, WNOHANG) == 0) {
      for (const std::string& name : directory.names()) {
        if (name.starts_with(".tilesim") && !directory.read(name).empty()) return child;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    throw std::runtime_error("the program ended: " + streams.read("err"));
  }
};

TEST_F(Running, DropoutOnTheWholeChipFromFileToFile) {
  constexpr int kElements = 100'000;
  directory.write("x.npy", npyBytes("<f4", "(100, 1000)", bytesOf(std::vector(kElements, 2.0F))));
  const Outcome outcome =
      tilesim("run dropout --in x.npy --keep 0.8 --seed 42 --out y.npy --verify --trace run.json");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("1,472 tiles"), ContainsRegex("dropout +compute +1 "),
                                 HasSubstr("matches"), HasSubstr("[100, 1000], in y.npy")));
  EXPECT_THAT(directory.names(), ElementsAre("run.json", "x.npy", "y.npy"));

  const std::string file = directory.read("y.npy");
  const std::string header = npyBytes("<f4", "(100, 1000)", "");
  ASSERT_EQ(file.substr(0, header.size()), header);
  std::map<std::string, int> counts;
  for (std::size_t at = header.size(); at < file.size(); at += 4) ++counts[file.substr(at, 4)];
  const int kept = counts[bytesOf<float>({2.5F})];
  EXPECT_EQ(kept + counts[bytesOf<float>({0.0F})], kElements);
  EXPECT_NEAR(kept, 80'000, 633);  // Five standard deviations.
}

TEST_F(Running, PrintsSmallResults) {
  EXPECT_EQ(valuesOf("cast --values 0.1,-2,1e6,-0 --to float16").dump(),
            "[0.099975586,-2,65504,-0.0]");
  EXPECT_EQ(valuesOf("cast --values 1e6 --to half --nan-on-overflow").dump(), R"(["nan"])");
  EXPECT_EQ(valuesOf("dropout --values 3,-0.5,inf,nan --keep 0"), Json({0, 0, 0, 0}));
  EXPECT_EQ(valuesOf("dropout --values -1.5 --shape 3 --keep 1 --scale -2"), Json({3, 3, 3}));
  EXPECT_EQ(valuesOf("uniform --shape '()' --min -1 --max -1"), Json({-1}));
  EXPECT_EQ(valuesOf("uniform --shape 0x3"), Json::array());
  EXPECT_THAT(outputOf("run cast --values '[1, 2, 3, 4]' --shape '(2, 2)' --to FLOAT16 --tiles 1"),
              ContainsRegex("values +1 2\n +3 4\n"));
}

TEST_F(Running, FillsCastsAndCombines) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"fill --shape 2 --type int64 --value -9007199254740993",
       "[-9007199254740993,-9007199254740993]"},
      {"cast --values 0x59 --type uint8 --from-metadata 0x81 --to float32", "[18]"},
      {"add --values 1,2 --values y=10", "[11,12]"},
      {"subtract --values 10 --values y=1,2 --type int32", "[9,8]"},
      {"multiply --values 1.5,2 --values y=2,-3 --type half", "[3,-6]"},
      {"exp --values 0,-inf", "[1,0]"},
      {"clamp --values -5,0.5,5 --values low=0 --values high=1", "[0,0.5,1]"},
      {"bernoulli --shape 2 --p 1", "[1,1]"},
      {"normal --shape 2 --mean 3 --stddev 0", "[3,3]"},
      {"truncated-normal --shape 2 --mean 3 --alpha 0.01", "[3,3]"},
      {"shaped-dropout --values 1,2 --mask-shape 1 --keep 0.99999 --scale 2", "[2,4]"},
  };
  for (const auto& [job, values] : cases) EXPECT_EQ(valuesOf(job + " --verify").dump(), values);
}

TEST_F(Running, WarnsWhenRoundingNarrowsALogUniformRange) {
  const std::string job = "run log-uniform --shape 8 --tiles 1 --type half --min 2049 --max ";
  EXPECT_THAT(tilesim(job + "2061").err, HasSubstr("to [2050, 2060], loses over 1%"));
  EXPECT_EQ(tilesim(job + "4098").err, "");
}

TEST_F(Running, RoundsFloat64OnceOnItsWayToHalf) {
  // Just above the midpoint of 1 and the next half; float32's nearest is the midpoint itself.
  directory.write("x.npy", npyBytes("<f8", "(1,)", bytesOf<double>({1 + 0x1p-11 + 0x1p-40})));
  const Outcome outcome = tilesim("run cast --in x.npy --to float16 --tiles 1");
  EXPECT_THAT(outcome.out, ContainsRegex("values +1.0009766\n"));
  EXPECT_THAT(outcome.err, HasSubstr("note: x.npy: the chip has no float64"));
  EXPECT_EQ(valuesOf("cast --values 0x1.0020000001p0 --to float16"), Json({1.0009766}));
  EXPECT_EQ(valuesOf("dropout --in x.npy --keep 1"), Json({1.0004883}));
}

TEST_F(Running, TakesNumPysDefaultIntegers) {
  directory.write("x.npy", npyBytes("<i8", "(2,)", bytesOf<std::int64_t>({-3, 7})));
  EXPECT_EQ(valuesOf("cast --in x.npy --to float32"), Json({-3, 7}));
  EXPECT_EQ(valuesOf("cast --in x.npy --to uint64").dump(), "[18446744073709551613,7]");
  expectRefused("run dropout --in x.npy", "dropout takes float32 or float16, not int64");
}

TEST_F(Running, TheSeedAndModifierDecideTheBits) {
  const std::string job = "uniform --shape 8 ";
  const Json first = valuesOf(job + "--seed 0x100000002");
  EXPECT_EQ(valuesOf(job + "--seed 4294967298 --verify"), first);
  EXPECT_EQ(valuesOf(job + "--seed 0x100000002 --repeat 3 --verify"), first);
  EXPECT_NE(valuesOf(job + "--seed 2"), first);
  EXPECT_NE(valuesOf(job + "--seed 0x100000002 --modifier 1 --verify"), first);
}

TEST_F(Running, StochasticRoundingDrawsAfreshInEachRepeat) {
  const std::string job = "cast --values 0x1.002p0 --shape 64 --to half --verify ";
  EXPECT_THAT(valuesOf(job), testing::Each(1));
  const Json once = valuesOf(job + "--stochastic-rounding");
  EXPECT_THAT(std::set<Json>(once.begin(), once.end()), ElementsAre(1, 1.0009766));
  EXPECT_NE(valuesOf(job + "--stochastic-rounding --repeat 2"), once);
}

TEST_F(Running, TheSummaryAndTheTimelineAddUp) {
  const Json summary =
      summaryOf("run dropout --shape 1000 --tiles 8 --repeat 3 --set clock.mhz=500 --trace t.json");
  const Json& cycles = summary.at("cycles");
  std::map<std::string, int> stepCycles;
  for (const Json& step : summary.at("steps")) {
    stepCycles[step.at("kind")] += step.at("cycles").get<int>();
    if (step.at("name") == "dropout") {
      EXPECT_EQ(step.at("count"), 3);
    }
  }
  std::map<std::string, int> sliceCycles;
  int vertices = 0;
  for (const Json& slice : slicesIn("t.json")) {
    sliceCycles[slice.at("cat")] += slice.at("args").at("cycles").get<int>();
    vertices += slice.at("name") == "Dropout<float>" ? 1 : 0;
  }
  int total = 0;
  for (const char* kind : {"compute", "exchange", "sync"}) {
    EXPECT_EQ(cycles.at(kind), stepCycles[kind]) << kind;
    EXPECT_EQ(cycles.at(kind), sliceCycles[kind]) << kind;
    total += stepCycles[kind];
  }
  EXPECT_EQ(cycles.at("total"), total);
  EXPECT_EQ(vertices, 3 * 8 * 6);
  EXPECT_DOUBLE_EQ(summary.at("simulated_seconds"), total / 500e6);
  EXPECT_EQ(summary.at("format"), 1);
  EXPECT_EQ(summary.at("target").at("tiles"), 8);
  EXPECT_GT(summary.at("instructions"), 3 * 1000 / 2);
  const Json& seconds = summary.at("host_seconds");
  EXPECT_GE(seconds.at("total"),
            seconds.at("compile").get<double>() + seconds.at("simulate").get<double>());
}

TEST_F(Running, GivesOneAnswerHoweverItSimulates) {
  const auto resultsOf = [&](const std::string& options) {
    Json summary = summaryOf(
        "run uniform --type float16 --shape 4001 --tiles 37 --stochastic-rounding --out y.npy "
        "--trace t.json --trace t.log --trace-tiles 0-2,20 " +
        options);
    summary.erase("host_seconds");
    return summary.dump() + directory.read("y.npy") + directory.read("t.json") +
           directory.read("t.log");
  };
  const std::string expected = resultsOf("");
  EXPECT_THAT(directory.read("t.log"),
              ContainsRegex("\n +[0-9]+ +20 w5 0x[0-9a-f]+ [^\n]*urand64[^\n]* draw=0x"));
  for (const char* options : {"--clocked all", "--clocked 1,19-21", "--no-lockstep", "--threads 1",
                              "--threads 3", "--vector-bits 128"}) {
    EXPECT_TRUE(resultsOf(options) == expected) << options;
  }
}

TEST_F(Running, CompressesTracesAndKeepsToTheWindow) {
  outputOf(
      "run cast --to half --shape 9999 --tiles 2 --trace-cycles 2000-2001 "
      "--trace a.json --trace b.JSON.gz --trace a.log --trace b.log.gz");
  const std::string compare =
      "cd '" + directory.path().string() +
      "' && gzip -dc b.JSON.gz | cmp - a.json && gzip -dc b.log.gz | cmp - a.log";
  EXPECT_EQ(std::system(compare.c_str()), 0);  // NOLINT(bugprone-command-processor): our own text.
  EXPECT_THAT(directory.read("a.log"),
              testing::MatchesRegex("(#[^\n]*\n)+ +2000 +0 [^\n]*\n +2001 +0 [^\n]*\n#[^\n]*\n"));
  EXPECT_EQ(slicesIn("a.json").size(), 1 + 2 * 6);
}

TEST_F(Running, WritesToStandardOutputAndOverItsInput) {
  const std::string halves = npyBytes("<f2", "(2,)", bytesOf<std::uint16_t>({0x3C00, 0xC000}));
  const Outcome outcome = tilesim("run cast --values 1,-2 --to half --tiles 1 --out /dev/stdout");
  EXPECT_EQ(outcome.out, halves);
  EXPECT_THAT(outcome.err, HasSubstr("simulated time"));

  directory.write("x.npy", halves);
  outputOf("run --tiles 1 --in x=x.npy --out out=x.npy cast --to float32");
  EXPECT_EQ(directory.read("x.npy"), npyBytes("<f4", "(2,)", bytesOf<float>({1, -2})));
  EXPECT_THAT(outputOf("run uniform --shape 1 --tiles 1 --out /dev/null"), HasSubstr("/dev/null"));
}

TEST_F(Running, StreamsLargeFilesHoweverTheyAreSaved) {
  constexpr std::size_t kRows = 601;
  constexpr std::size_t kColumns = 1001;
  std::vector<float> rows(kRows * kColumns);
  std::iota(rows.begin(), rows.end(), 0.0F);
  std::vector<float> columns(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    columns[i % kColumns * kRows + i / kColumns] = rows[i];
  const std::string shape = "(601, 1001)";
  const std::string plain = npyBytes("<f4", shape, bytesOf(rows));
  directory.write("plain.npy", plain);
  directory.write("fortran.npy", npyBytes("<f4", shape, bytesOf(columns), "True"));
  directory.write("wide.npy",
                  npyBytes("<f8", shape, bytesOf(std::vector<double>(rows.begin(), rows.end()))));

  const std::string copy = "run dropout --keep 1 --tiles 37 --out y.npy --in ";
  for (const char* input :
       {"plain.npy", "plain.npy --verify", "fortran.npy", "wide.npy", "y.npy"}) {
    outputOf(copy + input);
    EXPECT_TRUE(directory.read("y.npy") == plain) << input;
  }
  directory.write("y.npy", "");
  EXPECT_EQ(finish(start(copy + "/dev/stdin", "cat plain.npy |")).status, 0);
  EXPECT_TRUE(directory.read("y.npy") == plain);
}

class BadRun : public Running {
 protected:
  BadRun() {
    directory.write("y.npy", "an earlier result");
    directory.write("t.json", "an earlier trace");
  }

  void expectHarmless(const std::string& arguments, const std::string& cause,
                      const std::string& before = "") const {
    expectRefused("run " + arguments + " --out y.npy --trace t.json", cause, 2, before);
    EXPECT_EQ(directory.read("y.npy"), "an earlier result");
    EXPECT_EQ(directory.read("t.json"), "an earlier trace");
  }
};

TEST_F(BadRun, UnknownNamesGetTheNearOnes) {
  expectHarmless("dropuot --shape 4", "unknown operation 'dropuot'; did you mean dropout");
  expectHarmless("dropout --shape 4 --kep 0.5", "unknown option '--kep'; did you mean --keep");
  expectHarmless("dropout --shape 4 --stoch", "did you mean --stochastic-rounding");
  expectHarmless("uniform --shape 4 --keep=1", "unknown option '--keep'.*run uniform --help");
  expectHarmless("uniform --shape 4 --type flaot32", "--type: .*did you mean float32");
  expectHarmless("uniform --shape 4 --set wrokers=4", "did you mean workers");
}

TEST_F(BadRun, BadValuesNameTheirOption) {
  expectHarmless("dropout --shape 4 --keep 0,5", "--keep: '0,5' is not a number");
  for (const std::string keep : {"-0.1", "1.5", "nan"}) {
    expectHarmless("dropout --shape 4 --keep " + keep, "keep");
  }
  expectHarmless("uniform --shape 4 --seed -1", "--seed: '-1' is not a whole number");
  expectHarmless("uniform --shape 4 --seed 0x10000000000000000", "--seed");
  expectHarmless("uniform --shape 4 --modifier 0x100000000", "--modifier: .* to 4294967295");
  expectHarmless("uniform --shape 4 --seed 1 --seed 2", "--seed is given twice");
  expectHarmless("uniform --shape 4 --seed", "--seed");
  expectHarmless("uniform --shape 4 --repeat 0", "--repeat");
  expectHarmless("uniform --shape 4 --tiles 0", "--tiles");
  expectHarmless("uniform --shape 4 --tiles 4 --clocked 2-4", "--clocked: '4' .* to 3");
  expectHarmless("uniform --shape 4 --vector-bits 100", "--vector-bits: this host has");
  expectHarmless("uniform --shape 4 --trace-cycles 9-3", "--trace-cycles: '3'");
  expectHarmless("uniform --shape 4 --trace t.txt", "must end in .json, .vcd or .log");
  expectHarmless("uniform --shape 4 --type float64", "no float64");
  expectHarmless("cast --values 1 --to bfloat16", "quantise rounds to that format");
  expectHarmless("uniform --shape 4 --type bool", "uniform takes .*, not bool");
  expectHarmless("uniform --shape 1e9,1e9", "--shape: .*too large");
  expectHarmless("uniform --shape 8 128", "unexpected '128'");
  expectHarmless("uniform", "needs --shape");
  expectHarmless("uniform --values 1", "has no input");
  expectHarmless("cast --values 1", "--to must be given");
  expectHarmless("dropout", "needs its input");
  expectHarmless("dropout --values 1,2 --shape 3", "takes one value or 3, not 2");
  expectHarmless("dropout --values 1,,2", "--values: '' is not a number");
}

TEST_F(BadRun, BadInputFiles) {
  directory.write("cut.npy", npyBytes("<f4", "(2,)", "12345"));
  directory.write("x.npy", npyBytes("<f4", "(1,)", "1234"));
  directory.write("codes.npy", npyBytes("<V1", "(1,)", "1"));
  directory.write("odd.npy", npyBytes("\x1B[2J\n", "(1,)", "1"));
  expectHarmless("dropout --in cut.npy", "cut.npy: the file is truncated");
  expectHarmless("dropout --in absent.npy", "cannot read absent.npy");
  expectHarmless("dropout --in codes.npy", "codes of an unnamed format");
  expectHarmless("dropout --in odd.npy", R"(\\x1b)");
  expectHarmless("dropout --in x.npy --type half",
                 "float32, which conflicts with the type float16");
  expectHarmless("dropout --in x.npy --shape 2", "its shape is");
  expectHarmless("dropout --in x.npy --values 1", "given twice");
  expectHarmless("dropout --in z=x.npy", "must be x, not 'z'");
}

TEST_F(BadRun, ATensorThatDoesNotFit) {
  expectHarmless("dropout --shape 100000 --tiles 1", "tile 0.* bytes");
}

TEST_F(BadRun, HugeJobsAreRefusedBeforeTheyTakeTheMemory) {
  expectHarmless("dropout --shape 1e12", "'x' .* does not fit");
  expectHarmless("dropout --shape 1e12 --values 1", "'x' .* does not fit");
  expectHarmless("uniform --shape 2e9 --tiles 16384 --set memory.bytes=1769472 --replicas 1024",
                 "needs about [0-9]+ MiB of memory, and the host has");
  std::string ones = "1";
  for (int rank = 1; rank < 64; ++rank) ones += ",1";
  const std::string endless = "uniform --tiles 1 --repeat 1e9 --shape " + ones;
  expectHarmless(endless + ",1", "65 dimensions is past the limit of 64");
  expectHarmless(endless + " --replicas 2", "65 dimensions is past the limit of 64");
}

TEST_F(BadRun, UnwritableOutputs) {
  // Noticed before simulating, or this would take days.
  const std::string endless = "uniform --shape 1e6 --repeat 1e9 ";
  expectHarmless(endless + "--trace absent/t.log", "cannot write absent/t.log");
  expectHarmless(endless + "--report absent/r.html", "cannot write absent/r.html");
  expectHarmless(endless + "--save-rng absent/s.json", "cannot write absent/s.json");
  expectRefused("sweep " + endless + "--vary seed=1,2 --csv absent/r.csv", "cannot write");
  expectHarmless(endless + "--trace ./t.json", "the same file");
  expectRefused("run " + endless + "--out .", "Is a directory");
  expectRefused("run " + endless + "--out /dev/stdout --json", "--json needs standard output");
}

TEST_F(BadRun, AFullDisk) {
  const std::string limit = "ulimit -f 16;";
  expectHarmless("uniform --shape 50000 --tiles 1", "y.npy: File too large", limit);
  expectHarmless("uniform --shape 1 --tiles 1 --repeat 1e9", "t.json: File too large", limit);
  directory.write("earlier", "whole");
  for (const std::string flag : {"--report", "--save-rng"}) {
    expectHarmless("uniform --shape 1 --tiles 64 --trace-tiles 0 " + flag + " earlier",
                   "earlier: File too large", limit);
    EXPECT_EQ(directory.read("earlier"), "whole");
  }
  expectRefused("info target >/dev/full", "standard output");
}

TEST_F(BadRun, ACodeletThatRunsOnFaultsAndKeepsItsTrace) {
  expectRefused("run uniform --shape 50000 --tiles 1 --max-cycles 5000 --out y.npy --trace t.json",
                "tile 0, worker [0-5].*[.]S:[0-9]+.*never exit", 1);
  EXPECT_EQ(directory.read("y.npy"), "an earlier result");
  EXPECT_EQ(slicesIn("t.json").back().at("name"), "uniform");
  EXPECT_THAT(directory.read("t.json"), HasSubstr(R"("name":"fault")"));
}

TEST_F(BadRun, CtrlCKeepsItsTracesAndEveryEarlierFile) {
  directory.write("r.html", "an earlier report");
  directory.write("s.json", "earlier states");
  const pid_t child =
      startEndless("--out y.npy --trace t.json --trace new.json --report r.html --save-rng s.json");
  kill(child, SIGINT);
  const Outcome outcome = finish(child);
  EXPECT_EQ(outcome.status, 128 + SIGINT);
  EXPECT_THAT(outcome.err, testing::EndsWith("tilesim: the simulation was interrupted\n"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("%")));
  EXPECT_EQ(directory.read("y.npy"), "an earlier result");
  EXPECT_EQ(directory.read("t.json"), "an earlier trace");
  EXPECT_EQ(directory.read("r.html"), "an earlier report");
  EXPECT_EQ(directory.read("s.json"), "earlier states");
  EXPECT_THAT(outcome.err, testing::ContainsRegex("t.json is as it was.*/partial-t.json\n"));
  EXPECT_THAT(slicesIn("partial-t.json"), Not(testing::IsEmpty()));
  EXPECT_EQ(directory.read("new.json"), directory.read("partial-t.json"));
  EXPECT_THAT(directory.names(),
              ElementsAre("new.json", "partial-t.json", "r.html", "s.json", "t.json", "y.npy"));
}

TEST_F(Running, ShowsProgressOnATerminalAndErasesIt) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  const pid_t child =
      start(std::string("run uniform --shape 99 --tiles 1 --repeat 1e9 2>") + ptsname(terminal),
            "export TERM=xterm;");
  std::string shown;
  for (char c = 0; read(terminal, &c, 1) == 1; shown += c) {
    if (c == '%') kill(child, SIGINT);
  }
  close(terminal);
  EXPECT_EQ(finish(child).out, "");
  EXPECT_THAT(shown, AllOf(HasSubstr("0% ["), HasSubstr("\r\x1B[Ktilesim: the simulation was")));
}

TEST_F(Running, AnyBoolByteButZeroIsTrue) {
  directory.write("b.npy", npyBytes("|b1", "(4,)", std::string("\0\1\xFF\2", 4)));
  EXPECT_EQ(valuesOf("cast --to float32 --in b.npy --verify"), Json({0, 1, 1, 1}));
  EXPECT_EQ(valuesOf("cast --to int8 --in-per-replica b.npy --replicas 4"), Json({0, 1, 1, 1}));
}

TEST_F(Running, AWholeNumberMayHaveAnExponentAtAnySize) {
  EXPECT_EQ(
      summaryOf("run fill --shape 1 --max-cycles 1e18 --seed 1.8446744073709551615e19")["seed"],
      UINT64_MAX);
  EXPECT_EQ(valuesOf("fill --shape 1 --type int64 --value -1.234567890123456789e18"),
            Json({-1234567890123456789}));
  expectRefused("run fill --shape 1 --seed 2e19", "not a whole number");
}

TEST_F(Running, TakesPopfloatsNameForNoNoiseAndNamesTheKeyThatAFormatLacks) {
  const std::string job = "quantise --values 1.3 --shape 40 --format e5m2 --round ";
  EXPECT_EQ(valuesOf(job + "sx --noise INVALID"), valuesOf(job + "sx"));
  EXPECT_EQ(valuesOf(job + "rn --noise INVALID"), valuesOf(job + "rn"));
  expectRefused("run quantise --values 1 --format e=8,m=7,ieee=on", "negative-zero=on");
}

TEST_F(Running, SaysWhenACapOnAddressSpaceIsTheCause) {
  if (finish(start("--version", "ulimit -v 600000;")).status != 0)
    GTEST_SKIP() << "a sanitiser needs more";
  expectRefused("run uniform --shape 4", "ulimit -v caps it at 585 MiB", 2, "ulimit -v 600000;");
  expectRefused("run cast --to int8 --values 1 --shape 2e8", "ulimit -v caps", 2,
                "ulimit -v 600000;");
}

}  // namespace
}  // namespace tilesim
