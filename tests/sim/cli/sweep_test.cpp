#include <cmath>
#include <thread>

#include "sim/cli/command_line.hpp"
#include "sim/cli/csv_table.hpp"

namespace tilesim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Sweep : public CommandLine {
 protected:
  std::vector<Record> rowsOf(const std::string& arguments, int status = 0) const {
    const Outcome outcome = tilesim("sweep " + arguments + " --csv rows.csv");
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return parseCsv(directory.read("rows.csv"));
  }

  static std::vector<std::string> column(const std::vector<Record>& rows, const std::string& name) {
    std::vector<std::string> cells;
    cells.reserve(rows.size());
    for (const Record& row : rows) cells.push_back(row.at(name));
    return cells;
  }
};

TEST_F(Sweep, EachRowIsWhatRunGives) {
  const std::string job = "quantise --format e4m3fn --values 1.3 --shape 500 --tiles 3 --seed 5";
  const auto rows = rowsOf(job + " --verify --vary round=rn,sr --vary Workers=2..3,8");
  EXPECT_THAT(column(rows, "round"), ElementsAre("rn", "rn", "rn", "sr", "sr", "sr"));
  EXPECT_THAT(column(rows, "workers"), ElementsAre("2", "3", "8", "2", "3", "8"));
  for (const Record& row : rows) {
    const auto run = summaryOf("run " + job + " --round " + row.at("round") +
                               " --set workers=" + row.at("workers"));
    for (const std::string kind : {"total", "compute", "exchange", "sync"}) {
      EXPECT_EQ(row.at("cycles_" + kind), run["cycles"][kind].dump());
    }
    EXPECT_EQ(std::stod(row.at("mean_error_ulp")), run["rounding"]["mean_error_ulp"]);
    EXPECT_EQ(row.at("status"), "ok");
  }
}

TEST_F(Sweep, IsTheSameOnAnyNumberOfThreadsAndOnStandardOutput) {
  const std::string grid =
      "normal --shape 3000 --vary tiles=1..9 --vary stochastic-rounding=off,on";
  EXPECT_EQ(rowsOf(grid + " --threads 1").size(), 18);
  EXPECT_EQ(outputOf("sweep " + grid + " --threads 5"), directory.read("rows.csv"));
}

TEST_F(Sweep, SplitsOnSemicolonsWhereValuesHaveCommas) {
  const auto rows = rowsOf("quantise --values 1.3 --vary 'format=e=4,m=3;e=5,m=2;'");
  EXPECT_THAT(column(rows, "format"), ElementsAre("e=4,m=3", "e=5,m=2"));
  EXPECT_THAT(column(rows, "status"), testing::Each("ok"));
}

TEST_F(Sweep, ARangeMayBeNegative) {
  EXPECT_THAT(column(rowsOf("uniform --shape 2 --vary min=-2..0"), "min"),
              ElementsAre("-2", "-1", "0"));
}

TEST_F(Sweep, AFailedPointIsARowWithItsReason) {
  const auto rows = rowsOf("dropout --shape 64 --vary keep=2,0.5 --vary max-cycles=9,1e6", 1);
  EXPECT_THAT(column(rows, "status"), ElementsAre("failed", "failed", "failed", "ok"));
  EXPECT_THAT(column(rows, "reason"),
              ElementsAre(HasSubstr("keep"), HasSubstr("keep"), HasSubstr("tile 0"), ""));
  EXPECT_EQ(rows[0].at("cycles_total"), "");
}

TEST_F(Sweep, FormulasStayTextAndNegativeNumbersStayNumbers) {
  const auto rows = rowsOf("normal --shape 4 --vary 'mean=-1.5;=1+1;@a;-2+3;a\"b,c'", 1);
  EXPECT_THAT(column(rows, "mean"), ElementsAre("-1.5", "'=1+1", "'@a", "'-2+3", "a\"b,c"));
  EXPECT_THAT(rows[1].at("reason"), testing::StartsWith("'--mean: "));
}

TEST_F(Sweep, BadUsageLeavesAnEarlierFileAlone) {
  directory.write("rows.csv", "earlier");
  const std::string sweep = "sweep uniform --csv rows.csv --shape 4 ";
  expectRefused(sweep, "needs --vary");
  expectRefused(sweep + "--vary wrokers=1,2", "did you mean workers");
  expectRefused(sweep + "--vary workers", "is not NAME=");
  expectRefused(sweep + "--vary seed=3..1", "runs backwards");
  expectRefused(sweep + "--vary workers=", "has no values");
  expectRefused(sweep + "--vary seed=1 --vary seed=2", "seed is given twice");
  expectRefused(sweep + "--vary seed=0..999 --vary modifier=0..999", "at most 100000 points");
  expectRefused(sweep + "--vary seed=0..18446744073709551615", "at most 100000 points");
  expectRefused(sweep + "--vary seed=1,2 --max x", "--max");
  expectRefused(sweep + "--vary seed=1,2 --report absent/r.html", "cannot write");
  EXPECT_EQ(directory.read("rows.csv"), "earlier");
}

