// Code as a compiler writes it: the routines that it calls, and its stack.

#include <cstring>
#include <random>

#include <fmt/core.h>

#include "sim/cli/command_line.hpp"
#include "support/npy_bytes.hpp"

namespace tilesim {
namespace {

using testing::HasSubstr;

class Runtime : public CommandLine {
 protected:
  /// A routine's four argument registers.
  using Call = std::array<std::uint32_t, 4>;
  static constexpr std::uint32_t kArea = 32;  // The bytes of memory that each call has.

  /// Makes the calls in turn, and returns $m0:1 after each. The first `pointers` arguments are
  /// offsets into the call's area of `memory`. $a0 and $m8 repeat the second and third.
  std::vector<std::uint64_t> callEach(const std::string& routine, const std::vector<Call>& calls,
                                      unsigned pointers = 0, const std::string& kind = "vertex") {
    directory.write("calls.S", R"(
      each:
        mov $m4, $m0
      #ifdef vertex
        mov $m4, $mvertex_base; mov $sp, $mworker_base
      #endif
        add $sp, $sp, -16; st32 $lr, $sp, 0
        ld32 $m7, $m4, 0; ld32 $m9, $m4, 2; ld32 $m0, $m4, 1
        shl $m0, $m0, 2; add $m0, $m0, $m7; st32 $m0, $sp, 1
      1:
        .irp n, 0, 1, 2, 3; ld32 $m\n, $m7, \n; .endr
        .if POINTERS > 0; add $m0, $m0, $m9; .endif
        .if POINTERS > 1; add $m1, $m1, $m9; .endif
      #ifdef vertex
        ld32 $a0, $m7, 1
      #endif
        mov $m8, $m2
        call $lr, ROUTINE
        .if POINTERS > 0; sub $m2, $m0, $m9; st32 $m2, $m7, 2; .endif
        st32 $m0, $m7, 0; st32 $m1, $m7, 1
        add $m7, $m7, 16; add $m9, $m9, 32
        ld32 $m0, $sp, 1; cmpult $m0, $m7, $m0; brnz $m0, 1b
      #ifdef vertex
        exitz $mzero
      #endif
        ld32 $lr, $sp, 0; br $lr)");
    memory.resize(calls.size() * kArea);
    for (std::size_t i = 0; i < memory.size(); ++i) memory[i] = static_cast<char>(i * 37 % 251);
    directory.write("m.npy", npyBytes("|u1", fmt::format("({},)", memory.size()), memory));
    directory.write("c.npy",
                    npyBytes("<u4", fmt::format("({},)", 4 * calls.size()), bytesOf(calls)));
    outputOf(
        fmt::format("exec calls.S --entry each --kind {0} -D {0} -D ROUTINE={1} -D POINTERS={2} "
                    "--buffer c=c.npy --buffer m=m.npy --state span:c,ptr:m --out c=c.npy "
                    "--out m=after.npy --check",
                    kind, routine, pointers));
    const std::string file = directory.read("c.npy");
    after.resize(calls.size());
    std::memcpy(after.data(), &file[file.size() - sizeof(Call) * calls.size()],
                sizeof(Call) * calls.size());
    std::vector<std::uint64_t> results;
    results.reserve(after.size());
    for (const Call& call : after) results.push_back(std::uint64_t{call[1]} << 32 | call[0]);
    return results;
  }

  /// `model` does to one call's area what the routine should.
  void expectMemory(const std::string& routine, const std::vector<Call>& calls, unsigned pointers,
                    const auto& model, const std::string& kind = "vertex") {
    callEach(routine, calls, pointers, kind);
    for (std::size_t i = 0; i < calls.size(); ++i) model(&memory[i * kArea], calls[i]);
    EXPECT_TRUE(directory.read("after.npy").ends_with(memory)) << routine;
  }

