#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "tilesim/codelets/codelet.hpp"

// Which built-in codelet does a job. One codelet serves all the types that behave alike in it, so a
// field may be declared with another type of the same size.
namespace tilesim {

inline constexpr std::string_view kSetFloatModeCodelet = "SetFloatMode";

bool canCast(Type from, Type to);

/// Null if the cast keeps the bits as they are. The fields are `source` and `result`, and for
/// quarter `sourceMetadata` and `resultMetadata`. A tile's share is one vertex.
const Codelet* castCodelet(Type from, Type to);

/// Float to half for a tile with at most `kFloatsAWorker` elements for each of its workers.
inline constexpr std::string_view kShortCastCodelet = "CastShort<float,half>";
inline constexpr unsigned kFloatsAWorker = 2;

/// The fields are `value` and `out`, which has that layout, and for quarter `metadata`.
const Codelet& fillCodelet(Type type, Layout layout);

/// The most elements that a span of `out` may have.
std::size_t maxFillElements(Type type);

struct ElementwiseKind {
  std::string_view name;  // "Add"
  std::span<const std::string_view> operands;
  std::span<const Type> types;

  /// The values of `scalars` are those below this.
  unsigned scalarChoices() const { return (1U << operands.size()) - 1; }
  /// Whether the first operand chooses between the others. A codelet gets it as 0 or 1, in elements
  /// as wide as theirs, and never as a scalar.
  bool hasCondition() const { return operands.front() == "condition"; }
  bool hasVariant(unsigned scalars) const { return !hasCondition() || scalars % 2 == 0; }
};

namespace elementwise {
extern const ElementwiseKind kAdd, kSubtract, kMultiply, kDivide, kQuotient, kMaximum, kMinimum,
    kLess, kEqual, kNegate, kRelu, kExp, kLog, kSqrt, kSigmoid, kTanh, kClamp, kWhere;
}  // namespace elementwise

/// Bit n of `scalars` says that operand n is a single element; not all may be. The fields are the
/// operands and `result`. A tile's share is one vertex.
const Codelet& elementwiseCodelet(const ElementwiseKind& kind, Type type, unsigned scalars);

/// Sums the rows of blocks of floats, halves or int32. Its file, sum.S, describes the fields.
const Codelet& sumCodelet(Type type);
/// Finds their largest instead. It lacks the fields that give the order.
const Codelet& maxCodelet(Type type);
/// The depth of the largest tree that it adds up in registers.
inline constexpr unsigned kMaxSumTreeDepth = 5;

}  // namespace tilesim
