#include "verify/unit_vectors.hpp"

#include <array>
#include <bit>
#include <random>

#include <fmt/format.h>

#include "support/text.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/isa/rmask.hpp"
#include "tilesim/isa/rounding.hpp"

namespace tilesim {
namespace {

constexpr std::uint64_t kAllOnes = ~std::uint64_t{0};
/// Times a 16-bit value, it puts that in each of four lanes.
constexpr std::uint64_t kEveryLane = 0x0001'0001'0001'0001;

struct VectorFile {
  const UnitDesigns& designs;
  std::mt19937_64 random;  // The standard fixes its output.
  std::string text;

  template <typename... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text), format, std::forward<Values>(values)...);
    text += '\n';
  }

  void add(const GeneratorState& state) {
    GeneratorState next = state;
    const Draw bits = draw(next, designs.generator);
    line("{:016x}_{:016x}_{:016x}_{:016x}_{:016x}_{:016x}", state.s1, state.s0, bits.r1, bits.r0,
         next.s1, next.s0);
  }

  void add(const MaskRequest& request, std::uint64_t r0) {
    line("{:x}_{:05x}_{:016x}_{:016x}_{:016x}", request.laneBits == 32 ? 1 : 0, request.probability,
         r0, request.value, request.value & keptLanes(request, {r0}, designs.rmask));
  }

  /// Bit 0 of the mode asks for stochastic rounding, and bit 1 for NaN on overflow.
  void add(unsigned mode, const std::array<std::uint32_t, 4>& floats, const Draw& bits) {
    const RoundingResult result = roundToHalves(
        {std::bit_cast<std::array<float, 4>>(floats), 4, (mode & 1) != 0, (mode & 2) != 0}, bits,
        designs.rounding);
    line("{:x}_{:016x}_{:016x}_{:08x}_{:08x}_{:08x}_{:08x}_{:016x}_{:x}", mode, bits.r1, bits.r0,
         floats[3], floats[2], floats[1], floats[0], result.halves, result.flags);
  }
};

void addGeneratorCorners(VectorFile& file) {
  file.line("// Zero, which never changes; all ones; and alternating bits.");
  for (const std::uint64_t s1 : {std::uint64_t{0}, kAllOnes, kAllOnes / 3}) {
    for (const std::uint64_t s0 : {std::uint64_t{0}, kAllOnes, kAllOnes / 3}) file.add({s0, s1});
  }
  file.line("// Each bit alone in either word, in both, and alone clear.");
  for (std::uint64_t bit = 1; bit != 0; bit <<= 1) {
    for (const GeneratorState state : std::to_array<GeneratorState>(
             {{bit, 0}, {0, bit}, {bit, bit}, {~bit, kAllOnes}, {kAllOnes, ~bit}})) {
      file.add(state);
    }
  }
}

void addMaskCorners(VectorFile& file) {
  file.line("// In each lane, random bits at the extremes and around the probability.");
  std::vector<std::uint32_t> probabilities = {0, 0xFFFF, 0x10001, kMaskProbabilityBits};
  for (std::uint32_t bit = 1; bit <= 0x10000; bit <<= 1) probabilities.push_back(bit);
  for (const unsigned laneBits : {16U, 32U}) {
    for (const std::uint32_t probability : probabilities) {
      for (const std::uint64_t bits : {0U, probability - 1, probability, probability + 1, ~0U}) {
        for (unsigned offset = 0; offset < 64; offset += 16) {
          // The other fields are the complement, so a lane that reads one of them goes wrong.
          const std::uint64_t r0 = (~bits & 0xFFFF) * kEveryLane ^ std::uint64_t{0xFFFF} << offset;
          file.add({kAllOnes, laneBits, probability}, r0);
        }
      }
    }
  }
}

