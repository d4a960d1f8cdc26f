// run quantise and run unpack, and what the summary says about rounding.

#include <cmath>

#include "sim/cli/command_line.hpp"

namespace tilesim {
namespace {

using nlohmann::json;
using testing::ContainsRegex;

class Quantise : public CommandLine {
 protected:
  json valuesOf(const std::string& arguments) const {
    return summaryOf("run " + arguments + " --tiles 2 --verify")["outputs"][0]["values"];
  }
  json roundingOf(const std::string& arguments) const {
    return summaryOf("run " + arguments + " --tiles 2")["rounding"];
  }
};

TEST_F(Quantise, GivesValuesOrCodes) {
  EXPECT_EQ(valuesOf("quantise --format e4m3fn --values 1.1,-500"), json({1.125, "-nan"}));
  EXPECT_EQ(valuesOf("quantize --format float8_e4m3fn --values 1.1,-500 --saturate --packed"),
            json({0x39, 0xFE}));
  EXPECT_EQ(valuesOf("quantise --format e=4,m=3,bias=7 --round RZ --values 250 --type float16"),
            json({240}));
  EXPECT_EQ(valuesOf("quantise --format bfloat16 --values 65504 --type float16"), json({65536}));
  EXPECT_EQ(valuesOf("unpack --format e2m1fn --values 7,0x9"), json({6, -0.5}));
}

TEST_F(Quantise, RoundsAFloat64Once) {
  EXPECT_EQ(valuesOf("quantise --format e4m3fn --packed --values 0x1.10000004p0"), json({0x39}));
  EXPECT_EQ(valuesOf("quantise --format e=8,m=23 --values 0x1.00000004p0"), json({1}));
}

TEST_F(Quantise, ListsNeighboursAndProbabilities) {
  const std::string run = "quantise --format e4m3fn --round sr --values ";
  EXPECT_THAT(outputOf("run " + run + "1.96875,-1.96875,1"),
              testing::AllOf(ContainsRegex(" 1.96875 +1.875 +0x3F +2 +0x40 +0.75 "),
                             ContainsRegex("-1.96875 +-2 +0xC0 +-1.875 +0xBF +0.25 "),
                             ContainsRegex(" 1 +1 +0x38 +1 +0x38 +0 +1 +0x38")));
  const json outcomes = roundingOf(run + "1.96875 --shape 4096")["outcomes"];
  ASSERT_EQ(outcomes.size(), 2);
  for (const json& outcome : outcomes) {
    EXPECT_NEAR(outcome["count"].get<double>(), outcome["result"]["code"] == 0x40 ? 3072 : 1024,
                139);
  }
}

TEST_F(Quantise, MeasuresItsErrors) {
  // Errors of -1/4, 1/2 and -1/8 ulp, of which the last is a flush; an overflow; and two that have
  // no error. 464 is a tie that stays in range.
  for (const char* flags : {"", " --packed", " --saturate"}) {
    const json errors = roundingOf(
        std::string("quantise --format e4m3fn --values 1.03125,-464,0x1p-12,465,nan,inf") + flags);
    EXPECT_EQ(errors["measured"], 3);
    EXPECT_DOUBLE_EQ(errors["mean_error_ulp"], 0.125 / 3);
    EXPECT_DOUBLE_EQ(errors["rms_error"], std::sqrt((0x1p-10 + 256 + 0x1p-24) / 3));
    EXPECT_EQ(errors["max_error_ulp"], 0.5);
    EXPECT_EQ(errors["overflowed"], 1);
    EXPECT_EQ(errors["flushed"], 1);
    for (const int bin : {12, 14, 24}) EXPECT_EQ(errors["histogram"][bin], 1);
  }
}

TEST_F(Quantise, APlainCastMeasuresItsErrorsToo) {
  const json half = roundingOf("cast --to float16 --values 0x1.001p0,65520,1e-9,0");
  EXPECT_NEAR(half["mean_error_ulp"], (-0.25 - 1e-9 * 0x1p24) / 3, 1e-8);
  EXPECT_EQ(json({half["overflowed"], half["flushed"]}), json({1, 1}));
  const json byte = roundingOf("cast --to int8 --values 0.5,127.75,128,-129");
  EXPECT_EQ(json({byte["mean_error_ulp"], byte["overflowed"], byte["flushed"]}),
            json({-0.625, 2, 1}));
  EXPECT_EQ(roundingOf("cast --type int32 --to float32 --values 16777217")["mean_error_ulp"], -0.5);
}

TEST_F(Quantise, RefusesWhatWouldHaveNoEffectOrMeaning) {
  const std::string run = "run quantise --values 1 --format ";
  expectRefused("run quantise --values 1", "--format must be given");
  expectRefused(run + "e4m3", "e4m3fn");
  expectRefused(run + "e=4", "both e and m");
  expectRefused(run + "e5m2 --round up", "rn, ru, rd");
  expectRefused(run + "e5m2 --round sr --random-bits 2", "--random-bits needs --round sx");
  expectRefused(run + "e5m2 --round sx --noise-scale 2", "--noise-scale needs --noise");
  expectRefused(run + "e5m2 --round sx --noise normal", "--noise-scale must be given");
  expectRefused(run + "e=8,m=10 --packed", "at most 16 bits");
  expectRefused("run unpack --format e2m1fn --values 0x70", "codes have 4 bits");
  expectRefused("run unpack --format bfloat16 --type uint8 --values 1", "codes are uint16");
  expectRefused("run unpack --format bfloat16 --to float16 --values 1", "does not hold");
}

TEST_F(Quantise, ShowsABiasOfMagnitudesThatTheMeanHides) {
  const json rounding =
      roundingOf("quantise --format e2m1fn --round rz --values 2.25,-2.25,2.75,-2.75");
  EXPECT_EQ(rounding["mean_error_ulp"], 0);
  EXPECT_EQ(rounding["magnitude_bias_ulp"], -0.5);
  EXPECT_DOUBLE_EQ(rounding["standard_error_ulp"], std::sqrt(1.25 / 3 / 4));
  EXPECT_TRUE(roundingOf("quantise --format e5m2 --values 1")["standard_error_ulp"].is_null());
}

TEST_F(Quantise, MxCodesAndScalesUnpackToTheValues) {
  const std::string job = "quantise --format MXFP4-E2M1 --values 60,-13,2,0.75,1,3 --shape 2,3";
  outputOf("run " + job + " --packed --out codes.npy --out scales=scales.npy");
  const json values = valuesOf(job);
  EXPECT_EQ(values, json({48, -12, 0, 0.75, 1, 3}));
  EXPECT_EQ(valuesOf("unpack --format mxfp4_e2m1 --in codes.npy --in scales=scales.npy"), values);
  for (const json& rounding : {roundingOf(job), roundingOf(job + " --packed")}) {
    EXPECT_EQ(rounding["max_error_ulp"], 0.75);  // 60 saturates, where the next value would be 64.
    EXPECT_EQ(rounding["overflowed"], 1);
    EXPECT_EQ(rounding["flushed"], 1);
  }
  EXPECT_THAT(tilesim("run " + job + " --packed --out codes.npy").err,
              ContainsRegex("--out scales="));
  const std::string unpack = "run unpack --in codes.npy --format ";
  expectRefused(unpack + "mxfp4_e2m1", "needs its input scales");
  expectRefused(unpack + "mxfp4_e2m1 --in scales=codes.npy",
                "scales of the shape .2, 1., not .2, 3.");
  expectRefused(unpack + "e2m1fn --in scales=scales.npy", "no input scales");
}

TEST_F(Quantise, InfoListsTheFormats) {
  EXPECT_THAT(outputOf("info formats"), ContainsRegex("e4m3fn +4 +3 +7 +448 +2\\^-6 +2\\^-9 +NaN"));
}

}  // namespace
}  // namespace tilesim
