#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "tilesim/sim/gfloat_cast.hpp"

// OCP's microscaling formats. Each block of elements along the last dimension shares a scale,
// which is a power of two. A refusal is an `Error`, and leaves the graph unchanged.
namespace tilesim {

enum class MxFormat : std::uint8_t { Fp8E4M3, Fp8E5M2, Fp6E3M2, Fp6E2M3, Fp4E2M1, Int8 };

inline constexpr std::size_t kMxBlockSize = 32;

/// Both are uint8.
struct MxCodes {
  Tensor elements;  // Right-aligned, or for Int8 in two's complement.
  Tensor scales;    // E8M0. Its last dimension is that of the blocks.
};

struct MxOptions {
  MxFormat format = MxFormat::Fp8E4M3;
  RoundConfig rounding;  // The elements saturate, whatever it says.
  /// A uint32 for each element. SR and SX take its low bits, and draw nothing.
  std::optional<Tensor> randomBits;
};

/// From floats or halves to the format's values, as floats.
Tensor quantiseMx(Graph& graph, const Tensor& input, const MxOptions& options,
                  program::Sequence& program, const std::string& name = "quantise");
/// The same, to codes.
MxCodes packMx(Graph& graph, const Tensor& input, const MxOptions& options,
               program::Sequence& program, const std::string& name = "quantise");
/// To floats, exactly, unless they overflow.
Tensor unpackMx(Graph& graph, const MxCodes& codes, MxFormat format, program::Sequence& program,
                const std::string& name = "unpack");

/// A variable with whole blocks on each tile, which those three need not copy.
Tensor addMxInput(Graph& graph, Type type, const Shape& shape, const std::string& name = "blocks");

}  // namespace tilesim
