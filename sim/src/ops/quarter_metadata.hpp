#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ops/operation.hpp"

namespace tilesim {

inline constexpr Option kMetadataOption = {
    "metadata", OptionKind::Scalar, "0x80",
    "of a quarter result: 0x80 for F143 or 0 for F152, plus a 6-bit signed scale"};

/// For checks: both formats, with the extreme scales and some between.
inline constexpr std::array kSomeMetadata = {"0", "0x80", "0x1F", "0xA0", "0x3D", "0x85"};

std::uint8_t metadataByte(const OptionValues& options, std::string_view option);

/// The same as a constant on tile 0.
Tensor addMetadata(const BuildCall& call, std::string_view option);

}  // namespace tilesim