TEST_F(Sweep, RowsAppearAsTheyFinishAndSurviveCtrlC) {
  const pid_t child = start("sweep uniform --shape 4 --vary repeat=1,2,1e9 --csv rows.csv");
  while (parseCsv(directory.read("rows.csv")).size() < 2) std::this_thread::yield();
  kill(child, SIGINT);
  EXPECT_EQ(finish(child).status, 128 + SIGINT);
  EXPECT_THAT(column(parseCsv(directory.read("rows.csv")), "repeat"), ElementsAre("1", "2"));
  EXPECT_THAT(directory.names(), ElementsAre("rows.csv"));
}

TEST_F(Sweep, OnlyAWholeSweepReplacesEarlierFiles) {
  directory.write("rows.csv", "earlier rows");
  directory.write("r.html", "earlier curves");
  const std::string sweep = "sweep uniform --shape 4 --tiles 1 --csv rows.csv --report r.html ";
  const auto expectPartOnly = [&] {
    EXPECT_EQ(directory.read("rows.csv"), "earlier rows");
    EXPECT_EQ(directory.read("r.html"), "earlier curves");
    EXPECT_THAT(directory.read("partial-rows.csv"), testing::EndsWith("\n"));
    EXPECT_THAT(directory.names(), ElementsAre("partial-rows.csv", "r.html", "rows.csv"));
  };

  const pid_t child = start(sweep + "--vary repeat=1,2,1e9");
  while (parseCsv(directory.read("partial-rows.csv")).size() < 2) std::this_thread::yield();
  kill(child, SIGINT);
  EXPECT_THAT(finish(child).err, testing::HasSubstr("/partial-rows.csv"));
  expectPartOnly();

  // The disk fills among the rows, and then in the report.
  for (const char* points : {"--vary seed=0..99", "--vary seed=0,1"}) {
    EXPECT_THAT(finish(start(sweep + points, "ulimit -f 2;")).err,
                testing::HasSubstr("File too large"));
    expectPartOnly();
  }

  outputOf(sweep + "--vary seed=0,1");
  EXPECT_EQ(parseCsv(directory.read("rows.csv")).size(), 2);
  EXPECT_THAT(directory.names(), ElementsAre("r.html", "rows.csv"));
}

/// Over every pattern of the 13 bits that a half lacks, and every value of the random bits.
double enumeratedBias(int bits, const std::string& scheme) {
  constexpr int kPatterns = 1 << 13;
  const int steps = 1 << bits;
  double error = 0;
  for (int pattern = 0; pattern < kPatterns; ++pattern) {
    const double fraction = static_cast<double>(pattern) / kPatterns;
    const double scaled = fraction * steps;
    const double cut = scheme == "truncate"    ? std::floor(scaled)
                       : scheme == "half-step" ? std::floor(scaled + 0.5)
                                               : std::nearbyint(scaled);
    for (int noise = 0; noise < steps; ++noise) error += (cut + noise >= steps ? 1 : 0) - fraction;
  }
  return error / kPatterns / steps;
}

// The study in docs/studies/random-bits.md, with fewer samples.
TEST_F(Sweep, TheMeasuredBiasOfFewRandomBitsIsTheEnumeratedOne) {
  constexpr double kSamples = 1 << 21;
  outputOf("run uniform --shape 2097152 --min 1 --max 2 --seed 1 --out x.npy");
  const auto rows = rowsOf(
      "cast --in x.npy --to float16 --stochastic-rounding --tiles 64 --vary rounding.bits=1..7 "
      "--vary rounding.scheme=truncate,half-step,nearest-even");
  ASSERT_EQ(rows.size(), 21);
  for (const Record& row : rows) {
    const double exact =
        enumeratedBias(std::stoi(row.at("rounding.bits")), row.at("rounding.scheme"));
    const double deviation = std::stod(row.at("rms_error_ulp")) / std::sqrt(kSamples);
    EXPECT_NEAR(std::stod(row.at("mean_error_ulp")), exact, 5 * deviation)
        << row.at("rounding.bits") << " bits, " << row.at("rounding.scheme");
  }
}

}  // namespace
}  // namespace tilesim
