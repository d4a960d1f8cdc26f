// However a tile is simulated, it ends in the same state at the same cycle.

#include <functional>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "model/random_programs.hpp"
#include "model/test_chip.hpp"

namespace tilesim::test {
namespace {

/// Registers, then generator words, for each context; then memory.
std::vector<std::uint32_t> stateOf(TestChip& chip, unsigned tile, std::size_t dataWords) {
  std::vector<std::uint32_t> state;
  for (unsigned context = 0; context <= kMaxWorkers; ++context) {
    const auto id = static_cast<ContextId>(context);
    for (Register r = 0; r < reg::kCount; ++r) state.push_back(chip.tile(tile).reg(id, r));
    for (unsigned i = 0; i < 4; ++i) state.push_back(chip.tile(tile).generator(id).word(i));
  }
  const std::vector<std::uint32_t> memory = chip.read(tile, kData, dataWords);
  state.insert(state.end(), memory.begin(), memory.end());
  // A scattered store points paused lanes at the first words, and must leave those as they were.
  EXPECT_EQ(chip.read(tile, kMemoryBase, 2), std::vector<std::uint32_t>(2));
  return state;
}

std::string placeOf(std::size_t index) {
  constexpr std::size_t kEach = reg::kCount + 4;
  constexpr std::size_t kAll = kEach * (kMaxWorkers + 1);
  if (index >= kAll) return fmt::format("address {:#x}", kData + 4 * (index - kAll));
  const auto r = static_cast<Register>(index % kEach);
  return fmt::format("context {}, {}", index / kEach,
                     r < reg::kCount ? reg::nameOf(r) : "generator");
}

void expectSameEnd(TestChip& expected, TestChip& actual, unsigned tiles, std::size_t dataWords) {
  ASSERT_TRUE(actual.faults == expected.faults);
  ASSERT_TRUE(actual.workers == expected.workers);
  ASSERT_TRUE(actual.supervisors == expected.supervisors);
  ASSERT_TRUE(std::ranges::equal(actual.workers, expected.workers, {}, &WorkerEvent::accounts,
                                 &WorkerEvent::accounts));
  Accounts inSlices;
  for (const auto* events : {&actual.workers, &actual.supervisors}) {
    for (const WorkerEvent& event : *events) inSlices += event.accounts;
  }
  for (const Cause cause : kCauses) {
    if (!actual.faults.empty() || (cause >= Cause::IdleWorker && cause <= Cause::Sync)) continue;
    ASSERT_EQ(inSlices[cause], actual.statistics.accounts()[cause]) << nameOf(cause);
  }
  ASSERT_EQ(actual.computeCycles, expected.computeCycles);
  ASSERT_EQ(actual.statistics.instructions, expected.statistics.instructions);
  ASSERT_TRUE(actual.statistics.accounts() == expected.statistics.accounts());
  ASSERT_TRUE(actual.statistics.profile == expected.statistics.profile);
  ASSERT_TRUE(actual.statistics.matrix == expected.statistics.matrix);
  ASSERT_TRUE(actual.statistics.usage == expected.statistics.usage);
  ASSERT_EQ(actual.statistics.accounts().total(), actual.statistics.cycles() * tiles);
  // The tiles above one that never finishes are abandoned.
  if (!expected.faults.empty() && expected.faults.back().fault.cause == FaultCause::CycleLimit) {
    tiles = indexOf(expected.faults.back().tile) + 1;
  }
  for (unsigned tile = 0; tile < tiles; ++tile) {
    const auto want = stateOf(expected, tile, dataWords);
    const auto got = stateOf(actual, tile, dataWords);
    if (got == want) continue;
    const auto [wrong, right] = std::ranges::mismatch(got, want);
    FAIL() << fmt::format("tile {}, {}: {:#x}, not {:#x}", tile, placeOf(wrong - got.begin()),
                          *wrong, *right);
  }
}

/// Runs the program in every way. Returns the clocked run's faults.
std::vector<FaultReport> expectOneAnswer(const Target& target, const std::string& text,
                                         const std::vector<std::vector<std::uint32_t>>& data,
                                         const SimulationOptions& options = {.profile = true}) {
  SCOPED_TRACE(text);
  const std::shared_ptr<const Program> program = assembleFor(target, text);
  std::unique_ptr<TestChip> reference;
  for (Way way : waysToRun(target.tiles)) {
    SCOPED_TRACE(way.name);
    way.options.profile = options.profile;
    way.options.maxCycles = options.maxCycles;
    auto chip = std::make_unique<TestChip>(target, program, way.options);
    for (unsigned tile = 0; tile < target.tiles; ++tile) {
      chip->write(tile, kData, data[tile]);
      const std::uint32_t* word = &data[tile].back();
      for (unsigned worker = 0; worker < target.workers; ++worker) {
        chip->tile(tile).setGenerator(
            workerId(worker), {0x9E3779B97F4A7C15 * (tile + 1), 0xD1B54A32D192ED03 * (worker + 1)});
        for (Register r = reg::a(0); r < reg::a(8); ++r)
          chip->tile(tile).reg(workerId(worker), r) = *word--;
      }
    }
    chip->run();
    if (reference) {
      expectSameEnd(*reference, *chip, target.tiles, data.front().size());
    } else {
      reference = std::move(chip);
    }
  }
  return reference->faults;
}

/// Most tiles share most settings, so that groups part and meet, but do not simply shatter.
std::vector<std::vector<std::uint32_t>> dataFor(ProgramMaker& maker, unsigned tiles) {
  std::vector<std::uint32_t> common(ProgramMaker::kSettings + ProgramMaker::kArenaWords);
  const unsigned corners = maker.oneIn(2) ? 0 : maker.below(ProgramMaker::kKindsOfWord);
  for (std::size_t i = 0; i < common.size(); ++i) {
    common[i] = i < ProgramMaker::kSettings ? maker.below(5) : maker.word(corners);
  }
  const unsigned oddsOfDiffering = std::array{1000U, 60U, 8U}.at(maker.below(3));
  std::vector<std::vector<std::uint32_t>> data(tiles, common);
  for (std::vector<std::uint32_t>& own : data) {
    const auto arena = own.begin() + ProgramMaker::kSettings;
    std::rotate(arena, arena + maker.below(ProgramMaker::kArenaWords), own.end());
    for (unsigned i = 0; i < ProgramMaker::kSettings; ++i) {
      if (maker.oneIn(oddsOfDiffering)) own[i] = maker.below(5);
    }
  }
  return data;
}

TEST(OneAnswer, RandomPrograms) {
  constexpr unsigned kPrograms = 240;
  unsigned halted = 0;
  for (unsigned seed = 0; seed < kPrograms && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const Generation generation = seed % 7 < 3 ? Generation::Ipu21 : Generation::Ipu2;
    ProgramMaker maker(seed, seed % 5 == 4, generation);
    Target target =
        smallTarget(16 + maker.below(6), std::array{6U, 6U, 1U, 4U, 8U}.at(maker.below(5)));
    target.generation = generation;
    if (maker.oneIn(4)) target.set("latency.get", 2);
    if (maker.oneIn(4)) target.set("latency.supervisor", 1 + maker.below(9));
    if (seed % 8 == 2) target.set("generator.interval", 2 + seed / 8 % 7);
    if (seed % 8 == 4) target.set("rounding.latency", 2 + seed / 8 % 3);
    if (seed % 8 == 7) {
      for (const TargetParameter& parameter : targetParameters()) {
        if (!parameter.key.starts_with('r') && !parameter.key.starts_with("generator")) continue;
        const unsigned values = std::min(parameter.max - parameter.min + 1, 12U);
        target.set(parameter.key, parameter.min + maker.below(values));
      }
    }
    const std::string text = maker.program(seed % 3 == 0);
    halted +=
        expectOneAnswer(target, text, dataFor(maker, target.tiles), {.profile = seed % 2 == 1})
                .empty()
            ? 0
            : 1;
  }
  // The programs are worth little if hardly any fault, or hardly any finish.
  EXPECT_GT(halted, kPrograms / 10);
  EXPECT_LT(halted, kPrograms / 2);
}

/// Each worker goes round a loop a random number of times, then stores a word of its own and does
/// one thing more. The tiles part so often that the workers run ahead, unless that thing forbids
/// it.
TEST(OneAnswer, WorkersThatKeepBranchingApart) {
  const std::string worker = R"(
        get $m0, $WSR; setzi $m3, 11; setzi $m5, 0
    1:  urand32 $a0; atom $m1, $a0; add $m5, $m5, 1; brneg $m1, 1b
        and $m1, $m1, 3; f32div $a1, $a0, $a2
        .align 8; {{ rpt $m1, 0; fnop }}; {{ add $m5, $m5, 2; f16v2add $a2, $a2, $a0 }}
        mul $m2, $m3, 32; add $m2, $m2, $mvertex_base; stm32 $m5, $m2, $m0
        {}
        brnzdec $m3, 1b
        exitneg $m5)";
  struct Case {
    std::string_view extra;
    bool halts;
  };
  const Target target = smallTarget(19);
  ProgramMaker maker(2);
  const auto data = dataFor(maker, target.tiles);
  for (const auto [extra, halts] : std::to_array<Case>({
           {"nop", false},
           {"shl $m4, $m1, 9; add $m4, $m4, $m2; stm32 $m5, $m4, $m0", false},  // Scattered.
           {"st32 $m5, $mvertex_base, 200", false},                             // A race of writes.
           {"ld32 $m4, $m2, 2; add $m5, $m5, $m4", false},                      // And of a read.
           {"brnz $m3, 2f; get $m6, $COUNT_L; 2:", false},
           {"brnz $m3, 2f; put $DBG_DATA, $m5; get $m6, $DBG_DATA; 2:", false},
           // The others spin until worker 5 has made this pass.
           {"2: ld32 $m4, $m2, 5; cmpult $m4, $m4, 200; brz $m4, 2b", false},
           {"cmpeq $m4, $m5, 50; brz $m4, 2f; trap 0; 2:", true},
           {"cmpeq $m4, $m5, 50; 2: brnz $m4, 2b", true},
           {"setzi $a3, 7; uput $FP_CTL, $a3", true},
       })) {
    const std::string text = onAllWorkers(fmt::format(fmt::runtime(worker), extra));
    EXPECT_EQ(expectOneAnswer(target, text, data, {.maxCycles = 60'000, .profile = true}).empty(),
              !halts)
        << extra;
  }
}

/// Each vector kernel meets each kind of operand in all its lanes at once: one rare value would
/// otherwise send most of them to the scalar behaviour.
TEST(OneAnswer, EveryInstructionOnEveryKindOfOperand) {
  constexpr unsigned kCases = 4 * ProgramMaker::kKindsOfWord;
  constexpr unsigned kCaseWords = 16;
  constexpr unsigned kFirstCase = ProgramMaker::kSettings + ProgramMaker::kArenaWords;
  Target target = smallTarget(16, 2);
  ProgramMaker maker(1);
  std::vector<std::vector<std::uint32_t>> data = dataFor(maker, target.tiles);
  for (std::vector<std::uint32_t>& own : data) {
    own[0] = 0;
    for (unsigned i = 0; i < ProgramMaker::kArenaWords; ++i) {
      own[ProgramMaker::kSettings + i] =
          maker.word(i / kWeightRegisters % ProgramMaker::kKindsOfWord);
    }
    for (unsigned i = 0; i < target.workers * kCases * kCaseWords; ++i) {
      own.push_back(maker.word(i / kCaseWords % ProgramMaker::kKindsOfWord));
    }
  }

  // Worker 1 rounds stochastically. Each case's results and flags replace its operands.
  const std::string text = R"(
    .macro MOVE op32, op64
      .irp i, 0, 1, 2, 3, 4, 5; \op32 $m\i, $m10, \i; .endr
      .irp i, 0, 1, 2, 3; \op64 $ap\i, $m10, 3 + \i; .endr
    .endm
    get $m0, $WSR; shl $m1, $m0, 19; mul $m0, $m0, {0}; setzi $m10, {1}; add $m10, $m10, $m0
    st32 $m1, $m10, 15; ld32 $a0, $m10, 15; uput $FP_CTL, $a0
    .rept {2} / 6
    .irp kind, 0, 1, 2, 3, 4, 5
      {3}
      MOVE ld32, ld64
      uput $TAS, $a7
      {4}
      MOVE st32, st64
      uget $a0, $FP_STS; st32 $a0, $m10, 14; setzi $a0, 15 >> (\kind % 2); uput $FP_CLR, $a0
      add $m10, $m10, 64
    .endr
    .endr
    exitz $mzero)";
  // Each tile has weights of one kind, and its own FP8 modes.
  const std::string weights = fmt::format(R"(.supervisor
    get $m1, $TILE_ID; mul $m2, $m1, 512; setzi $m3, DATA + {}; add $m2, $m2, $m3; put $CCCSLOAD, $m2
    .set WORD, 0; .rept 32; ld128putcs WORD; .set WORD, WORD + 2; .endr
  )",
                                          4 * ProgramMaker::kSettings);
  const std::string fp8Modes = "put $FP_INFMT, $m1; sub $m1, $m1, 10; put $FP_ISCL, $m1\n";
  for (const Opcode* row : ProgramMaker::straightRows()) {
    target.generation = row->isOn(Generation::Ipu2) ? Generation::Ipu2 : Generation::Ipu21;
    const std::string variants = fmt::format(".if \\kind % 2; {}; .else; {}; .endif",
                                             maker.instruction(*row), maker.instruction(*row));
    const std::vector<FaultReport> faults =
        expectOneAnswer(target,
                        (target.generation == Generation::Ipu2 ? weights : weights + fp8Modes) +
                            onAllWorkers(fmt::format(fmt::runtime(text), 4 * kCases * kCaseWords,
                                                     kData + 4 * kFirstCase, kCases,
                                                     ProgramMaker::aimAtArena(), variants)),
                        data);
    EXPECT_TRUE(faults.empty() || row->has(trait::kNotInRepeat));  // A CSR may turn traps on.
    ASSERT_FALSE(HasFailure()) << row->mnemonic;
  }
}

}  // namespace
}  // namespace tilesim::test
