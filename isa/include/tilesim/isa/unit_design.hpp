#pragma once

#include <cstdint>

// What an architect may change in the units that make and use random bits. Defaults are the Mk2's.
namespace tilesim {

enum class GeneratorKind : std::uint8_t {
  Xoroshiro128aox,
  Xoroshiro128Plus,
  Lfsr,  // A weak control: each output is the last one, shifted by a bit.
};

struct GeneratorDesign {
  GeneratorKind kind = GeneratorKind::Xoroshiro128aox;
  /// A draw takes this many, and keeps the outputs of the first and the last.
  std::uint32_t steps = 2;

  bool operator==(const GeneratorDesign&) const = default;
};

struct RmaskDesign {
  /// The top bits of the 16 that take part in the comparison.
  std::uint32_t bits = 16;

  bool operator==(const RmaskDesign&) const = default;
};

/// What becomes of a value's bits that lie below the lowest random bit.
enum class RoundingScheme : std::uint8_t {
  Truncate,
  HalfStep,     // Half of the lowest random bit is added first.
  NearestEven,  // They are first rounded away, to nearest even.
};

struct RoundingDesign {
  /// Only the top bits of the noise are added. A normal half has room for 13.
  std::uint32_t bits = 24;
  RoundingScheme scheme = RoundingScheme::Truncate;

  bool operator==(const RoundingDesign&) const = default;
};

struct UnitDesigns {
  GeneratorDesign generator;
  RmaskDesign rmask;
  RoundingDesign rounding;

  bool operator==(const UnitDesigns&) const = default;
};

}  // namespace tilesim
