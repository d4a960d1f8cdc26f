#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tilesim/codelets/codelet.hpp"

// The kernels behind casts to any float format. Their stages combine in more ways than are worth
// listing, so a codelet is declared when it is wanted. The built-in ones cover every stage.
namespace tilesim {

/// The first five have the numbers that `f32int` gives them.
enum class RoundMode : std::uint8_t {
  RN,  // To nearest, ties to even.
  RU,  // Towards +infinity.
  RD,  // Towards -infinity.
  RZ,  // Towards zero.
  RA,  // To nearest, ties away from zero.
  SR,  // At random, with all the bits that a float has.
  SX,  // At random, with a chosen number of bits or a chosen density.
  RO,  // To odd: an inexact value takes the neighbour whose code is odd.
};

/// What SX does with the part of a remainder that is finer than its random bits.
enum class FewBitScheme : std::uint8_t {
  Truncate,     // Drops it, which is biased towards zero.
  HalfStep,     // Rounds it to nearest, ties up.
  NearestEven,  // Rounds it to nearest, ties to even, which is unbiased.
};

enum class NoiseSource : std::uint8_t {
  None,
  Uniform,
  Normal,
  Laplace,
  Logistic,
  LogitNormal,
  Bernoulli,
};

/// The built-in vertex that expands `descriptor` into `out`, a tensor of uint32.
///
/// The descriptor's bytes, from the lowest, are the fraction bits, the exponent bits, the bias and
/// the flags below. Codes are padded with zeros up to the field `paddedWidth`.
inline constexpr std::string_view kFormatParametersCodelet = "FormatParameters";
std::size_t formatParameterWords();

namespace format_flag {
inline constexpr std::uint32_t kSubnormals = 1 << 0;
inline constexpr std::uint32_t kTopExponent = 1 << 1;  // Holds infinities and NaNs.
inline constexpr std::uint32_t kTopCode = 1 << 2;      // Is NaN; with the next flag, infinity.
inline constexpr std::uint32_t kSignCode = 1 << 3;     // NaN takes the place of -0.
inline constexpr std::uint32_t kNegativeZero = 1 << 4;
inline constexpr std::uint32_t kIeee = 1 << 5;
}  // namespace format_flag

/// What a quantising kernel must know when it is assembled.
struct QuantiseVariant {
  Type input = Type::Float;
  Type output = Type::Float;
  RoundMode mode = RoundMode::RN;
  FewBitScheme scheme = FewBitScheme::Truncate;
  NoiseSource noise = NoiseSource::None;
  bool rejects = false;       // Gaussians outside a window are drawn again.
  bool quads = false;         // Halves to halves, four at a time, and not at random.
  bool magic = false;         // RN, RA, RZ or SR by the shorter loops for small formats.
  bool anyPrecision = false;  // RN and RO also for no fraction bits, and SR for more than 10.
  bool lifts = false;         // The format's subnormals are those of a float.
  bool ieee = false;
  bool saturates = false;
  bool flushes = false;     // The format lacks subnormals or -0.
  bool infinities = false;  // The format may have them.
  bool varies = false;      // Whether it has them is known only at run time.
  bool givenBits = false;   // SR or SX reads the field `randomBits`, and draws nothing.
};

Codelet quantiseCodelet(const QuantiseVariant& variant);

/// How values and codes are converted. The three by way of a half unpack only to halves.
enum class PackRoute : std::uint8_t {
  General,          // Up to 7 exponent bits.
  NoSubnormals,     // The same, for 16-bit codes of a format without subnormals.
  TopBits,          // 8 exponent bits, in 16.
  ShiftedTopBits,   // 8 exponent bits, right-aligned in fewer.
  LowHalf,          // Bytes with up to 4 exponent bits.
  HighHalf,         // Bytes that are the top of a half, but for the bias.
  RaisedHalf,       // The same for halves only, with a bias of 16 and no infinities.
  NearestBfloat16,  // Packs only, and also rounds.
};

struct PackVariant {
  PackRoute route = PackRoute::General;
  Type codes = Type::UInt8;   // Or uint16.
  Type values = Type::Float;  // Or half, which packs only by way of a half.
  /// NaN may have the code of -0; or, where floats are packed, a code below that of infinity.
  bool unusualNan = false;
  bool infinities = false;  // For unpacking to half.
  bool flushes = false;     // For unpacking by `LowHalf`: the format has no subnormals.
};

Codelet packCodelet(const PackVariant& variant);
Codelet unpackCodelet(const PackVariant& variant);

}  // namespace tilesim
