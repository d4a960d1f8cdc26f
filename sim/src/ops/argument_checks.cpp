#include "ops/argument_checks.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "graph/aliases.hpp"
#include "support/shape.hpp"

namespace tilesim {

ArgumentChecks::ArgumentChecks(std::string_view operation, const Graph& graph, const Tensor* seed,
                               const Tensor& reference)
    : operation_(operation) {
  if (seed != nullptr) requireSeed(graph, *seed);
  requireMapped(graph, "reference", reference);
}

void ArgumentChecks::refuse(std::string_view reason) const {
  throw Error(fmt::format("{}: {}", operation_, reason));
}

void ArgumentChecks::require(bool holds, std::string_view argument, double value,
                             std::string_view need) const {
  if (!holds) refuse(fmt::format("{} must {}, not {}", argument, need, value));
}

void ArgumentChecks::requireFinite(std::string_view argument, double value) const {
  require(std::isfinite(value), argument, value, "be finite");
}

void ArgumentChecks::requireProbability(std::string_view argument, double value) const {
  require(value >= 0 && value <= 1, argument, value, "be from 0 to 1");
}

void ArgumentChecks::requireType(std::string_view argument, Type type,
                                 const std::vector<Type>& allowed) const {
  if (std::ranges::find(allowed, type) != allowed.end()) return;
  std::string names;
  for (const Type& choice : allowed) {
    if (!names.empty()) names += &choice == &allowed.back() ? " or " : ", ";
    names += nameOf(choice);
  }
  refuse(fmt::format("{} must be {}, not {}", argument, names, nameOf(type)));
}

void ArgumentChecks::requireSomeValue(Type type, const Bounds& given) const {
  const Bounds bounds = given.inwardTo(type);
  if (bounds.min <= bounds.max) return;
  refuse(fmt::format("no {} lies between min {} and max {}", nameOf(type), given.min, given.max));
}

void ArgumentChecks::requireWords(const Graph& graph, std::string_view argument,
                                  const Tensor& tensor, const Shape& shape) const {
  requireType(argument, tensor.elementType(), {Type::UInt32});
  if (tensor.shape() != shape) {
    refuse(fmt::format("{} must have the shape {}, not {}", argument, describeShape(shape),
                       describeShape(tensor.shape())));
  }
  isMapped(graph, argument, tensor);  // Either answer will do: it can be mapped later.
}

void ArgumentChecks::requireMapped(const Graph& graph, std::string_view argument,
                                   const Tensor& tensor) const {
  if (!isMapped(graph, argument, tensor)) {
    refuse(fmt::format("{} must be mapped to tiles", argument));
  }
}

void ArgumentChecks::requireWritable(const Graph& graph, std::string_view argument,
                                     const Tensor& tensor) const {
  if (blame(argument, [&] { return graph.containsConstant(tensor); })) {
    refuse(fmt::format("{} must not contain a constant", argument));
  }
  if (containsAliases(tensor)) refuse(fmt::format("{} must not name an element twice", argument));
}

void ArgumentChecks::requireSeed(const Graph& graph, const Tensor& seed) const {
  const bool hasReplica = graph.getSeeding() == Seeding::Mixed && seed.shape() == Shape{3};
  requireWords(graph, "seed", seed, {hasReplica ? 3U : 2U});
}

bool ArgumentChecks::isMapped(const Graph& graph, std::string_view argument,
                              const Tensor& tensor) const {
  return blame(argument, [&] { return graph.isMapped(tensor); });
}

}  // namespace tilesim
