#include <set>

#include <gtest/gtest.h>

#include "isa/semantics/cases.hpp"
#include "isa/semantics/harness.hpp"

namespace tilesim::test {
namespace {

struct Table {
  const char* name;
  Cases (*cases)();
};

void PrintTo(const Table& table, std::ostream* out) { *out << table.name; }

constexpr auto kTables = std::to_array<Table>({
    {"Integer", integerCases},
    {"Permute", permuteCases},
    {"LoadAndStore", loadAndStoreCases},
    {"DataFault", dataFaultCases},
    {"Control", controlCases},
    {"Csr", csrCases},
    {"Bundle", bundleCases},
    {"Trap", trapCases},
    {"Arithmetic", arithmeticCases},
    {"Comparison", comparisonCases},
    {"Function", functionCases},
    {"AcrossLanes", acrossLaneCases},
    {"Conversion", conversionCases},
    {"Random", randomCases},
    {"StochasticRounding", stochasticRoundingCases},
    {"Accumulator", accumulatorCases},
    {"WeightAndSparseLoad", weightAndSparseLoadCases},
    {"Matrix", matrixCases},
    {"Ipu21", ipu21Cases},
});

class Behaviour : public testing::TestWithParam<Table> {};

TEST_P(Behaviour, IsAsDocumented) {
  for (const Case& row : GetParam().cases()) {
    SCOPED_TRACE(row.code + "  given  " + row.given);
    Harness harness(row.given);
    const Fault fault = harness.run(row.code);
    EXPECT_EQ(describe(fault), describe(row.fault));
    EXPECT_EQ(harness.events(), row.events);
    EXPECT_EQ(harness.differencesFrom(Harness(row.given + ' ' + row.changes)), "");
  }
}

INSTANTIATE_TEST_SUITE_P(Instructions, Behaviour, testing::ValuesIn(kTables),
                         testing::PrintToStringParamName());

/// Runs every case with `state` added, and shows `visit` the harness afterwards.
template <typename Visit>
void forEveryCase(const std::string& state, Visit visit) {
  for (const Table& table : kTables) {
    for (const Case& row : table.cases()) {
      Harness harness(row.given + ' ' + state);
      harness.run(row.code);
      visit(harness);
    }
  }
}

TEST(InstructionTable, HasACaseForEveryRow) {
  std::set<const Opcode*> issued;
  forEveryCase("", [&](const Harness& harness) {
    issued.insert(harness.issued().begin(), harness.issued().end());
  });
  for (const Opcode& row : instructionTable()) {
    EXPECT_TRUE(issued.contains(&row)) << row.mnemonic << ' ' << row.syntax;
  }
}

using Names = std::set<std::string_view>;

Names mnemonicsWith(Traits traits) {
  Names names;
  for (const Opcode& row : instructionTable()) {
    if (row.has(traits)) names.insert(row.mnemonic);
  }
  return names;
}

/// Goes by the cases that are a single instruction.
template <typename Predicate>
Names mnemonicsSeen(const std::string& state, Predicate predicate) {
  Names names;
  forEveryCase(state, [&](Harness& harness) {
    if (harness.issued().size() == 1 && predicate(harness))
      names.insert(harness.issued()[0]->mnemonic);
  });
  return names;
}

TEST(InstructionTable, SaysWhichInstructionsDraw) {
  const auto drew = [](const Harness& harness) { return harness.events() == "draw"; };
  Names names{"urand32", "urand64", "f32v2grand", "f16v2grand", "f32v2rmask", "f16v4rmask"};
  EXPECT_EQ(mnemonicsSeen("ctl=0", drew), names);
  EXPECT_EQ(mnemonicsWith(trait::kDraws), names);

  names.insert({"f16v2add",       "f16v4add",      "f16v2sub",      "f16v4sub",
                "f16v2mul",       "f16v4mul",      "f16v2absadd",   "f16v4absadd",
                "f32tof16",       "f32v2tof16",    "f32v4tof16",    "f16v2gina",
                "f16v4gacc",      "f16v4mix",      "f16v4sihoamp",  "f16v4hihoamp",
                "f16v4hihov4amp", "f16v4sihoslic", "f16v4hihoslic", "f16v4hihov4slic",
                "f16v2tof8",      "f16v8tof8"});
  EXPECT_EQ(mnemonicsSeen("ctl=ESR", drew), names);
  EXPECT_EQ(mnemonicsWith(trait::kDraws | trait::kRounds), names);
}

TEST(InstructionTable, MarksEveryInstructionThatSetsAFlag) {
  const Names marked = mnemonicsWith(trait::kSetsFlags);
  const Names seen =
      mnemonicsSeen("sts=0", [](Harness& harness) { return harness[reg::kFpStatus] != 0; });
  ASSERT_TRUE(seen.contains("f32add"));
  for (const std::string_view mnemonic : seen) EXPECT_TRUE(marked.contains(mnemonic)) << mnemonic;
}

TEST(InstructionTable, PutsWhatComputesInAuxRegistersOnTheAuxPipe) {
  for (const Opcode& row : instructionTable()) {
    const std::string_view name = row.mnemonic;
    const bool writesAux = row.syntax.starts_with("=a") || row.syntax.starts_with("=A");
    const bool aux =
        name.starts_with('f') || name == "uput" || (writesAux && !name.starts_with("ld"));
    EXPECT_EQ(row.pipe, aux ? Pipe::Aux : Pipe::Main) << name << ' ' << row.syntax;
  }
}

// The assembler refuses most of what faults at issue, so these tests put bundles together.
Bundle alone(const std::string& code) { return bundlesOf(code).at(0); }

Bundle paired(const std::string& main, const std::string& aux) {
  return {kMemoryBase, alone(main).main, alone(aux).aux};
}

std::string_view issue(const Bundle& bundle, ContextKind context = ContextKind::Worker,
                       bool inRepeatBody = false) {
  return exceptionType(checkIssue(bundle, context, inRepeatBody));
}

TEST(Issue, RefusesHalvesThatCannotShareABundle) {
  EXPECT_EQ(issue(paired("ld32 $a1, $m0, 0", "not $a0, $a1")), "NONE");
  EXPECT_EQ(issue(paired("ld32 $a1, $m0, 0", "not64 $a0:1, $a2:3")), "INVALID_INSTR");
  EXPECT_EQ(issue(paired("exitz $mzero", "fnop")), "INVALID_INSTR");
}

TEST(Issue, RefusesAnInstructionThatWritesARegisterTwice) {
  Bundle step = alone("ld32step $m0, $m1, $m2+=, 1");
  step.main->operands[0].value = reg::m(1);
  EXPECT_EQ(issue(step), "NONE");
  step.main->operands[0].value = reg::m(2);
  EXPECT_EQ(issue(step), "INVALID_OP");

  Bundle loads = alone("ld2x64pace $a0:1, $a2:3, $m0:1+=, $m2, 0");
  loads.main->operands[1].value = reg::a(0);
  EXPECT_EQ(issue(loads), "INVALID_OP");
}

TEST(Issue, KeepsEachContextToItsOwnInstructions) {
  for (const char* code : {"fnop", "{nop; fnop}", "ld32 $a0, $m0, 0", "st32 $a0, $m0, 0",
                           "atom $m0, $a0", "tapack $m0:1, $m2, $m3, $m4", "exitz $mzero"}) {
    EXPECT_EQ(issue(alone(code)), "NONE") << code;
    EXPECT_EQ(issue(alone(code), ContextKind::Supervisor), "INVALID_INSTR") << code;
  }
  for (const std::string code : {"run $m0, $m1, 0", "runall $m0, $m1, 0", "sync 2"}) {
    EXPECT_EQ(issue(alone(".supervisor; " + code)), "INVALID_INSTR") << code;
  }
  const Bundle repeat = bundlesOf(".align 8; nop; rpt 1, 0; {nop; fnop}").at(1);
  EXPECT_EQ(issue(repeat, ContextKind::Supervisor), "INVALID_INSTR");
}

TEST(Issue, AllowsOnlyStraightLineBundlesInARepeatBody) {
  const auto inBody = [](const Bundle& bundle) { return issue(bundle, ContextKind::Worker, true); };
  EXPECT_EQ(inBody(paired("st32 $a0, $m0, 0", "urand32 $a0")), "NONE");
  EXPECT_EQ(inBody(alone("nop")), "INVALID_INSTR");
  for (const char* main : {"br $m0", "brnzdec $m0, 0x4C000", "call $lr, 0x4C000", "trap 0",
                           "get $m0, 0", "put 0, $m0", ".align 8; {rpt 1, 0; fnop}; {nop; fnop}"}) {
    EXPECT_EQ(inBody(paired(main, "fnop")), "INVALID_INSTR") << main;
  }
  for (const char* aux : {"uget $a0, 0", "uput 0, $a0"}) {
    EXPECT_EQ(inBody(paired("nop", aux)), "INVALID_INSTR") << aux;
  }
}

TEST(Fault, HasTheChipsExceptionType) {
  using enum FaultCause;
  const std::vector<std::pair<std::string_view, std::vector<FaultCause>>> types{
      {"PBRK0", {Trap}},
      {"FP", {FloatingPoint}},
      {"CONFLICT", {ElementClash, FetchClash}},
      {"INVALID_ADDR", {UnmappedAddress, MisalignedAddress, NotInterleaved}},
      {"INVALID_OP", {UnknownCsr, RegisterWrittenTwice, BadLaunch, BadRepeatBody}},
      {"INVALID_PC", {BadTarget}},
      {"INVALID_INSTR", {NoInstruction, BadBundle, WrongContext, IllegalInRepeat, WorkerActive}}};
  for (const auto& [type, causes] : types) {
    for (const FaultCause cause : causes) EXPECT_EQ(exceptionType({cause, 2}), type);
  }
  EXPECT_EQ(exceptionType({Trap, 3}), "PBRK1");
}

TEST(Effects, ListWhatABundleDid) {
  Harness harness("m1=0x80000 a0=1,2 r0=3,4 r1=5,6");
  const Effects effects = harness.step(alone("{st64step $a0:1, $mzero, $m1+=, 1; urand32 $a0}"));
  std::set<std::pair<Register, std::uint32_t>> writes;
  for (const RegisterWrite& write : effects.registers) writes.emplace(write.reg, write.value);
  EXPECT_EQ(writes, (decltype(writes){{reg::m(1), 0x80008}, {reg::a(0), 3}}));
  EXPECT_EQ(effects.draw, (Draw{0x400000003, 0x600000005}));
  ASSERT_EQ(effects.memory.end() - effects.memory.begin(), 1);
  const MemoryAccess& access = *effects.memory.begin();
  EXPECT_EQ(std::tuple(access.address, access.bytes, access.isStore, access.data[0]),
            std::tuple(0x80000U, 8, true, 0x200000001U));
}

}  // namespace
}  // namespace tilesim::test
