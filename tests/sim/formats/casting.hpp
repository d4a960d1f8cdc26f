#pragma once

#include <array>
#include <string>
#include <string_view>

#include "ops/formats/noise.hpp"
#include "sim/ops/rig.hpp"
#include "tilesim/sim/gfloat_cast.hpp"

namespace tilesim::test {

inline constexpr std::array kDeterministicModes = {RoundMode::RN, RoundMode::RA, RoundMode::RZ,
                                                   RoundMode::RU, RoundMode::RD, RoundMode::RO};

/// A format as `parseFloatFormat` takes it, with up to 23 random bits.
GfloatCast castTo(std::string_view format, Type storage, const RoundConfig& rounding = {});

/// The unsigned type for the format's codes.
Type codesOf(const FloatFormat& format);

/// 0 to 2^width - 1.
Bits everyCode(unsigned width);

/// The format's values and the midpoints between them, some beyond its range, each with the floats
/// on either side and of both signs. Of a format with more than `most` codes, it takes some.
Bits edgesOf(const FloatFormat& format, Dice& dice, std::size_t most);

RoundConfig anyRoundConfig(Dice& dice);
/// Draws until the library accepts one.
GfloatCast anyCast(Dice& dice, std::initializer_list<Type> storage);
/// TILESIM_TRIALS asks for a longer search.
unsigned trials(unsigned usual);

std::string describe(const GfloatCast& cast, Type input);

// These run on one tile.
golden::Array quantised(GfloatCast cast, Type input, const Bits& bits);
golden::Array unpacked(GfloatCast cast, const Bits& codes);

enum class Descriptor : bool { Constant, RunTime };

void createParameters(Rig& rig, GfloatCast& cast, Descriptor descriptor = Descriptor::Constant);

/// These compare the result and the generators with the golden model's. The tile is set to round
/// stochastically and to trap, which must make no difference.
testing::AssertionResult quantisesAsGolden(GfloatCast cast, Type input, const Bits& bits,
                                           Descriptor descriptor = Descriptor::Constant);
testing::AssertionResult unpacksAsGolden(GfloatCast cast, const Bits& codes,
                                         Descriptor descriptor = Descriptor::Constant);

}  // namespace tilesim::test
