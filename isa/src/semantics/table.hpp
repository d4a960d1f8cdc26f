#pragma once

#include <algorithm>

#include "semantics/accumulator.hpp"
#include "semantics/arithmetic.hpp"
#include "semantics/comparison.hpp"
#include "semantics/control.hpp"
#include "semantics/conversion.hpp"
#include "semantics/csr.hpp"
#include "semantics/fp8.hpp"
#include "semantics/function.hpp"
#include "semantics/integer.hpp"
#include "semantics/matrix.hpp"
#include "semantics/memory.hpp"
#include "semantics/permute.hpp"
#include "semantics/random.hpp"

namespace tilesim::semantics {

template <typename Item, std::size_t... Sizes>
constexpr auto concatenate(const std::array<Item, Sizes>&... parts) {
  std::array<Item, (Sizes + ...)> whole{};
  auto end = whole.begin();
  ((end = std::copy(parts.begin(), parts.end(), end)), ...);
  return whole;
}

/// The instruction table, with its behaviours compiled for one back end. Each row sits in one file
/// with its behaviour.
template <typename B>
inline constexpr auto kTable = concatenate(
    kIntegerRows<B>, kPermuteRows<B>, kMemoryRows<B>, kControlRows<B>, kCsrRows<B>,
    kArithmeticRows<B>, kComparisonRows<B>, kConversionRows<B>, kFunctionRows<B>, kRandomRows<B>,
    kAccumulatorRows<B>, kMatrixRows<B>, kFp8Rows<B>, kAuxByteRows<B>, kByteLoadRows<B>);

}  // namespace tilesim::semantics