  /// The integers are as wide as `Integer`, and come in two registers each if they need them.
  template <typename Integer>
  void expectArithmetic(const std::string& routine, const auto& operation, bool isShift = false) {
    std::mt19937_64 random(1);
    const auto awkward = [&] {
      const std::uint64_t bits = random() % 4 == 0 ? (1ULL << 63) - random() % 2 : random();
      const std::uint64_t magnitude =
          bits >> (64 - 8 * sizeof(Integer)) >> random() % 3 * (random() % 32);
      return static_cast<Integer>(random() % 2 == 0 ? magnitude : -magnitude);
    };
    std::vector<Call> calls;
    std::vector<Integer> expected;
    while (calls.size() < 500) {
      const std::array<Integer, 2> pair = {
          awkward(), isShift ? static_cast<Integer>(calls.size() % 64) : awkward()};
      const bool overflows = std::is_signed_v<Integer> && pair[1] == Integer(-1) &&
                             pair[0] == std::numeric_limits<Integer>::min();
      if (!isShift && (pair[1] == 0 || overflows)) continue;
      std::memcpy(calls.emplace_back().data(), pair.data(), sizeof pair);
      expected.push_back(operation(pair[0], pair[1]));
    }
    for (const char* kind : {"vertex", "supervisor"}) {
      const std::vector<std::uint64_t> results = callEach(routine, calls, 0, kind);
      EXPECT_EQ(std::vector<Integer>(results.begin(), results.end()), expected) << routine;
    }
  }

