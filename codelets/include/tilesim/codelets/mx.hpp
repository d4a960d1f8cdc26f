#pragma once

#include <cstdint>

#include "tilesim/codelets/codelet.hpp"

namespace tilesim {

/// What is done with the scales of MX blocks.
enum class MxStep : std::uint8_t { Find, Divide, Multiply };

struct MxVariant {
  MxStep step = MxStep::Find;
  Type input = Type::Float;  // Or half.
  bool integers = false;     // The elements run from -128 to 127, and stand for so many 64ths.
};

/// Of the field `shares`: four for each worker, on any target.
inline constexpr unsigned kMxShareWords = 4 * 8;

/// Its file, mx.S, describes the fields.
Codelet mxCodelet(const MxVariant& variant);

}  // namespace tilesim
