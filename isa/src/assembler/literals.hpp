#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tilesim/isa/half.hpp"

namespace tilesim::assembly {

/// The length of the name or number that starts `text`. A number may hold a sign: 1.5e-3h.
std::size_t tokenLength(std::string_view text);

/// Decimal, 0x, 0b or, after a zero, octal.
std::int64_t parseInteger(std::string_view token);

/// The bits of "1.5h" or "infh". Nothing for a token of any other kind.
std::optional<HalfBits> halfLiteral(std::string_view token);

/// The bits of the float that is nearest to a decimal number, such as "-1.5e3".
std::uint32_t parseFloat(std::string_view text);

}  // namespace tilesim::assembly
