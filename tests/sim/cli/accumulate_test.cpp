#include <cmath>

#include "sim/cli/command_line.hpp"
#include "sim/cli/csv_table.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

class Sums : public CommandLine {
 protected:
  Json sumsOf(const std::string& arguments) const {
    return summaryOf("run accumulate --tiles 4 --verify " + arguments)["rounding"]["sums"];
  }
};

TEST_F(Sums, TheHarmonicSumStagnatesUnlessItHasEnoughRandomBits) {
  const std::string harmonic = "--series harmonic --shape 12,20000 --format float16 ";
  const Json nearest = sumsOf(harmonic);
  EXPECT_EQ(nearest["mean_sum"], 7.0859375);
  EXPECT_NEAR(nearest["mean_exact_sum"], std::log(20000.5) + 0.5772156649, 1e-9);
  const std::string unit = harmonic + "--round unit --stochastic-rounding ";
  EXPECT_NEAR(sumsOf(unit + "--set rounding.bits=1 --set rounding.scheme=nearest-even")["mean_sum"],
              7.78, 0.05);
  for (const std::string& cured : {unit, harmonic + "--round sr"}) {
    const Json interval = sumsOf(cured)["mean_error_interval"];
    EXPECT_LT(interval[0], 0);
    EXPECT_GT(interval[1], 0);
    EXPECT_LT(interval[1], 0.2);
  }
}

TEST_F(Sums, TheIntervalIsStudents) {
  // The errors are 0, -1 and -2, and with two degrees of freedom t is 4.3027.
  const Json sums = sumsOf("--format e2m1fn --shape 3,2 --values 3,3,4,3,4,4");
  EXPECT_EQ(sums["mean_error"], -1);
  EXPECT_NEAR(sums["mean_error_interval"][1], -1 + 4.3027 / std::sqrt(3), 1e-4);
  EXPECT_TRUE(sumsOf("--format e2m1fn --values 4,3")["mean_error_interval"].is_null());
}

TEST_F(Sums, ReplicasThatRepeatOneAnotherDoNotNarrowTheInterval) {
  const std::string job = "--series harmonic --shape 5,300 --format e5m2 --round sr ";
  EXPECT_NEAR(sumsOf(job + "--replicas 3")["mean_error_interval"][0],
              sumsOf(job)["mean_error_interval"][0], 1e-9);
}

TEST_F(Sums, ASecondInputMakesADotProduct) {
  outputOf("run fill --shape 3 --value 0.5 --out y.npy");
  outputOf("run accumulate --format float16 --values 1,2,3,4,5,6 --shape 2,3 --out partials=p.npy");
  outputOf("run cast --to float32 --values 1,2,3,4,5,6 --shape 2,3 --out x.npy");
  const Json summary =
      summaryOf("run accumulate --format bfloat16 --in x.npy --in y=y.npy --verify");
  EXPECT_EQ(summary["outputs"][0]["values"], Json({3, 7.5}));
  EXPECT_EQ(summary["outputs"][1]["values"], Json({0.5, 1.5, 2, 4.5}));
  EXPECT_EQ(summary["rounding"]["growth"][1]["mean_exact_sum"], 3);
  EXPECT_EQ(summary["rounding"]["max_error_ulp"], 0);
}

TEST_F(Sums, ShowingTheGrowthCostsNoCycle) {
  const std::string job = "run accumulate --series basel --shape 4,500 --format e5m2 --tiles 2";
  EXPECT_EQ(summaryOf(job)["cycles"],
            summaryOf(job + " --report r.html --out partials=p.npy")["cycles"]);
}

TEST_F(Sums, ASweepHasTheIntervalAndTheRandomBits) {
  const std::string job =
      "accumulate --series harmonic --shape 6,200 --format float16 --tiles 1 "
      "--round unit --stochastic-rounding --profile ";
  const std::vector<Record> rows = parseCsv(outputOf("sweep " + job + "--vary rounding.bits=3,4"));
  const Record& row = rows.at(1);
  const Json rounding = summaryOf("run " + job + "--set rounding.bits=4")["rounding"];
  EXPECT_EQ(std::stod(row.at("mean_error_low")), rounding["sums"]["mean_error_interval"][0]);
  EXPECT_EQ(std::stod(row.at("mean_error_high")), rounding["sums"]["mean_error_interval"][1]);
  EXPECT_EQ(std::stod(row.at("standard_error_ulp")), rounding["standard_error_ulp"]);
  EXPECT_EQ(std::stoi(row.at("random_bits_used")) - std::stoi(rows[0].at("random_bits_used")),
            6 * 200);
}

TEST_F(Sums, ASerialGeneratorMakesBitsCostCycles) {
  const std::string sweep =
      "sweep accumulate --series harmonic --shape 12,2000 --format float16 --tiles 1 "
      "--round unit --stochastic-rounding --vary rounding.bits+generator.interval=1,8";
  const std::vector<Record> rows = parseCsv(outputOf(sweep));
  ASSERT_EQ(rows.size(), 2);
  // Six workers each draw once for a term, in the 18 cycles of their loop or else 8 cycles apart.
  EXPECT_NEAR(std::stod(rows[0].at("cycles_total")) / 2000, 18, 4);
  EXPECT_NEAR(std::stod(rows[1].at("cycles_total")) / 2000, 48, 4);
  EXPECT_GT(std::stod(rows[0].at("rms_error")), 10 * std::stod(rows[1].at("rms_error")));
  expectRefused(sweep + " --vary rounding.bits=2", "rounding.bits is given twice");
}

TEST_F(Sums, SayWhatIsWrong) {
  const std::string run = "run accumulate --format float16 ";
  expectRefused(run + "--series harmonic", "--shape");
  expectRefused(run + "--series harmonic --values 1,2", "--series makes the input x");
  expectRefused(run + "--series harmonik --shape 9", "did you mean harmonic");
  expectRefused(run + "--values 1,2 --values y=1,2,3", "one row of 2");
  expectRefused(run + "--values 1,2 --values bits=1,2", "sr and sx");
  expectRefused("run accumulate --format mxint8 --values 1", "format of blocks");
  EXPECT_THAT(tilesim(run + "--values 60000,60000").err, HasSubstr("1 of 1 sums overflowed"));
  EXPECT_THAT(tilesim(run + "--values 1,nan --shape 2,1").err, HasSubstr("1 of 2 rows"));
  EXPECT_THAT(tilesim(run + "--values 1 --stochastic-rounding").err,
              HasSubstr("only with --round unit"));
}

}  // namespace
}  // namespace tilesim
