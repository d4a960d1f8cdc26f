#pragma once

#include "semantics/float_formats.hpp"
#include "semantics/fp8_format.hpp"

namespace tilesim::semantics {

/// Two lanes go to both halves of the result.
template <unsigned Lanes>
inline constexpr auto narrowToFp8 = [](auto& e) {
  using LaneWord = decltype(e.word(1));
  const auto format = operandFormat(e.get(reg::kFpFormats));
  const auto scale = scaleFactor(e.get(reg::kFpScale));
  const auto nanOnOverflow = (e.get(reg::kFpControl) & kFpNanOnOverflow) != 0;
  const auto halfOf = [&](unsigned lane) { return F16<Lanes>::bitsOfLane(e, 1, lane); };
  const auto scaled = [&](unsigned lane) { return bitsOf(widenHalf(halfOf(lane)) * scale); };

  // Whether a value overflows can depend on the draw, so any that might is rare.
  const auto largest = bitsOf(widenFp8(LaneWord(kLargestFp8), format));
  for (unsigned lane = 0; lane < Lanes; ++lane) e.expectNone((scaled(lane) & ~kSignBit) > largest);

  const bool isStochastic = e.roundsStochastically();
  decltype(e.draw(0)) bits{0U, 0U};
  if (isStochastic) bits = e.draw(11 * Lanes);
  const std::array low{lowWord(bits.r0), highWord(bits.r0)};
  const std::array top{lowWord(bits.r1), highWord(bits.r1)};

  std::array<LaneWord, 2> words{0U, 0U};
  for (unsigned lane = 0; lane < Lanes; ++lane) {
    const unsigned shift = lane % 4 * 8;
    const auto noise = (low[lane / 4] >> shift & 0xFF) | (top[lane / 4] >> shift & 7) << 8;
    const auto code = fp8Magnitude(scaled(lane), format, isStochastic, noise);
    const auto half = halfOf(lane) & 0x7FFF;
    const auto isFinite = half < 0x7C00;
    const auto overflows = isFinite && code > kLargestFp8;
    e.raiseIf(overflows, kOverflow);
    e.raiseIf((overflows && nanOnOverflow) || (!isFinite && half < 0x7E00), kInvalid);
    const auto number =
        select(code == 0, code, lesser(code, kLargestFp8) | halfOf(lane) >> 15 << 7);
    const auto result = select(!isFinite || (overflows && nanOnOverflow), kFp8Error, number);
    words[lane / 4] = words[lane / 4] | result << shift;
  }
  if constexpr (Lanes == 2) {
    e.write(0, words[0] | words[0] << 16);
  } else {
    writeWords(e, 0, words);
  }
};

template <unsigned Lanes>
inline constexpr auto widenFromFp8 = [](auto& e) {
  const auto format = operandFormat(e.get(reg::kFpFormats));
  const auto scale = scaleFactor(e.get(reg::kFpScale));
  F16<Lanes>::writeRounded(e, generate<Lanes>([&](unsigned lane) {
                             const auto x = widenFp8(e.word(1) >> 8 * lane, format);
                             return unlessNan(e, x * scale, x);
                           }));
};

/// The codes are those of `classOf`.
inline constexpr auto classifyFp8 = [](auto& e) {
  const auto fractionBits = fp8FractionBits(operandFormat(e.get(reg::kFpFormats)));
  decltype(e.word(1)) codes = 0U;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const auto hasSign = (e.word(1) >> shift & 0x80) != 0;
    const auto code = e.word(1) >> shift & kLargestFp8;
    const auto ofNumber =
        select(code >> fractionBits == 0, select(hasSign, 9U, 10U), select(hasSign, 4U, 7U));
    codes = codes | select(code == 0, select(hasSign, 1U, 6U), ofNumber) << shift;
  }
  e.write(0, codes);
};

// clang-format off
template <typename B>
inline constexpr auto kFp8Rows = onlyOn(generation::kIpu21, std::to_array<Row<B>>({
    {"f16v2tof8", "=a, a", Aux, narrowToFp8<2>,  "Scale each lane and round it to FP8, into both halves", kSetsFlags | kRounds},
    {"f16v8tof8", "=A, Q", Aux, narrowToFp8<8>,  "Scale each lane and round it to FP8", kSetsFlags | kRounds},
    {"f8v2tof16", "=a, a", Aux, widenFromFp8<2>, "Scale the two low bytes and round them to f16", kSetsFlags},
    {"f8v4tof16", "=A, a", Aux, widenFromFp8<4>, "Scale each byte and round it to f16", kSetsFlags},
    {"f8v4class", "=a, a", Aux, classifyFp8,     "The class of each byte"},
}));
// clang-format on

}  // namespace tilesim::semantics
