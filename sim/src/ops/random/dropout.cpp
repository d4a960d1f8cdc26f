#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "graph/aliases.hpp"
#include "ops/apply.hpp"
#include "ops/argument_checks.hpp"
#include "ops/random/kernel.hpp"
#include "ops/real_types.hpp"
#include "ops/tile_shares.hpp"
#include "support/shape.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/sim/elementwise.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

void checkDropout(const ArgumentChecks& check, const Graph& graph, const Tensor& input, double keep,
                  double scale) {
  check.requireType("input", input.elementType(), {Type::Float, Type::Half});
  check.requireMapped(graph, "input", input);
  check.requireProbability("keep", keep);
  check.requireFinite("scale", scale);
}

/// An infinite scale would turn the dropped elements into NaNs.
double finiteScale(Type type, double scale) {
  return nearestIn(type, std::clamp(scale, -largestOf(type), largestOf(type)));
}

/// Whether the mask is laid out as the product would be, which can then take its place. A single
/// element cannot, because every worker reads it.
bool canHoldResult(const Graph& graph, const Tensor& mask, const Tensor& input) {
  return mask.shape() == input.shape() && mask.numElements() > 1 && !containsAliases(input) &&
         graph.getTileMappingInMemoryOrder(mask) == graph.getTileMappingInMemoryOrder(input);
}

}  // namespace

Tensor dropout(Graph& graph, const Tensor* seed, std::uint32_t seedModifier, const Tensor& input,
               const Tensor& reference, double keep, double scale, program::Sequence& program,
               const std::string& name) {
  return dropout(graph, seed, seedModifier, input, reference, keep, scale, true, program, name);
}

Tensor dropout(Graph& graph, const Tensor* seed, std::uint32_t seedModifier, const Tensor& input,
               const Tensor& reference, double keep, double scale, bool outputClonesRef,
               program::Sequence& program, const std::string& name) {
  const DefaultFloatMode hostMode;
  const ArgumentChecks check("dropout", graph, seed, reference);
  checkDropout(check, graph, input, keep, scale);
  if (reference.shape() != input.shape()) {
    check.refuse(fmt::format("reference must have the input's shape {}, not {}",
                             describeShape(input.shape()), describeShape(reference.shape())));
  }

  const Type type = input.elementType();
  const std::uint32_t threshold = thresholdOf(keep);
  RandomKernel kernel{codeletName(threshold == kKeepAll ? "DropoutKeepAll" : "Dropout", type),
                      {{"scale", finiteScale(type, scale)}},
                      {{"in", input}}};
  if (threshold != kKeepAll) kernel.settings.push_back({"threshold", threshold});

  const TileMapping order = graph.getTileMappingInMemoryOrder(reference);
  Tensor output = graph.clone(type, outputClonesRef ? reference : input, name);
  program.add(generate(graph, {seed, seedModifier, Purpose::Masks}, kernel, order, output, name));
  return output;
}

Tensor shapedDropout(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
                     const Tensor& input, const Tensor& reference, double keep, double scale,
                     program::Sequence& program, const std::string& name) {
  const DefaultFloatMode hostMode;
  const ArgumentChecks check("shapedDropout", graph, seed, reference);
  checkDropout(check, graph, input, keep, scale);
  if (commonShape(reference.shape(), input.shape()) != input.shape()) {
    check.refuse(fmt::format("reference must broadcast to the input's shape {}, and {} does not",
                             describeShape(input.shape()), describeShape(reference.shape())));
  }

  const Type type = input.elementType();
  program::Sequence steps;
  Tensor factors = addScalar(graph, type, finiteScale(type, scale), name + "/scale");
  Tensor mask = input.flatten().slice(0, 0);
  if (thresholdOf(keep) != kKeepAll) {
    mask = bernoulli(graph, nullptr, 0, reference, type, keep, steps, name);
    applyInto(graph, elementwise::kMultiply, std::array{mask, factors}, mask, steps,
              name + "/scale");
    factors = mask;
  }
  Tensor output = mask;
  if (canHoldResult(graph, mask, input)) {
    applyInto(graph, elementwise::kMultiply, std::array{input, mask}, output, steps,
              name + "/multiply");
  } else {
    output = mul(graph, input, factors, steps, name + "/multiply");
  }

  // The multiplications can draw too.
  const TileMapping drawing = graph.getTileMapping(concat(output.flatten(), mask.flatten()));
  program.add(seeded(graph, {seed, seedModifier, Purpose::Masks}, tilesOf(drawing),
                     std::move(steps), name));
  return output;
}

}  // namespace tilesim
