#include "random/arguments.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "graph/shape.hpp"
#include "ops/aliases.hpp"

namespace tilesim {

Arguments::Arguments(std::string_view operation, const Graph& graph, const Tensor* seed,
                     const Tensor& reference)
    : operation_(operation) {
  if (seed != nullptr) requireSeed(graph, *seed);
  requireMapped(graph, "reference", reference);
}

void Arguments::refuse(std::string_view reason) const {
  throw Error(fmt::format("{}: {}", operation_, reason));
}

void Arguments::require(bool holds, std::string_view argument, double value,
                        std::string_view need) const {
  if (!holds) refuse(fmt::format("{} must {}, not {}", argument, need, value));
}

void Arguments::requireFinite(std::string_view argument, double value) const {
  require(std::isfinite(value), argument, value, "be finite");
}

void Arguments::requireProbability(std::string_view argument, double value) const {
  require(value >= 0 && value <= 1, argument, value, "be from 0 to 1");
}

void Arguments::requireType(std::string_view argument, Type type,
                            const std::vector<Type>& allowed) const {
  if (std::ranges::find(allowed, type) != allowed.end()) return;
  std::string names;
  for (const Type& choice : allowed) {
    if (!names.empty()) names += &choice == &allowed.back() ? " or " : ", ";
    names += nameOf(choice);
  }
  refuse(fmt::format("{} must be {}, not {}", argument, names, nameOf(type)));
}

void Arguments::requireSomeValue(Type type, const Bounds& given) const {
  const Bounds bounds = given.inwardTo(type);
  if (bounds.min <= bounds.max) return;
  refuse(fmt::format("no {} lies between min {} and max {}", nameOf(type), given.min, given.max));
}

void Arguments::requireWords(const Graph& graph, std::string_view argument, const Tensor& tensor,
                             const Shape& shape) const {
  requireType(argument, tensor.elementType(), {Type::UInt32});
  if (tensor.shape() != shape) {
    refuse(fmt::format("{} must have the shape {}, not {}", argument, describeShape(shape),
                       describeShape(tensor.shape())));
  }
  isMapped(graph, argument, tensor);  // Either answer will do: it can be mapped later.
}

void Arguments::requireMapped(const Graph& graph, std::string_view argument,
                              const Tensor& tensor) const {
  if (!isMapped(graph, argument, tensor)) {
    refuse(fmt::format("{} must be mapped to tiles", argument));
  }
}

void Arguments::requireWritable(const Graph& graph, std::string_view argument,
                                const Tensor& tensor) const {
  if (blame(argument, [&] { return graph.containsConstant(tensor); })) {
    refuse(fmt::format("{} must not contain a constant", argument));
  }
  if (containsAliases(tensor)) refuse(fmt::format("{} must not name an element twice", argument));
}

void Arguments::requireSeed(const Graph& graph, const Tensor& seed) const {
  requireWords(graph, "seed", seed, {2});
}

bool Arguments::isMapped(const Graph& graph, std::string_view argument,
                         const Tensor& tensor) const {
  return blame(argument, [&] { return graph.isMapped(tensor); });
}

}  // namespace tilesim
