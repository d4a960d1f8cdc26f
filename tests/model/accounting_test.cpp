// Where cycles and random bits went, worked out by hand.

#include <gtest/gtest.h>

#include "model/test_chip.hpp"

namespace tilesim::test {
namespace {

// The worker starts at 0x4C010. With the bundle at 4 mod 8, its slots are: three single issues and
// an exit, two bundles, two waits for the division, and one penalty for the taken branch.
const std::string kEveryCause = onAllWorkers(R"(
    .align 8
    setzi $m0, 1
 1: { brnzdec $m0, 1b; fnop }
    f32div $a0, $a1, $a2
    nop
    exitz $mzero)");

TEST(Accounts, GiveEachCycleItsCause) {
  for (const Way& way : waysToRun(3)) {
    SCOPED_TRACE(way.name);
    TestChip chip(smallTarget(3), kEveryCause, way.options);
    Schedule schedule = chip.everyTile();
    schedule.supersteps[0].launches.pop_back();
    schedule.supersteps[0].messages = {{{TileId{0}, kData}, 5, {{TileId{1}, kData}}}};
    const RunStatistics statistics = chip.simulation.run(schedule);

    // The supervisor has 12 cycles before the first slot, and 7 after the last.
    constexpr Cycles kCompute = 12 + 9 * 6 + 7;
    const Accounts accounts = statistics.accounts();
    EXPECT_EQ(accounts[Cause::Issue], 2U * 6 * 4);
    EXPECT_EQ(accounts[Cause::DualIssue], 2U * 6 * 2);
    EXPECT_EQ(accounts[Cause::MultiSlotWait], 2U * 6 * 2);
    EXPECT_EQ(accounts[Cause::BranchPenalty], 2U * 6 * 1);
    EXPECT_EQ(accounts[Cause::Supervisor], 2U * (7 + 7));
    EXPECT_EQ(accounts[Cause::IdleWorker], 2U * 5);  // The rest of the rotation of the launch.
    EXPECT_EQ(accounts[Cause::Barrier], kCompute);
    EXPECT_EQ(accounts[Cause::Exchange], 3U * (70 + 5));
    EXPECT_EQ(accounts[Cause::Sync], 3U * 100);
    EXPECT_EQ(statistics.tiles[1].computeCycles, kCompute);
    EXPECT_EQ(statistics.tiles[2].computeCycles, 0U);
  }
}

Profile profileOf(const Target& target, const std::string& text) {
  std::optional<Profile> first;
  for (Way way : waysToRun(target.tiles)) {
    way.options.profile = true;
    TestChip chip(target, text, way.options);
    chip.run();
    if (!first) first = chip.statistics.profile;
    EXPECT_TRUE(chip.statistics.profile == first) << way.name;

    const Accounts accounts = chip.statistics.accounts();
    std::uint64_t charged = 0;
    for (const ProfiledLine& line : first->lines) charged += line.tileCycles;
    EXPECT_EQ(charged, accounts.total() - accounts[Cause::IdleWorker] - accounts[Cause::Barrier] -
                           accounts[Cause::Sync]);
  }
  return *first;
}

TEST(Profile, ChargesWaitsAndPenaltiesToTheirLines) {
  const Profile profile = profileOf(smallTarget(2), kEveryCause);
  const auto costOf = [&](std::string_view mnemonic) {
    for (const ProfiledLine& line : profile.lines) {
      if (line.instruction.find(mnemonic) != std::string::npos)
        return std::vector{line.issues / 12, line.tileCycles / 12};
    }
    return std::vector<std::uint64_t>();
  };
  EXPECT_EQ(costOf("brnzdec"), (std::vector<std::uint64_t>{2, 3}));
  EXPECT_EQ(costOf("f32div"), (std::vector<std::uint64_t>{1, 3}));
}

TEST(Usage, SaysWhatKindsOfInstructionRan) {
  const auto usageOf = [](const std::string& worker) {
    TestChip chip(smallTarget(2), onAllWorkers(worker + "; exitz $mzero; f32sqrt $a0, $a0"));
    chip.run();
    return chip.statistics.usage;
  };
  const Usage nearest = usageOf("f32tof16 $a1, $a0; f32div $a0, $a1, $a2");
  EXPECT_TRUE(nearest.has(trait::kRounds) && nearest.has(LatencyClass::Divide));
  EXPECT_FALSE(nearest.has(trait::kDraws) || nearest.has(LatencyClass::Root));
  EXPECT_FALSE(nearest.stochasticRounding);

  const std::string stochastic = "setzi $a2, 1 << 19; uput $FP_CTL, $a2;";
  EXPECT_FALSE(usageOf(stochastic + "urand32 $a0; f32add $a1, $a0, $a0").stochasticRounding);
  EXPECT_TRUE(usageOf(stochastic + "f32tof16 $a1, $a0").stochasticRounding);
}

TEST(Profile, CountsTheUnitsWork) {
  // The generator is all zeros, so a stochastic rounding adds nothing, and goes down.
  const std::string text = onAllWorkers(R"(
      urand32 $a0; f32v2grand $a0:1
      setzi $a2, 0; f16v4rmask $a0:1, $a0:1, $a2
      setzi $a2, 1; f32v2rmask $a0:1, $a0:1, $a2
      ldconst $a0, 0x3F801FFF; f32tof16 $a1, $a0
      setzi $a2, 1 << 19; uput $FP_CTL, $a2; f32tof16 $a1, $a0
      exitz $mzero)");
  Target target = smallTarget(1, 1);
  const UnitActivity expected{.draws = 5,
                              .bitsMade = 5 * 128UL,
                              .bitsUsed = 32 + 120 + 64 + 32 + 13,
                              .maskLanes = 6,
                              .lanesCleared = 4,
                              .roundingLanes = 2,
                              .roundedUp = 1,
                              .roundedDown = 1};
  EXPECT_TRUE(profileOf(target, text).units == expected);

  target.units = {.generator = {.steps = 1}, .rmask = {4}, .rounding = {3}};
  const UnitActivity narrow = profileOf(target, text).units;
  EXPECT_EQ(narrow.bitsMade, 5U * 64);
  EXPECT_EQ(narrow.bitsUsed, 32U + 64 + 16 + 8 + 3);
}

}  // namespace
}  // namespace tilesim::test
