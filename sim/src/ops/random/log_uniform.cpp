#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "ops/apply.hpp"
#include "ops/argument_checks.hpp"
#include "ops/random/kernel.hpp"
#include "ops/tile_shares.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

void checkRange(const ArgumentChecks& check, Type type, const Bounds& given) {
  const auto [min, max] = given;
  check.requireFinite("min", min);
  check.requireFinite("max", max);
  check.require(min >= 1, "min", min, "be at least 1");
  check.require(max > min, "max", max, fmt::format("be above min, which is {}", min));
  check.require(min <= largestOf(type), "min", min,
                fmt::format("be at most {}, the largest {}", largestOf(type), nameOf(type)));
  if (type == Type::Int32) {
    check.require(std::trunc(min) == min, "min", min, "be a whole number");
    check.require(std::trunc(max) == max, "max", max, "be a whole number");
  }
  // Integers are made from floats.
  check.requireSomeValue(type == Type::Half ? type : Type::Float, given);
}

/// Correctly rounded, so that it does not depend on the host's `logf`.
float logOf(double value) { return static_cast<float>(std::log(static_cast<long double>(value))); }

struct ChunkSteps {
  program::Program draw;
  program::Program finish;  // A cast to half may draw too.
};

/// Runs the chunks one after another, with the bits that they would have if all of them drew their
/// samples before any was finished. So the samples and the rounding each keep their own states.
program::Sequence inTurn(Graph& graph, const SeedArguments& seeding,
                         const std::vector<unsigned>& tiles, const std::vector<ChunkSteps>& chunks,
                         const std::string& name) {
  if (chunks.size() == 1)
    return {seeded(graph, seeding, tiles, chunks[0].draw, name), chunks[0].finish};
  const StateStore sampling = addStateStore(graph, tiles, name + "/sampling");
  const StateStore rounding = addStateStore(graph, tiles, name + "/rounding");
  program::Sequence steps;
  if (seeding.seed != nullptr) {
    steps = {rounding.save, seedTiles(graph, tiles, seeding, name + "/seed"), sampling.save};
  } else {  // The rounding starts where the samples end, which only drawing them can tell.
    steps.add(sampling.save);
    for (const ChunkSteps& chunk : chunks) steps.add(chunk.draw);
    steps.add(rounding.save);
  }
  for (const auto& [draw, finish] : chunks) {
    steps.add(program::Sequence{sampling.load, draw, sampling.save, rounding.load, finish,
                                rounding.save});
  }
  return steps;
}

}  // namespace

Tensor logUniform(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
                  const Tensor& reference, Type type, double min, double max,
                  program::Sequence& program, double base, const std::string& name) {
  const DefaultFloatMode hostMode;
  const ArgumentChecks check("logUniform", graph, seed, reference);
  check.requireType("type", type, {Type::Float, Type::Half, Type::Int32});
  checkRange(check, type, {min, max});
  check.requireFinite("base", base);
  check.require(base > 0 && base != 1, "base", base, "be positive and other than 1");

  // The cast truncates, so an integer stands for the reals from itself up to the next.
  const Bounds drawn = Bounds{min, type == Type::Int32 ? max + 1 : max}.inwardTo(Type::Float);
  const Bounds kept = Bounds{min, max}.inwardTo(type).inwardTo(Type::Float);
  const bool isNatural = std::abs(1 - std::log(base)) < 1e-7;
  const float logBase = isNatural ? 1 : logOf(base);
  const auto [first, last] = std::minmax({logOf(drawn.min) / logBase, logOf(drawn.max) / logBase});

  // Samples of 32 bits are made where they will stay. Halves need floats beside them.
  Tensor result = graph.clone(type, reference, name);
  if (result.numElements() == 0) return result;
  const bool isHalf = type == Type::Half;
  const std::vector<TileMapping> chunks =
      chunksFor(graph, result, {}, isHalf ? sizeOf(Type::Float) : 0);
  const Tensor x = isHalf ? addChunkBuffer(graph, Type::Float, result, chunks, name + "/floats")
                          : result.reinterpret(Type::Float);
  const auto scalar = [&](double value) { return addScalar(graph, Type::Float, value, name); };
  const std::vector factors = isNatural ? std::vector<Tensor>() : std::vector{x, scalar(logBase)};
  const std::array bounded = {x, scalar(kept.min), scalar(kept.max)};

  std::vector<ChunkSteps> steps;
  for (const TileMapping& chunk : chunks) {
    RandomKernel kernel = uniformKernel(Type::Float, {first, last});
    if (&chunk != &chunks.back()) kernel.codelet = codeletName("UniformPart", Type::Float);
    program::Sequence finish;
    if (!isNatural)
      applyInto(graph, elementwise::kMultiply, factors, x, chunk, finish, name + "/multiply");
    applyInto(graph, elementwise::kExp, {&x, 1}, x, chunk, finish, name + "/exp");
    applyInto(graph, elementwise::kClamp, bounded, x, chunk, finish, name + "/clamp");
    if (type != Type::Float) castInto(graph, x, result, chunk, finish, name + "/cast");
    steps.push_back({generate(graph, {}, kernel, chunk, x, name), std::move(finish)});
  }
  program.add(inTurn(graph, {seed, seedModifier}, tilesOf(chunks.back()), steps, name));
  return result;
}

}  // namespace tilesim
