#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tilesim/isa/half.hpp"

namespace tilesim::assembly {

/// The length of the name or number that starts `text`. A number may hold a sign: 1.5e-3h.
std::size_t tokenLength(std::string_view text);

using WideInteger = __uint128_t;

/// Decimal, 0x, 0b or, after a zero, octal. Fails unless it fits in that many bits.
WideInteger parseInteger(std::string_view token, unsigned bits);

/// The bits of "1.5h" or "infh". Nothing for a token of any other kind.
std::optional<HalfBits> halfLiteral(std::string_view token);

/// The bits of the IEEE number of 2, 4 or 8 bytes that is nearest to text such as "-1.5e3",
/// "0x1.8p1", "inf" or the GNU assembler's "0f1.5". After "0f:" come the bits themselves.
std::uint64_t parseReal(std::string_view text, unsigned bytes);

}  // namespace tilesim::assembly
