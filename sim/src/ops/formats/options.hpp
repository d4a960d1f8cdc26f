#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/operation.hpp"
#include "tilesim/sim/gfloat_cast.hpp"

// What the registry's entries for quantise, unpack and accumulate share.
namespace tilesim {

inline constexpr Option kFormatOption = {
    "format", OptionKind::Word, "",
    "a name from 'tilesim info formats', or a list like e=4,m=3,bias=7 (required)"};

/// The format, the mode with that help, the options that refine the mode, and then the others.
std::vector<Option> roundingOptions(std::string_view modeHelp,
                                    std::initializer_list<Option> others);

FloatFormat formatOf(const OptionValues& options);
RoundConfig roundingOf(const OptionValues& options);
/// For a mode that the caller has read itself.
RoundConfig roundingOf(const OptionValues& options, RoundMode mode);

std::optional<std::string> warnOfUnusedBits(const OptionValues& options);

/// The same operation with one more input, `bits`, which stands in for its draws.
Operation withRandomBits(Operation operation);
/// That form of an operation that the rounding unit rounds to float16. It computes in float32, as
/// the chip does, and then quantises.
Operation withRandomBitsForHalves(const Operation& operation, Type input);
/// That input, if the operation has it.
std::optional<Tensor> randomBitsOf(const BuildCall& call);
const golden::Array* randomBitsOf(const GoldenCall& call);

inline constexpr Option kMetadataOption = {
    "metadata", OptionKind::Scalar, "0x80",
    "of a quarter result: 0x80 for F143 or 0 for F152, plus a 6-bit signed scale"};

/// For checks: both formats, with the extreme scales and some between.
inline constexpr std::array kSomeMetadata = {"0", "0x80", "0x1F", "0xA0", "0x3D", "0x85"};

std::uint8_t metadataByte(const OptionValues& options, std::string_view option);

/// The same as a constant on tile 0.
Tensor addMetadata(const BuildCall& call, std::string_view option);

}  // namespace tilesim
