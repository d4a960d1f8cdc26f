#include "sim/cli/command_line.hpp"
#include "support/npy_bytes.hpp"

namespace tilesim {
namespace {

using testing::HasSubstr;

class Notes : public CommandLine {
 protected:
  std::string notesOf(const std::string& arguments) const {
    const Outcome outcome =
        tilesim(arguments + (arguments.find("--tiles") == std::string::npos ? " --tiles 2" : ""));
    EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
    return outcome.err;
  }

  void expectOne(const std::string& arguments, const std::string& pattern) const {
    EXPECT_THAT(notesOf(arguments), testing::MatchesRegex("tilesim: note: " + pattern + "[^\n]*\n"))
        << arguments;
  }

  void expectNone(const std::string& arguments) const {
    EXPECT_EQ(notesOf(arguments), "") << arguments;
  }
};

TEST_F(Notes, NameAModeThatGovernedNothing) {
  for (const std::string job :
       {"quantise --format e4m3fn --values 1.3", "quantise --format e5m2 --values 1.3 --type half",
        "cast --to quarter --values 1.3", "add --values x=1 --values y=2"}) {
    expectOne("run " + job + " --stochastic-rounding", "--stochastic-rounding .*--round sr");
    expectOne("run " + job + " --nan-on-overflow", "--nan-on-overflow changed nothing");
  }
  expectNone("run cast --to half --values 1.3 --stochastic-rounding --nan-on-overflow");
  expectNone("run add --type half --values x=1 --values y=2 --stochastic-rounding --replicas 2");
}

TEST_F(Notes, NameAKeyThatGovernedNothing) {
  const std::string nearest = "cast --to half --values 1.3";
  const std::string stochastic = nearest + " --stochastic-rounding";
  for (const auto& [setting, idle, busy] : std::vector<std::array<std::string, 3>>{
           {"rounding.bits=1", nearest, stochastic},
           {"rounding.scheme=half-step", "quantise --format e5m2 --round sr --values 1",
            stochastic},
           {"rmask.bits=4", "uniform --shape 4", "dropout --values 1"},
           {"generator.steps=1", nearest, stochastic},
           {"generator.latency=8", stochastic, "normal --shape 4"},
           {"generator.interval=8", nearest, stochastic},
           {"rounding.latency=8", "normal --shape 4", stochastic},
           {"latency.exponential=9", nearest, "exp --values 1"},
           {"exchange.latency=9", nearest + " --tiles 1", "sum --values 1 --shape 1000"},
           {"link.latency=9", nearest, nearest + " --replicas 2"}}) {
    const std::string change = " --set " + setting;
    expectOne(("run " + idle).append(change),
              setting.substr(0, setting.find('=')) + " changed nothing");
    expectNone(("run " + busy).append(change));
  }
}

TEST_F(Notes, ACodeletsOwnInstructionsCountAndNotItsSeeding) {
  directory.write("idle.S", "idle: exitz $mzero\n");
  directory.write("draw.S", "draw: urand64 $a0:1; exitz $mzero\n");
  expectOne("exec idle.S --set generator.kind=lfsr", "generator.kind changed nothing");
  expectNone("exec draw.S --set generator.kind=lfsr");
}

TEST_F(Notes, ASweepNamesOnlyWhatChangedNothingAtEveryPoint) {
  expectOne(
      "sweep quantise --format e4m3fn --round sr --values 1.3 --vary rounding.bits=1,13 "
      "--report r.html",
      "rounding.bits changed nothing.*--random-bits");
  EXPECT_THAT(directory.read("r.html"), HasSubstr("rounding.bits changed nothing"));
  expectNone(
      "sweep cast --to half --values 1.3 --vary rounding.bits=1,13 "
      "--vary stochastic-rounding=off,on");
  expectOne("sweep quantise --format e4m3fn --values 1.3 --vary seed=1,2", "seed changed nothing");
  expectNone("sweep quantise --format e4m3fn --values 1.3 --vary seed=1,2 --vary round=rn,sr");
}

TEST_F(Notes, NameAValueThatItsTypeCannotHold) {
  directory.write("idle.S", "idle: exitz $mzero\n");
  expectOne("run normal --shape 4 --type half --stddev 1e6", "--stddev 1000000 overflows float16");
  expectOne("run normal --shape 4 --type half --stddev 1e-9", "--stddev 1e-09 underflows");
  expectOne("run fill --shape 4 --type half --value -7e4", "--value -70000 overflows");
  expectOne("run dropout --values 1 --type half --scale 1e5", "--scale 100000 overflows");
  expectOne("run exp --type half --values 1,70000,80000", "the value 70000 overflows float16");
  expectOne("run exp --values 1e39", "the value 1e.39 overflows float32");
  expectOne("exec idle.S --buffer 'x=float16[1]:7e4'", "the value 70000 overflows");
  expectOne("exec idle.S --state f16:7e4", "the field 70000 overflows");
  expectNone("run exp --type half --values 65519,inf,nan,0,6e-8");
  expectNone("run normal --shape 4 --stddev 1e6");
}

TEST_F(Notes, SayThatACommaStartsANewItem) {
  expectOne("run uniform --shape 1,000,000", "--shape 1,000,000 is a list");
  expectOne("run uniform --shape 1,024", "--shape 1,024 is a list");
  expectOne("sweep uniform --shape 1 --vary seed=1,000", "--vary seed=1,000 is a list");
  expectNone("run uniform --shape 1,100,0 --out 1,000.npy");
}

TEST_F(Notes, ErrorsAreAgainstFloat64InputsAndSayWhenNarrowingBiasesThem) {
  directory.write("x.npy", npyBytes("<f8", "(20000,)", bytesOf(std::vector(20000, 1 + 0x1p-40))));
  for (const std::string input :
       {"--in x.npy", "--in x.npy --replicas 2", "--values 0x1.0000000001p0 --shape 20000"}) {
    const std::string job = "run quantise --format e=8,m=20 --round sr " + input;
    EXPECT_THAT(notesOf(job), HasSubstr("+0.125 on average, which biases the result"));
    EXPECT_NEAR(summaryOf(job)["rounding"]["mean_error_ulp"], 0.125, 0.012);
  }
  for (const std::string harmless : {"e=8,m=20 --round ru", "float16 --round sr"}) {
    EXPECT_THAT(notesOf("run quantise --in x.npy --format " + harmless),
                testing::Not(HasSubstr("biases")));
  }
  EXPECT_EQ(summaryOf("run cast --to float32 --in x.npy")["rounding"]["mean_error_ulp"], -0x1p-17);
}

}  // namespace
}  // namespace tilesim
