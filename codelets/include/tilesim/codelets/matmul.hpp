#pragma once

#include <cstddef>

#include "tilesim/codelets/codelet.hpp"

// The codelets of a matrix product. Their files describe the fields.
namespace tilesim {

/// The depth that one round of the matrix unit takes of each operand.
inline constexpr std::size_t kMatmulRoundBytes = 32;
/// A worker's rows must fill the unit's pipeline, and one packed stride must reach back over them.
inline constexpr std::size_t kLeastMatmulRows = 3;
inline constexpr std::size_t kMostMatmulRows = 128;

/// The columns that the unit works on at once.
constexpr std::size_t matmulBlockColumns(Type input, Type partials) {
  return input == Type::Half && partials == Type::Float ? 8 : 16;
}

/// matmul.S. Its operands are declared with the unsigned type of their size.
const Codelet& matmulCodelet(Type input, Type partials);
/// matmul_sum.S
const Codelet& matmulSumCodelet(Type partials, Type result);
/// matmul_transpose.S, likewise on the unsigned type of that size.
const Codelet& matmulTransposeCodelet(Type type);

}  // namespace tilesim