  std::string memory;
  std::vector<Call> after;
};

TEST_F(Runtime, DividesAndShiftsAsCDoes) {
  expectArithmetic<std::uint32_t>("__udivsi3", std::divides());
  expectArithmetic<std::uint32_t>("__umodsi3", std::modulus());
  expectArithmetic<std::int32_t>("__divsi3", std::divides());
  expectArithmetic<std::int32_t>("__supervisor_modsi3", std::modulus());
  expectArithmetic<std::uint64_t>("__udivdi3", std::divides());
  expectArithmetic<std::uint64_t>("__umoddi3", std::modulus());
  expectArithmetic<std::int64_t>("__divdi3", std::divides());
  expectArithmetic<std::int64_t>("__moddi3", std::modulus());
  const auto right = [](auto x, auto count) { return x >> count; };
  expectArithmetic<std::uint64_t>("__ashldi3", [](auto x, auto count) { return x << count; }, true);
  expectArithmetic<std::uint64_t>("__lshrdi3", right, true);
  expectArithmetic<std::int64_t>("__ashrdi3", right, true);
}

TEST_F(Runtime, StoresOnlyTheBytesOfAValue) {
  struct Store {
    std::string routine;
    std::uint32_t bytes;
    std::uint32_t alignment;
  };
  for (const Store& store : std::vector<Store>{{"__st8", 1, 1},
                                               {"__st16", 2, 2},
                                               {"__st16f", 2, 2},
                                               {"__st16_misaligned", 2, 1},
                                               {"__st16f_misaligned", 2, 1},
                                               {"__st32_align1", 4, 1},
                                               {"__st32f_align2", 4, 2},
                                               {"__supervisor_st32_align2", 4, 2}}) {
    std::vector<Call> calls;
    for (std::uint32_t at = 0; at < 8; at += store.alignment) calls.push_back({at, 0xF1E2D3C4});
    expectMemory(
        store.routine, calls, 1,
        [&](char* area, const Call& call) { std::memcpy(area + call[0], &call[1], store.bytes); },
        store.routine.starts_with("__supervisor") ? "supervisor" : "vertex");
  }
}

TEST_F(Runtime, CopiesSetsAndComparesAtEveryAlignment) {
  std::vector<Call> overlapping;
  std::vector<Call> apart;
  for (std::uint32_t i = 0; i < 5 * 5 * 13; ++i) {
    overlapping.push_back({i % 5, i / 5 % 5, i / 25});
    apart.push_back({i % 5, 16 + i / 5 % 5, i / 25});
  }
  const auto move = [](char* area, const Call& call) {
    std::memmove(area + call[0], area + call[1], call[2]);
  };
  const auto expectTargetReturned = [&] {
    for (std::size_t i = 0; i < after.size(); ++i) ASSERT_EQ(after[i][2], apart[i][0]);
  };
  for (const char* kind : {"vertex", "supervisor"}) {
    expectMemory("memcpy", apart, 2, move, kind);
    expectTargetReturned();
    expectMemory("memmove", overlapping, 2, move, kind);
    expectTargetReturned();
  }
  expectMemory("_Longmemcpy_entry", apart, 2,
               [&](char* area, const Call& call) { move(area, {call[1], call[0], call[2]}); });

  const std::vector<std::uint64_t> orders = callEach("memcmp", overlapping, 2);
  for (std::size_t i = 0; i < orders.size(); ++i) {
    const char* area = &memory[i * kArea];
    const Call& call = overlapping[i];
    EXPECT_EQ(static_cast<std::int32_t>(orders[i]) <=> 0,
              std::memcmp(area + call[0], area + call[1], call[2]) <=> 0);
  }

  for (Call& call : apart) call[1] = 0x1A5;
  expectMemory("memset", apart, 1,
               [](char* area, const Call& call) { std::memset(area + call[0], 0xA5, call[2]); });
  expectTargetReturned();
}

TEST_F(Runtime, IsLinkedOnlyWhereItIsUsed) {
  directory.write("own.S", ".globl memset\nmemset: br $lr");
  directory.write("k.S", "k: call $lr, memset\nexitz $mzero");
  EXPECT_THAT(outputOf("asm k.S own.S"), testing::Not(HasSubstr("runtime_")));
  EXPECT_THAT(outputOf("asm k.S"),
              testing::AllOf(HasSubstr("\nmemset:"), testing::Not(HasSubstr("__st8"))));
  directory.write("k.S", "k: call $lr, memset\ncall $lr, memcpy\nexitz $mzero");
  EXPECT_THAT(outputOf("asm k.S own.S"), HasSubstr("call $m10, 0x4c00c"));
  directory.write("k.S", "k: call $lr, memset\ncall $lr, sinf");
  expectRefused("exec k.S", "k.S:2: undefined symbol 'sinf'");
}

TEST_F(Runtime, AFaultInARoutineNamesItsCaller) {
  directory.write("k.S", "k: zero $m1\ncall $lr, __divsi3\nexitz $mzero");
  EXPECT_THAT(tilesim("exec k.S").err,
              HasSubstr("integer division by zero; the last call was at k.S:2"));
  directory.write("k.S", "k: zero $m0\nnop\ncall $lr, __st8\nexitz $mzero");
  EXPECT_THAT(tilesim("exec k.S").err, HasSubstr("not mapped; the last call was at k.S:3"));
}

// Each worker fills a frame of 160 bytes with its number, and stores the sum of that.
constexpr std::string_view kFrames = R"(
__runCodelet_Frames:
  mov $m11, $m12
  call $m10, compute
  exitnz $m0
compute:
  add $m11, $m11, -160
  sub $m6, $m12, $m11
  cmpult $m6, $m6, __worker_stack_max_growth_plus_one
#ifndef UNCHECKED
  brz $m6, _stackoverflow
#endif
  get $m0, $WSR
  zero $m2
  setzi $m1, 39
1: stm32 $m0, $m11, $m1
  brnzdec $m1, 1b
  setzi $m1, 39
1: ld32 $m3, $m11, $m1
  add $m2, $m2, $m3
  brnzdec $m1, 1b
  ld32 $m1, $m13, 0
  stm32 $m2, $m1, $m0
  setzi $m0, 1
  add $m11, $m11, 160
  br $m10)";

TEST_F(Runtime, EachWorkerHasAStackOfItsOwn) {
  directory.write("k.S", kFrames);
  const std::string command = "exec k.S --buffer 'out=uint32[6]' --state ptr:out --check";
  for (const char* flags : {"", " --stack 160", " --stack 65528", " --clocked 0"}) {
    EXPECT_EQ(summaryOf(command + flags)["outputs"][0]["values"],
              nlohmann::json({0, 40, 80, 120, 160, 200}));
  }
  const Outcome overflow = tilesim(command + " --stack 152");
  EXPECT_EQ(overflow.status, 1);
  EXPECT_THAT(overflow.err, HasSubstr("stack overflow; a worker has 152 bytes, so ask for more "
                                      "(--stack); the last call was at k.S:4"));
  const Outcome unchecked = tilesim(command + " --stack 152 -D UNCHECKED");
  EXPECT_THAT(unchecked.out + unchecked.err, HasSubstr("k.S:16"));
  expectRefused(command + " --stack 100", "a multiple of 8");
}

}  // namespace
}  // namespace tilesim
