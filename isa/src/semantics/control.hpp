#pragma once

#include "semantics/row.hpp"

namespace tilesim::semantics {

inline constexpr auto isZero = [](auto x) { return x == 0; };
inline constexpr auto isNonZero = [](auto x) { return x != 0; };
inline constexpr auto isNegative = [](auto x) { return lessSigned(x, 0U); };
inline constexpr auto isNonNegative = [](auto x) { return !lessSigned(x, 0U); };

/// The target is checked whether or not the branch is taken.
Flow jumpTo(auto& e, Address target) {
  if (!e.isExecutable(target)) e.fault({FaultCause::BadTarget, target});
  return {Flow::Kind::Jump, target};
}

inline constexpr auto jump = [](auto& e) { e.continueWith(jumpTo(e, e.immediate(0))); };
inline constexpr auto jumpToRegister = [](auto& e) { e.continueWith(jumpTo(e, e.uniformWord(0))); };

template <auto Test>
inline constexpr auto branchIf =
    [](auto& e) { e.branch(Test(e.word(0)), jumpTo(e, e.immediate(1))); };

inline constexpr auto decrementAndBranch = [](auto& e) {
  branchIf<isNonZero>(e);
  e.writeIf(e.word(0) != 0, 0, e.word(0) - 1);
};

inline constexpr auto call = [](auto& e) {
  e.continueWith(jumpTo(e, e.immediate(1)));
  e.write(0, e.nextAddress());
};

/// With a count of zero it is only a branch over the body.
inline constexpr auto repeat = [](auto& e) {
  const auto count = e.wordOrImmediate(0) & 0xFFFF;
  const Address first = e.nextAddress();
  const Address end = first + repeatBodyBytes(e.immediate(1));
  if (first % 8 != 0 || !e.isExecutable(end)) e.fault({FaultCause::BadRepeatBody, first});
  e.branch(count != 0, {Flow::Kind::Repeat, end}, {Flow::Kind::Jump, end});
  e.setIf(count != 0, reg::kRepeatCount, count);
  e.setIf(count != 0, reg::kRepeatFirst, first);
  e.setIf(count != 0, reg::kRepeatEnd, end);
};

template <auto Test>
inline constexpr auto exitWith = [](auto& e) { e.exit(Test(e.word(0))); };

inline Fault checkLaunch(const Execution& e) {
  if (!e.isExecutable(e.word(0))) return {FaultCause::BadLaunch, e.word(0)};
  if (e.word(1) % 4 != 0) return {FaultCause::BadLaunch, e.word(1)};
  return {};
}

inline constexpr auto runOne = [](Execution& e) {
  if (const Fault fault = checkLaunch(e)) return e.fault(fault);
  e.tile().prepareWorker(kMemoryBase + e.word(1) + 4 * e.immediate(2));
  e.continueWith({Flow::Kind::Run, e.word(0)});
};

inline constexpr auto runAll = [](Execution& e) {
  if (const Fault fault = checkLaunch(e)) return e.fault(fault);
  e.fault(e.tile().prepareAllWorkers(e.word(1), 4 * e.immediate(2)));
  e.continueWith({Flow::Kind::RunAll, e.word(0)});
};

inline constexpr auto synchronise = [](auto& e) {
  switch (e.immediate(0)) {
    case kSyncLocal: return e.continueWith({Flow::Kind::SyncLocal});
    case kSyncChip: return e.continueWith({Flow::Kind::SyncChip});
    default: return e.fault({FaultCause::UnknownSyncZone, e.immediate(0)});
  }
};

inline constexpr auto trap = [](auto& e) { e.fault({FaultCause::Trap, e.immediate(0)}); };

inline constexpr Traits kBranch = kNotInRepeat;
inline constexpr Traits kExit = kWorkerOnly | kNeverBundled | kNotInRepeat;
inline constexpr Traits kSupervise = kSupervisorOnly | kNeverBundled | kNotInRepeat | kSerialising;

// clang-format off
template <typename B>
inline constexpr auto kControlRows = std::to_array<Row<B>>({
    {"bri",     "label",     Main, jump,                    "Branch to a label", kBranch},
    {"br",      "m",         Main, jumpToRegister,          "Branch to the address in a register", kBranch},
    {"brz",     "m, label",  Main, branchIf<isZero>,        "Branch if zero", kBranch},
    {"brnz",    "m, label",  Main, branchIf<isNonZero>,     "Branch if not zero", kBranch},
    {"brneg",   "m, label",  Main, branchIf<isNegative>,    "Branch if negative", kBranch},
    {"brpos",   "m, label",  Main, branchIf<isNonNegative>, "Branch if zero or positive", kBranch},
    {"brnzdec", "&m, label", Main, decrementAndBranch,      "If not zero, decrement and branch", kBranch},
    {"call",    "=m, label", Main, call,                    "Branch, keeping the return address", kBranch},
    {"rpt",     "m|z12, z8", Main, repeat,                  "Run the next y + 1 bundles x times, by x's low 16 bits", kWorkerOnly | kNotInRepeat | kRepeats},
    {"exitz",   "m",         Main, exitWith<isZero>,        "End the worker; its status is whether x is zero", kExit},
    {"exitnz",  "m",         Main, exitWith<isNonZero>,     "End the worker; its status is whether x is not zero", kExit},
    {"exitneg", "m",         Main, exitWith<isNegative>,    "End the worker; its status is whether x is negative", kExit},
    {"exitpos", "m",         Main, exitWith<isNonNegative>, "End the worker; its status is whether x is not negative", kExit},
    {"run",     "m, m, z16", Main, runOne,                  "Start a worker at x, with its vertex at an offset into memory", kSupervise},
    {"runall",  "m, m, z16", Main, runAll,                  "Start every worker at x, with vertices a stride of words apart", kSupervise},
    {"sync",    "z4",        Main, synchronise,             "Wait for this tile's workers (zone 2), or for the chip (3)", kSupervise | kWaitsForWorkers},
    {"trap",    "z4",        Main, trap,                    "Halt at a breakpoint", kNotInRepeat},
});
// clang-format on

}  // namespace tilesim::semantics
