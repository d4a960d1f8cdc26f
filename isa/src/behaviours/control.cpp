#include "behaviours/execution.hpp"
#include "behaviours/groups.hpp"

namespace tilesim {
namespace {

using Kind = Flow::Kind;

/// The target is checked whether or not the branch is taken.
void branch(Execution& e, Address target, bool taken = true) {
  if (!e.isExecutable(target)) return e.fault({FaultCause::BadTarget, target});
  if (taken) e.continueWith({Kind::Jump, target});
}

bool isZero(Word x) { return x == 0; }
bool isNonZero(Word x) { return x != 0; }
bool isNegative(Word x) { return x >> 31 != 0; }
bool isNonNegative(Word x) { return x >> 31 == 0; }

void jump(Execution& e) { branch(e, e.word(0)); }

template <auto Test>
void branchIf(Execution& e) {
  branch(e, e.word(1), Test(e.word(0)));
}

void decrementAndBranch(Execution& e) {
  if (e.word(0) != 0) e.writeWord(0, e.word(0) - 1);
  branchIf<isNonZero>(e);
}

void call(Execution& e) {
  e.writeWord(0, e.nextAddress());
  branch(e, e.word(1));
}

void repeat(Execution& e) {
  const Word count = e.word(0) & 0xFFFF;
  const Address first = e.nextAddress();
  const Address end = first + 8 * (e.word(1) + 1);
  if (first % 8 != 0 || !e.isExecutable(end)) return e.fault({FaultCause::BadRepeatBody, first});
  e.set(reg::kRepeatCount, count);
  e.set(reg::kRepeatFirst, first);
  e.set(reg::kRepeatEnd, end);
  e.continueWith({count == 0 ? Kind::Jump : Kind::Repeat, end});
}

template <auto Test>
void exitWith(Execution& e) {
  e.tile().recordExit(Test(e.word(0)));
  e.continueWith({Kind::Exit});
}

Fault checkLaunch(const Execution& e) {
  if (!e.isExecutable(e.word(0))) return {FaultCause::BadLaunch, e.word(0)};
  if (e.word(1) % 4 != 0) return {FaultCause::BadLaunch, e.word(1)};
  return {};
}

void runOne(Execution& e) {
  if (const Fault fault = checkLaunch(e)) return e.fault(fault);
  e.tile().prepareWorker(kMemoryBase + e.word(1) + 4 * e.word(2));
  e.continueWith({Kind::Run, e.word(0)});
}

void runAll(Execution& e) {
  if (const Fault fault = checkLaunch(e)) return e.fault(fault);
  e.fault(e.tile().prepareAllWorkers(e.word(1), 4 * e.word(2)));
  e.continueWith({Kind::RunAll, e.word(0)});
}

void synchronise(Execution& e) {
  switch (e.word(0)) {
    case kSyncLocal: return e.continueWith({Kind::SyncLocal});
    case kSyncChip: return e.continueWith({Kind::SyncChip});
    default: return e.fault({FaultCause::UnknownSyncZone, e.word(0)});
  }
}

void trap(Execution& e) { e.fault({FaultCause::Trap, e.word(0)}); }

using enum Pipe;
using namespace trait;

constexpr Traits kBranch = kNotInRepeat;
constexpr Traits kExit = kWorkerOnly | kNeverBundled | kNotInRepeat;
constexpr Traits kSupervise = kSupervisorOnly | kNeverBundled | kNotInRepeat | kSerialising;

// clang-format off
constexpr auto kControlRows = std::to_array<Opcode>({
  {"bri",     "label",     Main, jump,                    "Branch to a label", kBranch},
  {"br",      "m",         Main, jump,                    "Branch to the address in a register", kBranch},
  {"brz",     "m, label",  Main, branchIf<isZero>,        "Branch if zero", kBranch},
  {"brnz",    "m, label",  Main, branchIf<isNonZero>,     "Branch if not zero", kBranch},
  {"brneg",   "m, label",  Main, branchIf<isNegative>,    "Branch if negative", kBranch},
  {"brpos",   "m, label",  Main, branchIf<isNonNegative>, "Branch if zero or positive", kBranch},
  {"brnzdec", "&m, label", Main, decrementAndBranch,      "If not zero, decrement and branch", kBranch},
  {"call",    "=m, label", Main, call,                    "Branch, keeping the return address", kBranch},
  {"rpt",     "m|z12, z8", Main, repeat,                  "Run the next y + 1 bundles x times, by x's low 16 bits", kWorkerOnly | kNotInRepeat},
  {"exitz",   "m",         Main, exitWith<isZero>,        "End the worker; its status is whether x is zero", kExit},
  {"exitnz",  "m",         Main, exitWith<isNonZero>,     "End the worker; its status is whether x is not zero", kExit},
  {"exitneg", "m",         Main, exitWith<isNegative>,    "End the worker; its status is whether x is negative", kExit},
  {"exitpos", "m",         Main, exitWith<isNonNegative>, "End the worker; its status is whether x is not negative", kExit},
  {"run",     "m, m, z16", Main, runOne,                  "Start a worker at x, with its vertex at an offset into memory", kSupervise},
  {"runall",  "m, m, z16", Main, runAll,                  "Start every worker at x, with vertices a stride of words apart", kSupervise},
  {"sync",    "z4",        Main, synchronise,             "Wait for this tile's workers (zone 2), or for the chip (3)", kSupervise},
  {"trap",    "z4",        Main, trap,                    "Halt at a breakpoint", kNotInRepeat},
});
// clang-format on

}  // namespace

std::span<const Opcode> controlInstructions() { return kControlRows; }

}  // namespace tilesim
