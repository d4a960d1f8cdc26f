// Every floating-point row of the instruction table, against the reference.

#include <cstdlib>
#include <random>
#include <string>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "isa/reference/exact.hpp"
#include "isa/reference/float_reference.hpp"
#include "tilesim/isa/execute.hpp"

namespace tilesim::test {
namespace {

// Zero, the ends of the subnormals and normals, NaNs, and values around 1.
constexpr auto kOddHalves =
    std::to_array<std::uint32_t>({0, 0, 1, 0x3FF, 0x400, 0x7BFF, 0x7C00, 0x7C01, 0x7DFF, 0x7E00,
                                  0x3C00, 0x3BFF, 0x3C01, 0x4C00, 0x498B, 0x498C, 0x4E40});

// The same; the ends of half and of the integers; where exp and sigm reach their limits; and floats
// whose ln, exp or exp2 lies so near a tie that rounding it to double first gives the wrong float.
constexpr auto kOddSingles = std::to_array<std::uint32_t>(
    {0,          0,          1,          0x007FFFFF, 0x00800000, 0x7F7FFFFF, 0x7F800000, 0x7F800000,
     0x7F800001, 0x7FBFFFFF, 0x7FC00000, 0x3F800000, 0x3F7FFFFF, 0x3F800001, 0x3F000000, 0x477FE000,
     0x477FEFFF, 0x477FF000, 0x33000000, 0x32FFFFFF, 0x33000001, 0x387FE000, 0x4EFFFFFF, 0x4F000000,
     0x4F7FFFFF, 0x4F800000, 0x42B17217, 0x42B17218, 0x42AEAC4F, 0x42AEAC50, 0x43000000, 0x42FC0000,
     0x33800000, 0x34000000, 0x41900000, 0x42D00000, 0x41178FEB, 0x4C5D65A5, 0x65D890D3, 0x6F31A8EC,
     0x3C413D3A, 0x3B429D37, 0x3CF3A937, 0x416912CD});

/// Makes operands and states that are likely to meet a tie, a carry, a limit or a cancellation.
class Awkward {
 public:
  std::uint32_t below(std::uint32_t limit) { return static_cast<std::uint32_t>(random_() % limit); }

  Instruction instruction(const Opcode& opcode, const Form& form) {
    Instruction made{&opcode, &form};
    for (std::size_t i = 0; i < form.size(); ++i) {
      const auto& [kind, size, broadcast] = form[i].shapes[random_() % form[i].shapes.size()];
      if (kind != OperandShape::Kind::AuxRegister) {
        made.operands[i] = {below(1U << size)};
      } else {
        made.operands[i] = {reg::a(below(32) == 0 ? 16 - size : below(8 / size) * size), size,
                            broadcast};
      }
    }
    return made;
  }

  Registers registers(const Format& format, std::uint32_t control) {
    Registers state{};
    exponent_ = below(2) == 0 ? static_cast<int>(below(48)) - 28
                              : static_cast<int>(below(2 * format.bias())) - format.bias();
    for (unsigned n = 0; n < 8; ++n) state[reg::a(n)] = word(format);
    state[reg::kTas] = word(format);
    for (unsigned n = 0; n < reg::kAccumulators; ++n) {
      const Exact entry = kSingle.decode(code(kSingle));
      // An accumulator holds only what an instruction can leave in it.
      state[reg::accumulator(n)] = entry.isNan()                ? kFloatNan
                                   : kSingle.isSubnormal(entry) ? 0
                                                                : kSingle.encode(entry);
    }
    state[reg::kFpStatus] = below(4) == 0 ? below(8) : 0;
    state[reg::kFpControl] = control;
    state[reg::kFpFormats] = below(4);
    state[reg::kFpScale] = below(2) == 0 ? below(64) : (below(8) - 4) % 64;
    return state;
  }

