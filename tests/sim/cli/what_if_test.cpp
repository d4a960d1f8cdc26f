#include "sim/cli/command_line.hpp"

namespace tilesim {
namespace {

using testing::ContainsRegex;

class WhatIf : public CommandLine, public testing::WithParamInterface<const char*> {};

TEST_P(WhatIf, ChangesTheRunAndStillVerifies) {
  const std::string change = std::string(" --verify --set ") + GetParam();
  bool changesSomething = false;
  for (const std::string job :
       {"dropout --values 1.7 --keep 0.7 --type float16", "truncated-normal --type float16",
        "log-uniform", "cast --values 1.00029 --to float16",
        "quantise --values 1.3 --format e5m2 --round sr"}) {
    const std::string run = "run " + job + " --shape 401 --tiles 3 --stochastic-rounding --out ";
    const auto before = summaryOf(run + "mk2.npy");
    const auto after = summaryOf((run + "fast.npy").append(change));
    EXPECT_EQ(after["verified"], true) << job;
    EXPECT_EQ(summaryOf((run + "clocked.npy --clocked all").append(change))["steps"],
              after["steps"])
        << job;
    changesSomething |= after["cycles"] != before["cycles"] ||
                        directory.read("fast.npy") != directory.read("mk2.npy");
  }
  EXPECT_TRUE(changesSomething);
}

INSTANTIATE_TEST_SUITE_P(, WhatIf,
                         testing::Values("workers=4", "sync.cycles=7", "exchange.latency=0",
                                         "exchange.bytes_per_cycle=1", "latency.exponential=9",
                                         "latency.supervisor=2", "generator.kind=xoroshiro128+",
                                         "generator.kind=LFSR", "generator.steps=1",
                                         "generator.steps=3", "generator.latency=4", "rmask.bits=3",
                                         "generator.interval=5", "rounding.latency=3",
                                         "rounding.bits=2",
                                         "rounding.bits=1 --set rounding.scheme=half-step",
                                         "rounding.bits=0 --set rounding.scheme=nearest-even"));

class Profile : public CommandLine {};

TEST_F(Profile, CausesAddUpAndLinesAccountForTheIssues) {
  const auto summary = summaryOf("run dropout --shape 5000 --tiles 40 --keep 0.25 --profile");
  const auto total = [](const nlohmann::json& accounts) {
    std::uint64_t sum = 0;
    for (const auto& count : accounts) sum += count.get<std::uint64_t>();
    return sum;
  };
  const auto& accounts = summary["accounts"];
  EXPECT_EQ(total(accounts), 40 * summary["cycles"]["total"].get<std::uint64_t>());
  for (const auto& step : summary["steps"]) {
    EXPECT_EQ(total(step["accounts"]), 40 * step["cycles"].get<std::uint64_t>());
  }
  const auto& units = summary["profile"]["units"];
  EXPECT_GE(units["mask_lanes"], 5000);
  EXPECT_NEAR(units["lanes_cleared"].get<double>() / units["mask_lanes"].get<double>(), 0.75, 0.03);
  EXPECT_EQ(summary["profile"]["tile_bytes"].size(), 40);
  EXPECT_EQ(summaryOf("run dropout --shape 5000 --tiles 40 --keep 0.25")["accounts"], accounts);
}

TEST_F(Profile, AnnotatesAUsersSource) {
  directory.write("k.S", "go:\n  .rept 3\n  f32sqrt $a0, $a1 // slow\n  .endr\n  exitz $mzero\n");
  // Three roots of five slots each, on six workers.
  EXPECT_THAT(outputOf("exec k.S --profile"),
              ContainsRegex("\n +90 +[0-9.]+% +18 +3 +f32sqrt .a0, .a1 // slow\n"));
}

}  // namespace
}  // namespace tilesim
