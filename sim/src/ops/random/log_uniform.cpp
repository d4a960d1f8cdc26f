#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "ops/apply.hpp"
#include "ops/argument_checks.hpp"
#include "ops/random/kernel.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/sim/cast.hpp"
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

  Tensor x = uniform(graph, seed, seedModifier, reference, Type::Float, first, last, program, name);
  Tensor spare = graph.clone(x, name + "/spare");  // The steps go to and fro between the two.
  const auto step = [&](const ElementwiseKind& kind, const char* role,
                        std::initializer_list<double> scalars) {
    std::vector operands = {x};
    for (const double value : scalars) {
      operands.push_back(addScalar(graph, Type::Float, value, name + role));
    }
    applyInto(graph, kind, operands, spare, program, name + role);
    std::swap(x, spare);
  };
  if (!isNatural) step(elementwise::kMultiply, "/multiply", {logBase});
  step(elementwise::kExp, "/exp", {});
  step(elementwise::kClamp, "/clamp", {kept.min, kept.max});
  return type == Type::Float ? x : cast(graph, x, type, program, name + "/cast");
}

}  // namespace tilesim