  /// Most sets of weights are all finite, since one NaN among so many would hide every other flag.
  Surroundings surroundings(const Opcode& opcode, const Format& format) {
    Surroundings tile{static_cast<Generation>(below(2))};
    if (!opcode.isOn(tile.generation)) return surroundings(opcode, format);
    const std::uint32_t cleared = below(4) == 0 ? 0 : format.bits == 16 ? 0x04000400 : 0x00800000;
    for (unsigned n = 0; opcode.matrix.sets != 0 && n < kWeightRegisters; ++n) {
      tile.shared[indexOf(weightRegister(n))] = word(format) & ~cleared;
    }
    return tile;
  }

  /// Noise of all zeros or all ones shows whether a carry is one out.
  Draw draw() {
    const std::uint32_t kind = below(8);
    if (kind < 2) return {-std::uint64_t{kind}, -std::uint64_t{kind}};
    return {random_(), random_()};
  }

 private:
  std::uint32_t word(const Format& format) {
    // For integers and probabilities.
    if (below(16) == 0) return static_cast<std::uint32_t>(random_()) >> below(2) * below(32);
    const std::uint32_t first = code(format);
    return format.bits == 16 ? first | code(format) << 16 : first;
  }

  std::uint32_t code(const Format& format) {
    const std::uint32_t sign = below(2) << (format.bits - 1);
    if (below(6) == 0) {
      return sign | (format.bits == 16 ? kOddHalves[below(kOddHalves.size())]
                                       : kOddSingles[below(kOddSingles.size())]);
    }
    // Near the others, half of their last bit, or what takes a product to 1 or to an end.
    const int least = 1 - format.bias();
    const std::array exponents = {exponent_,
                                  exponent_,
                                  exponent_,
                                  exponent_ - format.fractionBits - 1,
                                  -exponent_,
                                  least - exponent_,
                                  format.bias() - exponent_};
    const int exponent = exponents[below(exponents.size())] + static_cast<int>(below(3)) - 1;
    const auto field =
        static_cast<std::uint32_t>(std::clamp(exponent + format.bias(), 0, 2 * format.bias()));
    // A few leading bits, and then a tail of zeros or ones, or one that is one out from those.
    const std::uint32_t hidden = 1U << format.fractionBits;
    const std::uint32_t tail = below(format.fractionBits + 1);
    const std::uint32_t fraction =
        (below(hidden) >> tail << tail) + (below(2) == 0 ? 0 : below(3) - 1);
    return sign | field << format.fractionBits | fraction % hidden;
  }

  std::mt19937_64 random_{1};
  int exponent_ = 0;
};

/// A worker that has no tile around it.
class LoneWorker final : Datapath, TileServices {
 public:
  Outcome run(const Instruction& instruction, const Registers& before, const Draw& next,
              Surroundings tile) {
    Outcome outcome{before};
    next_ = next;
    draws_ = 0;
    const Effects effects = execute({kMemoryBase, std::nullopt, instruction},
                                    {.registers = {outcome.registers.data(), 1},
                                     .memory = {nullptr, 1},
                                     .fetchFirst = kMemoryBase,
                                     .fetchLast = kMemoryBase,
                                     .datapath = *this,
                                     .tile = *this,
                                     .tileRegisters = {tile.shared.data(), 1},
                                     .generation = tile.generation});
    EXPECT_LE(draws_, 1);
    outcome.draws = draws_ > 0;
    outcome.fault = effects.fault;
    return outcome;
  }

 private:
  Draw draw() override {
    ++draws_;
    return next_;
  }
  std::uint64_t mask(const MaskRequest& request, const Draw& bits) override {
    return request.value & keptLanes(request, bits);
  }
  RoundingResult round(const RoundingRequest& request, const Draw& bits) override {
    return roundToHalves(request, bits);
  }

  GeneratorState generator() const override { std::abort(); }
  void setGenerator(GeneratorState) override { std::abort(); }
  std::optional<std::uint32_t> readCsr(unsigned) override { std::abort(); }
  Fault writeCsr(unsigned, std::uint32_t) override { std::abort(); }
  void prepareWorker(Address) override { std::abort(); }
  Fault prepareAllWorkers(Address, std::uint32_t) override { std::abort(); }
  void recordExit(bool) override { std::abort(); }

