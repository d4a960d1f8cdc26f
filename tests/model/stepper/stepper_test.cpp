#include "core/stepper.hpp"

#include <gmock/gmock.h>

#include "model/random_programs.hpp"
#include "model/test_chip.hpp"

namespace tilesim::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::size_t kDataWords = ProgramMaker::kSettings + ProgramMaker::kArenaWords;

std::vector<std::uint32_t> wordsOf(TileView tile) {
  std::vector<std::uint32_t> words(kDataWords);
  tile.read(kData, std::as_writable_bytes(std::span(words)));
  for (unsigned i = 0; i <= kMaxWorkers; ++i) {
    for (Register r = 0; r < reg::kCount; ++r) words.push_back(tile.reg(workerId(i), r));
    for (unsigned n = 0; n < 4; ++n) words.push_back(tile.generator(workerId(i)).word(n));
  }
  for (unsigned i = 0; i < kTileRegisters; ++i) {
    words.push_back(tile.reg(static_cast<TileRegister>(i)));
  }
  return words;
}

void fill(TileView tile, ProgramMaker& maker) {
  std::vector<std::uint32_t> words;
  while (words.size() < ProgramMaker::kSettings) words.push_back(maker.below(4));
  while (words.size() < kDataWords) words.push_back(maker.word(maker.below(3)));
  tile.write(kData, std::as_bytes(std::span(words)));
  for (unsigned worker = 0; worker < 6; ++worker) tile.setGenerator(workerId(worker), {worker, 9});
}

void runToEnd(Stepper& stepper) {
  while (stepper.isRunning()) stepper.step();
}

void startWorkers(Stepper& stepper, const std::string& worker) {
  stepper.load(assembleFor(stepper.target(), onAllWorkers(worker)));
  stepper.start(kMemoryBase, kData);
  while (stepper.core().control().nextIssuer() != workerId(0)) stepper.step();
}

TEST(Stepper, EndsAsAChipsTileDoesAndAgainFromASnapshot) {
  const Target target = smallTarget(1);
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    ProgramMaker maker(seed);
    TestChip chip(target, maker.program(seed % 3 == 0), {.lockStep = false});
    fill(chip.tile(0), maker);
    const TileImage image(chip.tile(0), target.memoryMap());
    chip.run();

    Stepper stepper(target);
    stepper.become({}, image, std::make_shared<Code>(chip.program, target), chip.computeBegin);
    stepper.start(kMemoryBase, kData);
    for (Cycles i = 0; i < chip.computeCycles / 2; ++i) stepper.step();
    const Stepper::Snapshot halfway = stepper.snapshot();
    Stepper other(target);
    other.restore(halfway);
    for (Stepper* each : {&stepper, &stepper, &other}) {
      runToEnd(*each);
      EXPECT_EQ(each->cycle(), chip.computeBegin + chip.computeCycles);
      EXPECT_TRUE(each->fault() ==
                  (chip.faults.empty() ? std::nullopt : std::optional(chip.faults.front())));
      EXPECT_TRUE(wordsOf(each->view()) == wordsOf(chip.tile(0)));
      stepper.restore(halfway);
    }
  }
}

TEST(Stepper, TakesAGeneratorThatIsSetDuringARun) {
  Stepper stepper(smallTarget(1));
  startWorkers(stepper, "urand64 $a0:1; exitz $mzero");
  GeneratorState state{3, 4};
  stepper.view().setGenerator(workerId(0), state);
  EXPECT_TRUE(stepper.step().effects.draw == draw(state));
  EXPECT_TRUE(stepper.view().generator(workerId(0)) == state);
}

TEST(Stepper, InjectsOneDrawAndLeavesTheStreamAlone) {
  Stepper stepper(smallTarget(1, 1));
  GeneratorState state{3, 4};
  stepper.view().setGenerator(workerId(0), state);
  stepper.injectDraw(workerId(0), {0x1234, 0});
  startWorkers(stepper, "setzi $m0, 1; urand32 $a0; urand32 $a1; exitz $mzero");
  runToEnd(stepper);
  draw(state);
  EXPECT_EQ(stepper.view().reg(workerId(0), reg::a(0)), 0x1234U);
  EXPECT_EQ(stepper.view().reg(workerId(0), reg::a(1)), static_cast<std::uint32_t>(draw(state).r0));
}

TEST(Stepper, IssuesInAnyOrderThatItIsAskedFor) {
  Stepper stepper(smallTarget(1));
  startWorkers(stepper,
               "get $m0, $WSR; ld32 $m1, $mvertex_base, $mzero, 0; mul $m1, $m1, 10; "
               "add $m1, $m1, $m0; st32 $m1, $mvertex_base, $mzero, 0; exitz $mzero");
  for (const unsigned worker : {5, 3, 1, 0, 2, 4}) {
    EXPECT_THROW(stepper.stepOutOfTurn(ContextId::Supervisor), Error);
    while (stepper.isActive(workerId(worker))) {
      EXPECT_EQ(stepper.stepOutOfTurn(workerId(worker)).issuer, workerId(worker));
    }
  }
  EXPECT_THAT([&] { stepper.stepOutOfTurn(workerId(2)); },
              ThrowsMessage<Error>(HasSubstr("worker 2 is not running")));
  stepper.stepOutOfTurn(ContextId::Supervisor);
  stepper.stepOutOfTurn(ContextId::Supervisor);
  EXPECT_FALSE(stepper.isRunning());
  EXPECT_EQ(wordsOf(stepper.view()).front(), 531024U);
}

TEST(Stepper, ReadsEachWorkerCsrAsAnInstructionDoes) {
  for (const csr::Name& name : csr::names()) {
    if (name.onlyIn == ContextKind::Supervisor) continue;
    SCOPED_TRACE(name.name);
    Stepper stepper(smallTarget(1));
    const std::string read = name.index < csr::kUpper ? "get $m0, $" : "uget $a0, $";
    startWorkers(stepper, read + std::string(name.name));
    for (Register r = reg::kFpStatus; r < reg::kCount; ++r) stepper.view().reg(workerId(0), r) = r;
    stepper.view().setGenerator(workerId(0), {0x100000002, 0x300000004});
    const std::optional<std::uint32_t> value = stepper.readCsr(workerId(0), name.index);
    const Effects effects = stepper.step().effects;
    EXPECT_EQ(value,
              effects.fault ? std::nullopt : std::optional(effects.registers.begin()->value));
  }
}

TEST(Stepper, RefusesCallsThatAreOutOfPlace) {
  Stepper stepper(smallTarget(1), TileId{7});
  EXPECT_THROW(stepper.start(kMemoryBase), Error);
  EXPECT_THROW(stepper.step(), Error);
  startWorkers(stepper, "trap 1");
  EXPECT_THROW(stepper.start(kMemoryBase), Error);
  EXPECT_THROW(stepper.setPc(workerId(0), 4), Error);
  EXPECT_THROW(Stepper(smallTarget(1, 2)).restore(stepper.snapshot()), Error);
  EXPECT_EQ(stepper.step().effects.fault.cause, FaultCause::Trap);
  EXPECT_EQ(stepper.fault().value().tile, TileId{7});
  EXPECT_THAT([&] { stepper.step(); }, ThrowsMessage<Error>(HasSubstr("halted")));
}

}  // namespace
}  // namespace tilesim::test
