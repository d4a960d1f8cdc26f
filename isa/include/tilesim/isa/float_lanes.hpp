#pragma once

#include <cstdint>
#include <optional>

#include "tilesim/isa/instruction.hpp"
#include "tilesim/isa/type.hpp"

// For those who show registers to people.
namespace tilesim {

/// Half, float or quarter, where an instruction's $a registers hold such lanes.
struct FloatLanes {
  std::optional<Type> read;
  std::optional<Type> written;
};

FloatLanes floatLanesOf(const Opcode& opcode);

/// Exact, and without any scale. `format` is a bit of $FP_NFMT.
float fp8ToFloat(std::uint8_t code, bool format);

}  // namespace tilesim