  Draw next_;
  int draws_ = 0;
};

std::string differences(const Registers& before, const Outcome& got, const Outcome& expected) {
  std::string text =
      fmt::format("$FP_CTL={:#x} $TAS={:#x}", before[reg::kFpControl], before[reg::kTas]);
  for (unsigned n = 0; n < 8; ++n) text += fmt::format(" $a{}={:#x}", n, before[reg::a(n)]);
  for (Register r = 0; r < reg::kCount; ++r) {
    if (got.registers[r] == expected.registers[r]) continue;
    text += fmt::format("\n{} went from {:#x} to {:#x}, not {:#x}", reg::nameOf(r), before[r],
                        got.registers[r], expected.registers[r]);
  }
  return text + fmt::format("\ndraws: {}, due {}; traps: {}, due {}", got.draws, expected.draws,
                            got.fault.detail, expected.fault.detail);
}

void expectAgreement(const Opcode& opcode, unsigned trials) {
  const Format& format = opcode.mnemonic.starts_with("f32") ? kSingle : kHalf;
  const std::span<const Form> forms = formsOf(opcode);
  Awkward awkward;
  LoneWorker worker;
  for (unsigned trial = 0; trial < trials; ++trial) {
    // Every other trial has no traps, which would hide the results.
    const std::uint32_t control = ((trial & 1) != 0 ? trial >> 3 & kFpFlagBits : 0) |
                                  ((trial & 2) != 0 ? kFpStochasticRounding : 0) |
                                  ((trial & 4) != 0 ? kFpNanOnOverflow : 0);
    const Instruction instruction = awkward.instruction(opcode, forms[trial / 64 % forms.size()]);
    const Registers before = awkward.registers(format, control);
    const Draw next = awkward.draw();
    const Surroundings tile = awkward.surroundings(opcode, format);
    const std::optional<Outcome> expected = referenceFor(instruction, before, next, tile);
    if (!expected) FAIL() << opcode.mnemonic << " has no reference";
    const Outcome got = worker.run(instruction, before, next, tile);
    if (got.registers != expected->registers || got.draws != expected->draws ||
        got.fault != expected->fault) {
      FAIL() << disassemble(instruction) << '\n' << differences(before, got, *expected);
    }
    // Timing and lock step go by the traits.
    ASSERT_TRUE(opcode.has(trait::kSetsFlags) ||
                got.registers[reg::kFpStatus] == before[reg::kFpStatus])
        << opcode.mnemonic;
    ASSERT_EQ(got.draws,
              opcode.has(trait::kDraws) ||
                  ((opcode.traitsOn(tile.generation) & trait::kRounds) != 0 && (trial & 2) != 0))
        << opcode.mnemonic;
  }
}

TEST(FloatInstructions, AgreeWithExactArithmetic) {
  const char* asked = std::getenv("TILESIM_REFERENCE_TRIALS");
  const unsigned trials = asked != nullptr ? std::stoi(asked) : 8192;
  for (const Opcode& opcode : instructionTable()) {
    if (opcode.mnemonic.starts_with('f') || opcode.has(trait::kSetsFlags | trait::kRounds))
      expectAgreement(opcode, trials);
  }
}

TEST(ExactArithmetic, HasItsStatedPrecision) {
  // The first 124 bits of e^80, ln 10 and tanh 1/2, from Python's decimal module.
  const auto expectNear = [](const Exact& x, std::uint64_t high, std::uint64_t low, int exponent) {
    const Exact error = x - Exact::scaled(Wide{high} << 64 | low, exponent);
    EXPECT_TRUE(abs(error) < x * Exact::scaled(1, -110));
  };
  expectNear(exp(Exact::integer(80)), 0xAABBCDCC279F59E, 0x45281DA5471244EC, -8);
  expectNear(ln(Exact::integer(10)), 0x935D8DDDAAA8AC1, 0x6EA56D62B82D30A2, -122);
  expectNear(tanh(Exact::scaled(1, -1)), 0xEC9A9EBAB4579B2, 0x8947710E32D8469D, -125);
}

}  // namespace
}  // namespace tilesim::test
