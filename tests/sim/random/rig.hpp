#pragma once

#include <cstdint>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "sim/ops/rig.hpp"
#include "tilesim/golden/random.hpp"

namespace tilesim::test {

enum class Op { Uniform, LogUniform, Bernoulli, Normal, TruncatedNormal, Dropout, ShapedDropout };

using enum Op;
using enum Type;

/// An operation, with its numbers in the order of its arguments.
struct Call {
  Op op;
  Type type;
  double first = 0;
  double second = 0;
  double third = std::numbers::e;
  bool outputClonesRef = true;
};

std::string describe(const Call& call);

/// Makes a `Call` on either chip.
class RandomRig : public Rig {
 public:
  using Rig::Rig;

  Tensor linear(Type type, std::size_t elements);
  Tensor constant(Type type, const Shape& shape, const Values& values);
  Tensor seedTensor(std::uint64_t value);

  /// Without an input, a dropout takes the reference.
  Tensor add(const Call& call, const std::optional<golden::Seed>& seed, const Tensor& reference,
             const std::optional<Tensor>& input = {});
  Tensor add(const Call& call, std::size_t elements) {
    return add(call, std::nullopt, linear(call.type, elements));
  }

  /// The golden model's result, for the operations that have no input.
  golden::Array expect(const Call& call, const std::optional<golden::Seed>& seed,
                       const golden::Layout& layout);

  std::vector<double> values(const Tensor& tensor);
  std::vector<double> runFor(const Tensor& tensor);

  /// Tile by tile.
  std::vector<GeneratorState> generators();
};

}  // namespace tilesim::test