/// The other lanes hold 1, which is exact, and the complement of the noise.
void addInOneLane(VectorFile& file, unsigned mode, std::uint32_t value, std::uint32_t noise) {
  const auto lane = static_cast<unsigned>(file.random() % 4);
  std::array<std::uint32_t, 4> floats{};
  floats.fill(std::bit_cast<std::uint32_t>(1.0F));
  floats[lane] = value;
  const std::uint64_t low = ~noise & 0xFFFF;
  const std::uint64_t high = ~noise >> 16 & 0xFF;
  file.add(mode, floats,
           {low * kEveryLane ^ std::uint64_t{0xFFFF} << 16 * lane,
            high * 0x0101'0101 ^ std::uint64_t{0xFF} << 8 * lane});
}

/// Fractions whose kept bits are even, odd or about to carry, and whose dropped bits are at their
/// extremes or around a tie. Each meets the noise that just fails to carry, and that just does.
void addBinade(VectorFile& file, std::uint32_t exponent, bool mayOverflow) {
  constexpr std::uint32_t kFraction = (1U << 23) - 1;
  const unsigned dropped = std::max(droppedBits(std::bit_cast<float>(exponent << 23)), 13U);
  const std::uint32_t mask = (1U << dropped) - 1;
  for (const std::uint32_t kept : {0U, 1U, ~0U}) {
    for (const std::uint32_t rest : {0U, 1U, mask / 2, mask / 2 + 1, mask / 2 + 2, mask}) {
      const std::uint32_t magnitude = exponent << 23 | ((kept << dropped | rest) & kFraction);
      const std::uint32_t noCarry = mask - ((magnitude | 1U << 23) & mask);
      for (const std::uint32_t value : {magnitude, magnitude | 1U << 31}) {
        for (unsigned mode = 0; mode <= (mayOverflow ? 2U : 0U); mode += 2) {
          addInOneLane(file, mode, value, ~0U);
          for (const std::uint32_t noise : {0U, 1U, noCarry, noCarry + 1, mask, ~mask, ~0U}) {
            addInOneLane(file, mode | 1, value, noise);
          }
        }
      }
    }
  }
}

void addRoundingCorners(VectorFile& file) {
  file.line("// Zeros, float subnormals, and values too small to round up.");
  for (const std::uint32_t exponent : {0U, 1U, 101U}) addBinade(file, exponent, false);
  file.line("// Each binade of the half's subnormals, from 2^-25 up.");
  for (std::uint32_t exponent = 102; exponent <= 112; ++exponent) addBinade(file, exponent, false);
  file.line("// Normal halves.");
  for (const std::uint32_t exponent : {113U, 127U, 141U}) addBinade(file, exponent, false);
  file.line("// The half's last binade, overflows, infinities, and quiet and signalling NaNs.");
  for (const std::uint32_t exponent : {142U, 143U, 254U, 255U}) addBinade(file, exponent, true);
}

void addRandomDraw(VectorFile& file) { file.add(GeneratorState{file.random(), file.random()}); }

void addRandomMask(VectorFile& file) {
  const MaskRequest request{file.random(), file.random() % 2 == 0 ? 16U : 32U,
                            static_cast<std::uint32_t>(file.random() % 0x10001)};
  file.add(request, file.random());
}

/// The exponents cover the half's range, and a little more at each end.
void addRandomRounding(VectorFile& file) {
  const auto mode = static_cast<unsigned>(file.random() % 4);
  std::array<std::uint32_t, 4> floats{};
  for (std::uint32_t& value : floats) {
    const std::uint64_t bits = file.random();
    value = static_cast<std::uint32_t>((bits & 0x807F'FFFF) | (100 + (bits >> 32) % 45) << 23);
  }
  file.add(mode, floats, Draw{file.random(), file.random()});
}

struct VectorKind {
  std::string_view name;
  unsigned bits;
  std::string_view columns;
  void (*addCorners)(VectorFile&);
  void (*addRandom)(VectorFile&);
};

constexpr auto kVectorKinds = std::to_array<VectorKind>({
    {"generator", 384,
     "//   s1, s0       64 each  the state\n"
     "//   r1, r0       64 each  the outputs of one draw\n"
     "//   s1, s0       64 each  the state after it",
     addGeneratorCorners, addRandomDraw},
    {"rmask", 216,
     "//   wide          4       1 for two lanes of 32 bits, and 0 for four of 16\n"
     "//   probability  20       of keeping a lane, in 65,536ths\n"
     "//   r0           64       the draw's first output\n"
     "//   value        64       lane 0 is lowest\n"
     "//   result       64",
     addMaskCorners, addRandomMask},
    {"rounding", 328,
     "//   mode          4       bit 0 for stochastic rounding, and bit 1 for NaN on overflow\n"
     "//   r1, r0       64 each  the draw, which rounding to nearest ignores\n"
     "//   floats       32 each  lanes 3, 2, 1 and 0\n"
     "//   halves       64       the result; lane 0 is lowest\n"
     "//   flags         4       bit 0 for invalid, and bit 2 for overflow",
     addRoundingCorners, addRandomRounding},
});

}  // namespace

std::string unitVectors(std::string_view unit, const UnitDesigns& designs, std::uint64_t seed,
                        std::size_t count) {
  const DefaultFloatMode hostMode;
  const VectorKind& kind = findNamed("unit", unit, kVectorKinds, &VectorKind::name);
  VectorFile file{designs, std::mt19937_64(seed)};
  file.line("// tilesim {} vectors, format 1", kind.name);
  file.line(
      "// Each line is one word of {} bits. From its top, the columns and their bits are:\n{}",
      kind.bits, kind.columns);
  kind.addCorners(file);
  file.line("// {} random vectors, from the seed {}.", count, seed);
  for (std::size_t i = 0; i < count; ++i) kind.addRandom(file);
  return std::move(file.text);
}

}  // namespace tilesim
