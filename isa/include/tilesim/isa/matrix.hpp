#pragma once

#include <array>
#include <cstdint>

#include "tilesim/isa/rounding.hpp"

namespace tilesim {

// The matrix unit is two sets of eight units. Each unit multiplies the input by one of its four
// 64-bit weight words, and has two of the issuing worker's accumulators. Two units are an engine.
inline constexpr unsigned kUnitsInSet = 8;
inline constexpr unsigned kMatrixUnits = 2 * kUnitsInSet;

/// The type of the inputs and the weights.
enum class MatrixInput : std::uint8_t { Float, Half, Fp8 };

/// What one unit multiplies and adds up in one issue.
constexpr unsigned productsOf(MatrixInput type) {
  return type == MatrixInput::Float ? 1 : type == MatrixInput::Half ? 4 : 8;
}

/// The part of the matrix unit that an instruction uses: the lowest units of each set.
struct MatrixShape {
  MatrixInput type = MatrixInput::Float;
  std::uint8_t sets = 0;  // None, for any other instruction.
  std::uint8_t unitsPerSet = kUnitsInSet;

  /// With the engines that the last operand of an AMP or SLIC instruction asks for.
  constexpr MatrixShape withFlags(std::uint32_t flags) const {
    return {type, sets, static_cast<std::uint8_t>(2 * (flags / 8 % 4 + 1))};
  }
  constexpr unsigned units() const { return unsigned{sets} * unitsPerSet; }
  constexpr unsigned macs() const { return units() * productsOf(type); }

  /// Calls `function(set, unit)`, with units numbered from 0 to 15, in rising order.
  template <typename Function>
  constexpr void forEachUnit(Function function) const {
    for (unsigned set = 0; set < sets; ++set) {
      for (unsigned i = 0; i < unitsPerSet; ++i) function(set, set * kUnitsInSet + i);
    }
  }

  bool operator==(const MatrixShape&) const = default;
};

/// What the multipliers are given in one issue. Lane 0 is lowest, and a float is lane 0 alone.
struct MatrixRequest {
  MatrixShape shape;
  std::array<std::uint64_t, 2> inputs{};  // For each set.
  std::array<std::uint64_t, kMatrixUnits> weights{};
  std::uint32_t fp8Formats = 0;  // As $FP_NFMT.
  std::uint32_t fp8Scale = 0;    // As $FP_SCL.
};

struct MatrixResult {
  /// What each unit adds to its sum. Zero for one that is not in use.
  std::array<float, kMatrixUnits> terms{};
  FpFlags flags = 0;
};

/// The multipliers. Each term is the exact sum of its products, rounded once to nearest.
MatrixResult matrixTerms(const MatrixRequest& request);

}  // namespace tilesim
